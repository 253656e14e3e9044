"""The ways in which the problems are forged. Each has a RUN of its own, and resumes."""

import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.common import work_folder
from benchmarks.quality.problems import all_problems, samples_only
from benchmarks.quality.replies import stored_model
from hardcase.cli.forge_summary import line_for
from hardcase.forge.asking import Asker
from hardcase.forge.driver import Driver
from hardcase.forge.intake import Intake
from hardcase.forge.pool import LocalPool
from hardcase.forge.settings import Order, Settings
from hardcase.formats.run import RunFolder
from hardcase.judge.options import JudgeOptions
from hardcase.llm.batch import BatchModel
from hardcase.llm.options import ModelOptions
from hardcase.problem import Problem

PLAIN = "plain-1x"
"""The other rows take its split, and those with no model take its tools."""


def run_path(name: str, seed: int = 0) -> Path:
    return work_folder("quality") / (f"{name}-seed-{seed}" if seed else name)


def _plain(problem: Problem, seed: int) -> Problem:
    folder = RunFolder(run_path(PLAIN, seed)).folder(problem.id)
    return folder.forged(folder.load())


def _as_it_is(problem: Problem, seed: int) -> Problem:
    return problem


def _labelled_hidden(problem: Problem, seed: int) -> Problem:
    held_out = _plain(problem, seed).held_out or frozenset()
    return replace(problem, held_out=held_out | {program.digest for program in problem.incorrect})


def _three_commands(problem: Problem, seed: int) -> Problem:
    plain = _plain(problem, seed)
    generators = tuple(replace(generator, commands=generator.commands[:3]) for generator in plain.generators)
    return replace(problem, validators=plain.validators, checker=plain.checker, generators=generators)


@dataclass(frozen=True)
class Row:
    title: str
    settings: Settings
    prepare: Callable[[Problem, int], Problem] = _as_it_is
    has_model: bool = True
    cold: bool = False
    """It shares no builds and no results with other rows, so that its CPU is what a user pays."""


ROWS = {
    PLAIN: Row("`--effort 0` at 1x", Settings(effort=0)),
    "plain-5x": Row("`--effort 0` at 5x", Settings(effort=0, scale=5)),
    "search": Row("Search alone", Settings(harden="search")),
    "hacker": Row("The hacker alone", Settings(harden="model")),
    "everything": Row("Everything", Settings()),
    "hidden": Row("Everything, with the labelled wrong programs hidden", Settings(), _labelled_hidden),
    "three": Row("Three commands", Settings(effort=0), _three_commands, has_model=False),
    "three-search": Row("Three commands, and search", Settings(harden="search"), _three_commands, has_model=False),
    "cold": Row("Everything, with nothing cached", Settings(), cold=True),
}


def forge_row(name: str, seed: int, ids: Sequence[str], jobs: int) -> None:
    """Requests with no stored reply go to `batch/` in the work folder."""
    row, work, problems = ROWS[name], work_folder("quality"), all_problems()
    options = JudgeOptions(cache=work / "cold-builds") if row.cold else JudgeOptions()
    journals = None if row.cold else work_folder("quality/journals")
    order = Order(replace(row.settings, seed=seed), options, row.has_model, ask_early=True, journals=journals)
    intake = Intake(lambda key: row.prepare(samples_only(problems[key]), seed))
    path = run_path(name, seed)
    with (
        BatchModel(work / "batch", ModelOptions(""), suffix=f"-{path.name}") as batch,
        closing(LocalPool(jobs, len(ids), options)) as pool,
    ):
        asker = Asker(stored_model(batch), 2, None)
        for record in Driver(RunFolder.create(path), intake, order, pool, asker, print).forge(ids):
            print(f"{path.name}: {line_for(record)}", file=sys.stderr)
