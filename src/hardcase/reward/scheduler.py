"""Share an executor fairly among problems.

An executor runs jobs in order, so a thousand endless loops for one problem would hold up all later jobs. Jobs
therefore wait here, in a queue for each problem, and the executor gets only enough to keep its workers busy.

A program that sleeps would hold a worker and leave its core idle. So its job is given up after a moment, and is done
again by spare workers, which only such jobs wait for.
"""

import asyncio
import time
from collections import OrderedDict
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from hardcase.judge.jobs import Executor, Job, ProgramAsleep, R, UnlessAsleep
from hardcase.judge.local import LocalExecutor

SLEEP_SECONDS = 0.025


class FairScheduler:
    """Use it from one event loop."""

    def __init__(self, executor: Executor) -> None:
        self.executor = executor
        self._queues: OrderedDict[str, OrderedDict[asyncio.Future[Any], Job[Any]]] = OrderedDict()
        self._started: dict[str, dict[Future[Any], float]] = {}
        self._waiting = self._running = 0
        self._sleepers: FairScheduler | None = None

    @property
    def waiting(self) -> int:
        return self._waiting + (self._sleepers.waiting if self._sleepers else 0)

    @property
    def running(self) -> int:
        return self._running + (self._sleepers.running if self._sleepers else 0)

    @property
    def idle(self) -> int:
        """The number of workers that no job needs."""
        return max(self.executor.jobs - self.running - self.waiting, 0)

    async def run(self, queue: str, job: Job[R], *, ahead: bool = False) -> R:
        """Run a job. Cancelling the call drops a job that has not started. `ahead` puts it first in its queue."""
        if not isinstance(self.executor, LocalExecutor):
            return await self._run(queue, job, ahead)
        try:
            return await self._run(queue, UnlessAsleep(job, SLEEP_SECONDS), ahead)
        except ProgramAsleep:
            self._sleepers = self._sleepers or FairScheduler(self.executor.spare())
        return await self._sleepers._run(queue, job, ahead)

    async def _run(self, queue: str, job: Job[R], ahead: bool) -> R:
        result: asyncio.Future[R] = asyncio.get_running_loop().create_future()
        self._queues.setdefault(queue, OrderedDict())[result] = job
        self._queues[queue].move_to_end(result, last=not ahead)
        self._waiting += 1
        self._dispatch()
        try:
            return await result
        finally:
            if result in self._queues.get(queue, ()):
                self._dequeue(queue, result)

    def _dequeue(self, queue: str, result: asyncio.Future[Any]) -> Job[Any]:
        job = self._queues[queue].pop(result)
        self._waiting -= 1
        if self._queues[queue]:
            self._queues.move_to_end(queue)
        else:
            del self._queues[queue]
        return job

    def _dispatch(self) -> None:
        workers = max(self.executor.jobs, 1)
        while self._running < workers + 1 + workers // 4 and (queue := self._next_queue(workers)) is not None:
            result = next(iter(self._queues[queue]))
            job = self._dequeue(queue, result)
            if not result.cancelled():
                self._start(queue, job, result)

    def _next_queue(self, workers: int) -> str | None:
        """Pick the queue whose running jobs have taken the least time. Skip any that has a job for each worker."""
        now, held = time.monotonic(), {}
        for queue in self._queues:
            if queue not in self._started:
                return queue
            if len(self._started[queue]) < workers:
                held[queue] = now * len(self._started[queue]) - sum(self._started[queue].values())
        return min(held, key=held.__getitem__, default=None)

    def _start(self, queue: str, job: Job[R], result: asyncio.Future[R]) -> None:
        try:
            future = self.executor.submit(job)
        except Exception as error:
            result.set_exception(error)
            return
        self._started.setdefault(queue, {})[future] = time.monotonic()
        self._running += 1

        def wake(_: Future[R]) -> None:
            with suppress(RuntimeError):  # the loop has closed
                result.get_loop().call_soon_threadsafe(self._finish, queue, future, result)

        result.add_done_callback(lambda _: future.cancel())
        future.add_done_callback(wake)

    def _finish(self, queue: str, future: Future[R], result: asyncio.Future[R]) -> None:
        del self._started[queue][future]
        if not self._started[queue]:
            del self._started[queue]
        self._running -= 1
        if result.cancelled() or future.cancelled():
            result.cancel()
        elif error := future.exception():
            result.set_exception(error)
        else:
            result.set_result(future.result())
        self._dispatch()
