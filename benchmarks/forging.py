"""Forge a benchmark's problems from the stored replies, and judge programs on the result."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.common import work_folder
from benchmarks.replies import stored_model
from hardcase.forging.caching import CachingExecutor, Meter
from hardcase.forging.driver import Driver
from hardcase.forging.intake import Intake
from hardcase.forging.journal import Journal
from hardcase.forging.pool import LocalPool
from hardcase.forging.requests import RequestSender
from hardcase.forging.settings import ForgeConfig, Settings
from hardcase.forging.tally import ForgedProblem
from hardcase.judge.jobs import Executor
from hardcase.judge.options import JudgeOptions
from hardcase.llm.batch import BatchModel
from hardcase.llm.options import ModelOptions
from hardcase.problem import Problem
from hardcase.quality.rates import Rate
from hardcase.store.folders import ProblemFolder, RunFolder
from hardcase.store.record import Record


def journals() -> Path:
    """The results of all program runs. The benchmarks share them, so the first to forge a problem pays its CPU."""
    return work_folder("quality/journals")


def use_own_builds() -> None:
    os.environ.update(HARDCASE_CACHE=str(work_folder("quality/builds")), HARDCASE_CACHE_MB="20480")


def forge_stored(
    path: Path,
    problem_of: Callable[[str], Problem],
    ids: Sequence[str],
    jobs: int,
    settings: Settings = Settings(),  # noqa: B008
    has_model: bool = True,
) -> int:
    """Return how many requests have no stored reply. They are written to `batch/` beside the RUN."""
    config = ForgeConfig(settings, has_model=has_model, ask_early=True, journals=journals())
    with (
        BatchModel(path.parent / "batch", ModelOptions("model"), suffix=f"-{path.name}") as batch,
        closing(LocalPool(jobs, len(ids), config.options)) as pool,
    ):
        sender = RequestSender(stored_model(batch), 2, None)
        for record in Driver(RunFolder.create(path), Intake(problem_of), config, pool, sender, print).forge(ids):
            print(f"{path.name}: {ForgedProblem.of(record)}", file=sys.stderr)
    return batch.open_requests


def records_in(run: Path) -> list[Record]:
    return [folder.load() for folder in RunFolder(run).folders()]


def stop_if_waiting(waiting: int, work: Path) -> None:
    if waiting:
        sys.exit(f"{waiting} requests have no stored reply: they are in {work / 'batch'}")


@contextmanager
def remembering(executor: Executor, folder: ProblemFolder) -> Iterator[Executor]:
    """Yield an executor that reuses the problem's earlier runs."""
    journal = Journal(journals() / folder.path.name)
    with closing(CachingExecutor(executor, journal, JudgeOptions(), Meter())) as caching:
        yield caching


def counts(rate: Rate) -> list[int]:
    return [rate.hits, rate.total]
