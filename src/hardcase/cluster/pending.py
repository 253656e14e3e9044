"""A job on the driver, from its submission to its result."""

import threading
from concurrent.futures import Future
from functools import cached_property
from typing import Any

from hardcase.cluster.capabilities import needs_of, programs_in
from hardcase.cluster.transfer import suite_digest
from hardcase.judge.jobs import Job, JudgeJob

_lock = threading.Lock()


class ReturnableFuture(Future[Any]):
    """It counts as running while a node has its job. If the node gives the job back, it can be cancelled again."""

    _sent = _unwanted = False

    def running(self) -> bool:
        return self._sent and not self.done()

    def cancel(self) -> bool:
        with _lock:
            self._unwanted = True
            if self._sent:
                return False
        return super().cancel()

    def start(self) -> bool:
        """Return whether the job is still wanted. If it is not, the future ends as cancelled."""
        with _lock:
            self._sent = not self._unwanted
        if not self._sent:
            self.drop()
        return self._sent

    def stop(self) -> None:
        self._sent = False

    def drop(self) -> None:
        super().cancel()
        self.set_running_or_notify_cancel()


class PendingJob:
    def __init__(self, number: int, job: Job[Any]) -> None:
        self.number, self.job, self.future = number, job, ReturnableFuture()
        self.programs = programs_in(job)
        self.needs = needs_of(self.programs)
        self.losses = 0
        self.bytes_sent = 0

    @cached_property
    def suite(self) -> str | None:
        """The digest of its tests. Computing it may read them."""
        return suite_digest(self.job.tests) if isinstance(self.job, JudgeJob) else None

    def __lt__(self, other: "PendingJob") -> bool:
        return self.number < other.number
