"""The jobs that wait on one node, and the results that its driver has not yet collected."""

import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")

PATIENCE_SECONDS = 0.1
"""A job that has not started after this time goes back to the driver, which may find it a free core."""


class Report(NamedTuple):
    """What has happened on a node since its last report. Jobs go by their numbers."""

    serial: int
    """Two reports can overtake each other. The one with the higher serial is the later."""
    cores: int
    outcomes: dict[int, object]
    seconds: float
    """How long the jobs in `outcomes` took, in all."""
    returned: list[int]
    """These jobs have not started, and will not."""


class NodeQueue(Generic[T]):
    """A thread for each core takes the jobs, in order."""

    def __init__(self, patience: float = PATIENCE_SECONDS) -> None:
        self._patience = patience
        self._lock = threading.Lock()
        self._has_job, self._has_news = threading.Condition(self._lock), threading.Condition(self._lock)
        self._waiting: deque[tuple[float, int, T]] = deque()
        self._outcomes: dict[int, object] = {}
        self._returned: list[int] = []
        self._seconds = 0.0
        self._serial = self._cores = self._reported_cores = self._low = 0
        self._collecting = False

    def put(self, jobs: Sequence[tuple[int, T | None]]) -> None:
        """Queue the numbered jobs. None stands for one that cannot be done here, and so goes straight back."""
        deadline = time.monotonic() + self._patience
        with self._lock:
            self._waiting.extend((deadline, number, job) for number, job in jobs if job is not None)
            self._returned += [number for number, job in jobs if job is None]
            self._low = len(self._waiting) // 4
            self._has_job.notify(len(jobs))
            self._has_news.notify()

    def collect(self) -> Report | None:
        """Wait until a report is due, and return it. Return None at once if another call is waiting for it."""
        with self._lock:
            if self._collecting:
                return None
            self._collecting = True
            while not self._is_due():
                self._has_news.wait(self._waiting[0][0] - time.monotonic() if self._waiting else None)
            while self._is_stuck():
                self._returned.append(self._waiting.popleft()[1])
            self._serial += 1
            report = Report(self._serial, self._cores, self._outcomes, self._seconds, self._returned)
            self._outcomes, self._seconds, self._returned = {}, 0.0, []
            self._reported_cores, self._collecting = self._cores, False
            return report

    @contextmanager
    def core(self) -> Iterator[None]:
        """Count the calling thread as a core that takes jobs."""
        self._add_cores(1)
        try:
            yield
        finally:
            self._add_cores(-1)

    def take(self, timeout: float) -> tuple[int, T] | None:
        with self._lock:
            if not self._has_job.wait_for(lambda: self._waiting, timeout):
                return None
            _, number, job = self._waiting.popleft()
            self._wake_if_due()
            return number, job

    def finish(self, number: int, outcome: object, seconds: float) -> None:
        with self._lock:
            self._outcomes[number] = outcome
            self._seconds += seconds
            self._wake_if_due()

    def _add_cores(self, count: int) -> None:
        with self._lock:
            self._cores += count
            self._has_news.notify()

    def _wake_if_due(self) -> None:
        if self._is_due():
            self._has_news.notify()

    def _is_due(self) -> bool:
        """Results gather while much work is left, and leave in time for more to arrive before the cores run out."""
        running_low = bool(self._outcomes) and len(self._waiting) <= self._low
        return running_low or bool(self._returned) or self._cores != self._reported_cores or self._is_stuck()

    def _is_stuck(self) -> bool:
        return bool(self._waiting) and (not self._cores or self._waiting[0][0] <= time.monotonic())
