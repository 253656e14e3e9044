"""The ways in which the problems are forged. Each has a RUN of its own, and resumes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.common import work_folder
from benchmarks.forging import forge_stored, forged_in
from benchmarks.quality.problems import all_problems, samples_only
from hardcase.forging.settings import Settings
from hardcase.problem import Problem
from hardcase.store.folders import RunFolder

EVERYTHING, PLAIN = "everything", "plain-1x"


def run_path(name: str) -> Path:
    return work_folder("quality") / name


@dataclass(frozen=True)
class Row:
    title: str
    settings: Settings
    hides_wrong_programs: bool = False


ROWS = {
    PLAIN: Row("`--effort 0` at 1x", Settings(effort=0)),
    "plain-5x": Row("`--effort 0` at 5x", Settings(effort=0, scale=5)),
    EVERYTHING: Row("The default settings", Settings()),
    "hidden": Row("The same, labelled wrong programs hidden", Settings(), hides_wrong_programs=True),
}


def forge_row(name: str, ids: Sequence[str], jobs: int) -> int:
    """Return how many requests have no stored reply."""

    def problem_of(key: str) -> Problem:
        problem = samples_only(all_problems()[key])
        return _with_wrong_programs_held_out(problem) if ROWS[name].hides_wrong_programs else problem

    return forge_stored(run_path(name), problem_of, ids, jobs, ROWS[name].settings)


def _with_wrong_programs_held_out(problem: Problem) -> Problem:
    held_out = forged_in(RunFolder(run_path(EVERYTHING)), problem.id).assessment.held_out or frozenset()
    hidden = held_out | {program.digest for program in problem.incorrect}
    return replace(problem, assessment=replace(problem.assessment, held_out=hidden))
