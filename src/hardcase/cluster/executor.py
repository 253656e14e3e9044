"""The executor for a Ray cluster. It reserves CPUs while it has work, and sends jobs to the nodes that have them."""

import heapq
import itertools
from collections import Counter
from concurrent.futures import Future
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import Any

import ray
from ray.exceptions import RayError

from hardcase.cluster.dispatch import CLOSED, RETRIES, ClusterRequest, Dispatcher, as_judge_error
from hardcase.cluster.execution import JobLost, actor_name
from hardcase.cluster.judging import NodeContext
from hardcase.cluster.link import NodeLink
from hardcase.cluster.pending import PendingJob
from hardcase.cluster.transfer import PackedSuite, SuiteCache
from hardcase.errors import HardcaseError, JudgeError
from hardcase.judge.jobs import Job, R
from hardcase.judge.options import JudgeOptions

_RESERVED_SECONDS = 5
"""After this time a CPU goes back to Ray as soon as its job ends, so that the cluster's other users get their turn."""


class RayExecutor(AbstractContextManager["RayExecutor"]):
    """A thread-safe executor that uses at most `jobs` of the cluster's cores, and by default all of them.

    Its private methods all run on the dispatcher's thread.
    """

    def __init__(self, address: str, jobs: int | None = None, options: JudgeOptions = JudgeOptions()) -> None:
        self._suites: SuiteCache[PackedSuite] = SuiteCache()
        self._numbers = itertools.count()
        self._waiting: dict[frozenset[str], list[PendingJob]] = {}
        """A heap for each set of needs, so that a job which no free node can run holds up no other kind."""
        self._reservations: Counter[frozenset[str]] = Counter()
        self._links: dict[str, NodeLink] = {}
        self._sending_soon = False
        self._dispatcher = Dispatcher(address, jobs, options, self._abandon)

    @property
    def jobs(self) -> int:
        return self._dispatcher.cores

    def submit(self, job: Job[R]) -> Future[R]:
        pending = PendingJob(next(self._numbers), job)
        self._dispatcher.accept(partial(self._queue, pending))
        return pending.future

    def close(self) -> None:
        self._dispatcher.close()

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _queue(self, pending: PendingJob) -> None:
        pending.future.stop()
        heapq.heappush(self._waiting.setdefault(pending.needs, []), pending)
        self._send_soon()

    def _dequeue(self, needs: frozenset[str]) -> PendingJob:
        pending = heapq.heappop(self._waiting[needs])
        if not self._waiting[needs]:
            del self._waiting[needs]
        return pending

    def _send_soon(self) -> None:
        """Send after the steps that are already due, so jobs that arrive together share a batch with no delay."""
        if not self._sending_soon:
            self._sending_soon = True
            self._dispatcher.soon(self._send)

    def _send(self) -> None:
        self._sending_soon = False
        if self._dispatcher.closed:
            return
        links = list(self._links.values())
        unfinished = sum(map(len, self._waiting.values())) + sum(len(link.jobs) for link in links)
        self._place([link for link in links if link.cores], unfinished)
        for link in links:
            try:
                if reply := link.call():
                    self._dispatcher.when_done(reply, partial(self._on_reply, link))
            except RayError as error:
                self._lose(link, error)
        for needs in self._waiting.keys() - self._reservations.keys():
            self._reserve(needs)
        while self._waiting and self._reservations.total() < min(unfinished, self._dispatcher.max_running):
            self._reserve(min(self._waiting, key=lambda needs: self._waiting[needs][0]))

    def _place(self, links: list[NodeLink], unfinished: int) -> None:
        """Give out jobs, oldest first. A free core is best, then a node that has the suite, then a short queue."""
        share = unfinished // max(1, sum(link.cores for link in links))
        able = {needs: [link for link in links if self._can_run(link, needs)] for needs in self._waiting}
        while heads := [jobs[0] for needs, jobs in self._waiting.items() if able[needs]]:
            pending = min(heads)
            able[pending.needs] = free = [link for link in able[pending.needs] if link.has_room(pending, share)]
            if free and self._dequeue(pending.needs).future.start():
                try:
                    min(free, key=partial(_cost, pending)).add(pending, self._suites)
                except Exception as error:
                    pending.future.set_exception(error)

    def _can_run(self, link: NodeLink, needs: frozenset[str]) -> bool:
        if not link.capabilities.unusable and not link.capabilities.count_missing(needs):
            return True
        self._dispatcher.nodes.refused(link.node, link.capabilities, needs)
        try:
            return link.node not in self._dispatcher.nodes.placement(needs)[0]
        except JudgeError:  # no node can judge, which the job's reservation will report
            return False

    def _reserve(self, needs: frozenset[str]) -> None:
        affinity = None
        with suppress(HardcaseError):  # the job fails with it when it is sent
            affinity = None if self._reservations else self._waiting[needs][0].suite
        self._reservations[needs] += 1
        work = partial(NodeContext.lend_cpu, seconds=_RESERVED_SECONDS)
        ended = self._dispatcher.enqueue(partial(ClusterRequest, work, needs, affinity, ()))
        ended.add_done_callback(partial(self._on_reservation_end, needs))

    def _on_reservation_end(self, needs: frozenset[str], ended: Future[str]) -> None:
        self._reservations -= Counter([needs])
        if self._dispatcher.closed:
            return
        if error := ended.exception():
            if needs in self._waiting and (future := self._dequeue(needs).future).start():
                future.set_exception(error)
        elif (node := ended.result()) not in self._links:
            with suppress(ValueError, RayError):  # it has just died
                actor = ray.get_actor(actor_name(self._dispatcher.driver, node))
                self._links[node] = NodeLink(node, actor, self._dispatcher.last_node)
        self._send_soon()

    def _on_reply(self, link: NodeLink, reply: Future[bytes]) -> None:
        if self._links.get(link.node) is not link or self._dispatcher.closed:
            return
        if error := reply.exception():
            self._lose(link, error)
            return
        ended, returned = link.receive(reply.result())
        for pending in returned:
            self._queue(pending)
        programs = {program.digest for pending, _ in ended for program in pending.programs}
        self._dispatcher.remember(link.node, programs | {pending.suite for pending, _ in ended})
        for pending, outcome in ended:
            self._settle(link, pending, outcome)
        self._send_soon()

    def _settle(self, link: NodeLink, pending: PendingJob, outcome: Any) -> None:
        if isinstance(outcome, JobLost):
            self._retry(pending, as_judge_error(outcome))
        elif not isinstance(outcome, Exception):
            pending.future.set_result(outcome)
        elif self._can_run(link, pending.needs):
            pending.future.set_exception(outcome)
        else:
            self._queue(pending)

    def _lose(self, link: NodeLink, error: BaseException) -> None:
        """Give up on the node's actor, which may only be out of reach. The next reservation there starts a new one."""
        del self._links[link.node]
        with suppress(RayError, ValueError):
            ray.kill(link.actor)
        for pending in link.jobs.values():
            self._retry(pending, as_judge_error(error))
        self._send_soon()

    def _retry(self, pending: PendingJob, error: JudgeError) -> None:
        pending.losses += 1
        if pending.losses > RETRIES:
            pending.future.set_exception(error)
        else:
            self._queue(pending)

    def _abandon(self) -> None:
        for pending in itertools.chain(*self._waiting.values()):
            pending.future.drop()
        for pending in itertools.chain(*(link.jobs.values() for link in self._links.values())):
            pending.future.set_exception(JudgeError(CLOSED))
        self._waiting, self._links = {}, {}
        self._suites.clear()


def _cost(pending: PendingJob, link: NodeLink) -> tuple[bool, bool, float]:
    return link.busy, pending.suite not in link.suites, len(link.jobs) / link.cores
