"""The suites that hardening starts from. Their labelled programs are split in two, with near-copies on one side."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.common import work_folder
from benchmarks.forging import forge_stored
from benchmarks.quality.problems import all_problems, samples_only
from benchmarks.quality.rows import EVERYTHING, forge_row, run_path
from hardcase.forging.settings import Settings
from hardcase.problem import Problem, Verdict
from hardcase.quality.split import in_use
from hardcase.store.folders import ProblemFolder, RunFolder

THIN_TESTS = 5
WORK = "live_hardening"


def thin(ids: Sequence[str], jobs: int) -> Path:
    """Forge with `--effort 0` and half of the programs held out. `copied` then keeps the first five tests."""

    def problem_of(key: str) -> Problem:
        problem = samples_only(all_problems()[key])
        return replace(problem, policy=replace(problem.policy, holdout=0.5))

    path = work_folder(WORK) / "plain"
    if forge_stored(path, problem_of, ids, jobs, Settings(effort=0)):
        # This split can lead to a request that has no stored reply. The replies that are stored then have to do.
        forge_stored(path, problem_of, ids, jobs, Settings(effort=0), has_model=False)
    return path


def full(ids: Sequence[str], jobs: int) -> Path:
    """The quality benchmark's suites. A problem that it has finished is not forged again."""
    run = RunFolder.create(run_path(EVERYTHING))
    if missing := [key for key in ids if not run.folder(key).exists() or run.folder(key).load().status == "waiting"]:
        forge_row(EVERYTHING, missing, jobs)
    return run.path


def copied(source: Path, problem: str, target: Path, tests: int | None = None) -> ProblemFolder | None:
    """Copy a problem into another RUN, if it has a suite. `tests` keeps only the samples and the smallest."""
    original, folder = RunFolder(source).folder(problem), RunFolder.create(target).folder(problem)
    record = original.load()
    if record.status not in ("ready", "weak"):
        return None
    shutil.rmtree(folder.path, ignore_errors=True)
    shutil.copytree(original.path, folder.path)
    if tests:
        # A program whose first failure is on a test that is cut now passes, and so counts as trusted if it is correct.
        cut = {test.name for test in record.suite.tests[tests:]}
        outcomes = tuple(
            replace(o, verdict=Verdict.AC, test="") if o.test in cut else o for o in record.quality.outcomes
        )
        suite, quality = (
            replace(record.suite, tests=record.suite.tests[:tests]),
            replace(record.quality, outcomes=outcomes),
        )
        folder.save(replace(record, suite=suite, quality=quality))
    return folder


def completions(folder: ProblemFolder) -> list[str]:
    """Return the programs that are not held out as a policy would write them, with nothing to tell their labels."""
    record = folder.load()
    problem = folder.original(record)
    programs = sorted((*in_use(problem.correct), *in_use(problem.incorrect)), key=lambda program: program.digest)
    return [f"```{p.language}\n{p.source}\n```" for p in programs if p.digest not in record.split.held_out]
