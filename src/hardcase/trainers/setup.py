"""Chooses what stands behind a `Reward`: a server, a Ray cluster or a pool of local workers."""

import asyncio
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hardcase.errors import InputError
from hardcase.formats.source import open_source
from hardcase.judge.local import LocalExecutor
from hardcase.judge.options import JudgeOptions
from hardcase.judge.tasks import Executor
from hardcase.reward.options import RewardOptions
from hardcase.reward.scorer import Scorer
from hardcase.reward.suites import Suites
from hardcase.reward.turns import Turns

if TYPE_CHECKING:
    from hardcase.reward.remote import RemoteScorer


@dataclass(frozen=True)
class Setup:
    sources: tuple[str, ...]
    options: RewardOptions
    tests: str | None = None
    jobs: int | None = None
    cluster: str | None = None
    judging: JudgeOptions = JudgeOptions()

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"jobs is {self.jobs}: give 1 or more, or None for all cores")

    @property
    def url(self) -> str | None:
        return next((source for source in self.sources if source.startswith(("http://", "https://"))), None)

    def open(self, loop: asyncio.AbstractEventLoop, stack: ExitStack) -> "Scorer | RemoteScorer":
        """A scorer to be used in `loop`. Closing `stack` releases what it holds."""
        if self.url:
            remote = asyncio.run_coroutine_threadsafe(self._connect(self.url), loop).result()
            stack.callback(lambda: asyncio.run_coroutine_threadsafe(remote.close(), loop).result())
            return remote
        suites = Suites([open_source(source, tests=self.tests) for source in self.sources])
        return Scorer(suites, Turns(stack.enter_context(closing(self._executor()))), self.options)

    async def _connect(self, url: str) -> "RemoteScorer":
        from hardcase.reward.remote import RemoteScorer

        return RemoteScorer(url, self.options.on_error)

    def _executor(self) -> Executor:
        if self.cluster is None:
            return LocalExecutor(self.jobs, self.judging)
        from hardcase.cluster.executor import RayExecutor

        return RayExecutor(self.cluster, self.jobs, self.judging)
