"""The ways in which the problems are forged. Each has a RUN of its own, and resumes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from benchmarks.common import work_folder
from benchmarks.forging import forge_stored, forged_in, with_three_commands, with_tools_of
from benchmarks.quality.problems import all_problems, samples_only
from hardcase.forging.settings import Settings
from hardcase.problem import Problem
from hardcase.store.folders import RunFolder

EVERYTHING = "everything"
"""It is forged first, with no builds and no results to share, so that its CPU is what a user pays."""
PLAIN = "plain-1x"
"""The other rows take its split, and those with no model take its validator, checker and generator."""


def run_path(name: str, seed: int = 0) -> Path:
    return work_folder("quality") / (f"{name}-seed-{seed}" if seed else name)


def _as_it_is(problem: Problem) -> Problem:
    return problem


def _labelled_hidden(problem: Problem) -> Problem:
    held_out = forged_in(RunFolder(run_path(PLAIN)), problem.id).assessment.held_out or frozenset()
    return replace(
        problem,
        assessment=replace(problem.assessment, held_out=held_out | {program.digest for program in problem.incorrect}),
    )


@dataclass(frozen=True)
class Row:
    title: str
    settings: Settings
    prepare: Callable[[Problem], Problem] = _as_it_is
    borrows_tools: bool = False

    @property
    def needs_hacker(self) -> bool:
        """Its replies depend on the split, so such a row has only one seed."""
        return bool(self.settings.effort) and self.settings.harden != "search"


ROWS = {
    EVERYTHING: Row("Everything", Settings()),
    PLAIN: Row("`--effort 0` at 1x", Settings(effort=0)),
    "plain-5x": Row("`--effort 0` at 5x", Settings(effort=0, scale=5)),
    "search": Row("Search alone", Settings(harden="search")),
    "hacker": Row("The hacker alone", Settings(harden="model")),
    "hidden": Row("Everything, labelled wrong programs hidden", Settings(), _labelled_hidden),
    "three": Row("Three commands", Settings(effort=0), with_three_commands, borrows_tools=True),
    "three-search": Row("Three commands, and search", Settings(harden="search"), with_three_commands, borrows_tools=True),
}


def forge_row(name: str, seed: int, ids: Sequence[str], jobs: int) -> int:
    """Return how many requests have no stored reply."""
    row, borrows = ROWS[name], ROWS[name].borrows_tools or seed != 0
    tools = partial(with_tools_of, RunFolder(run_path(PLAIN))) if borrows else _as_it_is

    def problem_of(key: str) -> Problem:
        return row.prepare(tools(samples_only(all_problems()[key])))

    return forge_stored(run_path(name, seed), problem_of, ids, jobs, replace(row.settings, seed=seed), not borrows)
