"""The driver's link to the actor on one node. One call takes a batch of jobs there, and brings a report back."""

import pickle
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from cachetools import LRUCache

from hardcase.cluster.capabilities import Capabilities
from hardcase.cluster.execution import JobMessage
from hardcase.cluster.node_queue import PATIENCE_SECONDS, Report
from hardcase.cluster.pending import PendingJob
from hardcase.cluster.transfer import PackedSuite, SuiteCache, pickle_with_data
from hardcase.judge.jobs import JudgeJob
from hardcase.problem import MEGABYTE

_QUEUED_SECONDS = PATIENCE_SECONDS / 2
"""For each core, a node queues as many jobs as should take this long. A call costs about 2 ms of CPU."""
_QUEUED_JOBS = 128
_QUEUED_BYTES = MEGABYTE
_REMEMBERED_KEYS = 4096


class NodeLink:
    def __init__(self, node: str, actor: Any, builder_of: Callable[[str], str | None]) -> None:
        """`builder_of` gives the node that last ran the program with a digest."""
        self.node, self.actor, self._builder_of = node, actor, builder_of
        self.cores = 0
        """How many of the node's CPUs are reserved for this driver."""
        self.capabilities = Capabilities()
        self.jobs: dict[int, PendingJob] = {}
        self.suites: LRUCache[str | None, bool] = LRUCache(_REMEMBERED_KEYS)
        """The suites that the node was sent. If it has dropped one, it returns the job that needs it."""
        self._programs: LRUCache[tuple[str, bool], bool] = LRUCache(_REMEMBERED_KEYS)
        self._batch: list[JobMessage] = []
        self._new_suites: dict[str, PackedSuite] = {}
        self._calls = self._serial = self._bytes = 0
        self._job_seconds = PATIENCE_SECONDS

    @property
    def busy(self) -> bool:
        return len(self.jobs) >= self.cores

    def has_room(self, pending: PendingJob, share: int) -> bool:
        """`share` is the number of unfinished jobs for each core of the cluster."""
        if self._calls > 1:  # one of the two is about to return
            return False
        if not self.busy:
            return True
        # A job that was lost before waits in no queue, where it could be lost again through another's fault.
        if pending.losses or self._bytes >= self.cores * _QUEUED_BYTES:
            return False
        return len(self.jobs) < self.cores * min(share, 1 + int(_QUEUED_SECONDS / self._job_seconds))

    def add(self, pending: PendingJob, packed: SuiteCache[PackedSuite]) -> None:
        """Put the job in the next batch. `packed` holds the suites that were last sent to any node."""
        job, suite = pending.job, pending.suite
        data = pickle_with_data(replace(job, tests=()) if isinstance(job, JudgeJob) else job)
        pending.bytes_sent = len(data)
        if suite and isinstance(job, JudgeJob) and not self.suites.get(suite):
            if suite not in packed:
                packed[suite] = PackedSuite.of(job.tests)
            self._new_suites[suite], self.suites[suite] = packed[suite], True
            pending.bytes_sent += packed[suite].size
        self._batch.append(JobMessage(pending.number, data, suite, self._peers(pending)))
        self.jobs[pending.number] = pending
        self._bytes += pending.bytes_sent

    def call(self) -> Future[bytes] | None:
        """Send the batch. With no batch, call only if no call is waiting for the node's next report."""
        if self._calls and not self._batch:
            return None
        reply: Future[bytes] = self.actor.exchange.remote(pickle.dumps(self._batch), self._new_suites).future()
        self._batch, self._new_suites = [], {}
        self._calls += 1
        return reply

    def receive(self, reply: bytes) -> tuple[list[tuple[PendingJob, object]], list[PendingJob]]:
        """Return the jobs that have ended, each with its result or error, and the jobs that came back unstarted."""
        self._calls -= 1
        if not reply:
            return [], []
        report: Report
        report, capabilities = pickle.loads(reply)
        if report.serial > self._serial:
            self._serial, self.cores, self.capabilities = report.serial, report.cores, capabilities
        mean = (self._job_seconds + report.seconds) / (1 + len(report.outcomes))
        self._job_seconds = PATIENCE_SECONDS if report.returned else max(mean, _QUEUED_SECONDS / _QUEUED_JOBS)
        returned = list(map(self._remove, report.returned))
        for pending in returned:
            self.suites.pop(pending.suite, None)
        ended = [(self._remove(number), outcome) for number, outcome in report.outcomes.items()]
        for key in {(program.digest, program.old_dialect) for pending, _ in ended for program in pending.programs}:
            self._programs[key] = True
        return ended, returned

    def _peers(self, pending: PendingJob) -> tuple[str, ...]:
        """Return the other nodes that have compiled those of the job's programs which are new to this one."""
        new = [program for program in pending.programs if (program.digest, program.old_dialect) not in self._programs]
        return tuple({node for program in new if (node := self._builder_of(program.digest)) and node != self.node})

    def _remove(self, number: int) -> PendingJob:
        pending = self.jobs.pop(number)
        self._bytes -= pending.bytes_sent
        return pending
