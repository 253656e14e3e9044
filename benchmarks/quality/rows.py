"""The ways in which the problems are forged. Each has a RUN of its own, and resumes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.common import work_folder
from benchmarks.forging import forge_stored
from benchmarks.quality.problems import all_problems, samples_only
from hardcase.forging.settings import Settings

EVERYTHING, PLAIN = "everything", "plain-1x"


def run_path(name: str) -> Path:
    return work_folder("quality") / name


@dataclass(frozen=True)
class Row:
    title: str
    settings: Settings


ROWS = {PLAIN: Row("`--effort 0`", Settings(effort=0)), EVERYTHING: Row("The default settings", Settings())}


def forge_row(name: str, ids: Sequence[str], jobs: int) -> int:
    """Return how many requests have no stored reply."""
    return forge_stored(run_path(name), lambda key: samples_only(all_problems()[key]), ids, jobs, ROWS[name].settings)
