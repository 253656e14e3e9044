"""Hands requests to Ray, a bounded number at a time. One thread makes all the calls, so no caller waits for it."""

import pickle
import queue
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import ray
from ray.exceptions import ObjectLostError, RayActorError, RayError, RayTaskError, TaskCancelledError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from hardcase.cluster.connection import connected
from hardcase.cluster.execution import actor_name
from hardcase.cluster.fitness import Fitness
from hardcase.cluster.judging import Errand, Station, release_here
from hardcase.cluster.recent import Recent
from hardcase.cluster.roster import Member, Roster
from hardcase.errors import InputError, JudgeError
from hardcase.judge.options import JudgeOptions

_RETRIES = 5
_SURVEY_SECONDS = 2.0
_REMEMBERED_HOMES = 2**16
_CLOSED = "the judge was closed before the task was done"


class LostError(JudgeError):
    """Ray has run the request as often as it may, and lost it each time."""


@dataclass(frozen=True)
class Request:
    work: Callable[[Station], object]
    """It is pickled, and called on a node."""
    needs: frozenset[str]
    topic: str | None
    """Requests on one topic prefer the node that did the last."""
    builds: tuple[str, ...]
    """Keys for what it compiles. A node asks those that last had these keys before it compiles for itself."""
    cargo: tuple[Any, ...] = ()


class _Flight(NamedTuple):
    reference: Any
    barred: frozenset[str]


class Dispatcher:
    """Safe from any thread."""

    def __init__(self, address: str, jobs: int | None, options: JudgeOptions) -> None:
        if jobs is not None and jobs < 1:
            raise InputError(f"jobs is {jobs}: it must be at least 1")
        self._granted, self._options, self._job = jobs, options, uuid.uuid4().hex
        self._roster = Roster()
        self._homes: Recent[str] = Recent(_REMEMBERED_HOMES)
        self._steps: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._waiting: deque[tuple[Callable[[], Request], Future[Any]]] = deque()
        self._flying: dict[Future[Any], _Flight] = {}
        self._lock, self._closed = threading.Lock(), False
        with ExitStack() as stack:
            stack.enter_context(connected(address, jobs))
            # Ray imports pydantic.v1 on its first pickle, which fails if the caller's thread is importing it too.
            ray.put(None)
            self._task = _judging_task(release_here())
            self._survey()
            self._connection = stack.pop_all()
        self._thread = threading.Thread(target=self._serve, name="hardcase-dispatch", daemon=True)
        self._thread.start()

    @property
    def cores(self) -> int:
        """It changes as nodes come and go."""
        return max(1, min(self._roster.cores, self._granted or self._roster.cores))

    def submit(self, prepare: Callable[[], Request]) -> Future[Any]:
        """`prepare` is called in the dispatcher's thread, when the request's turn has come."""
        future: Future[Any] = Future()
        with self._lock:
            if self._closed:
                raise JudgeError("the judge is closed")
            self._steps.put(partial(self._waiting.append, (prepare, future)))
        return future

    def close(self) -> None:
        """Cancels the requests that wait, and fails those that run."""
        with self._lock:
            self._closed = True
            self._steps.put(None)
        self._thread.join()
        self._connection.close()

    def _serve(self) -> None:
        try:
            while step := self._next_step():
                step()
                while self._waiting and not self._closed and len(self._flying) < self._width():
                    prepare, future = self._waiting.popleft()
                    if future.set_running_or_notify_cancel():
                        self._send(prepare, future)
        finally:
            self._abandon()

    def _next_step(self) -> Callable[[], None] | None:
        step: Callable[[], None] | None = self._survey
        if (left := self._surveyed + _SURVEY_SECONDS - time.monotonic()) > 0:
            with suppress(queue.Empty):
                step = self._steps.get(timeout=left)
        # The program that lent us its connection may have closed it, and any call would then start a new Ray.
        return step if ray.is_initialized() else None

    def _width(self) -> int:
        """A second request for each core is ready when the first ends, unless Ray could run it on a core not ours."""
        cores = self._roster.cores
        return self._granted if self._granted and self._granted < cores else 2 * self.cores

    def _survey(self) -> None:
        self._surveyed = time.monotonic()
        with suppress(RayError):  # the head may be restarting
            nodes = ray.nodes()  # type: ignore[no-untyped-call]
            cpus = [(node, int(node["Resources"].get("CPU", 0))) for node in nodes if node["Alive"]]
            self._roster.update({node["NodeID"]: Member(node["NodeManagerHostname"], n) for node, n in cpus if n})
            # The nodes that a request was kept for have left, so it needs new terms.
            for flight in self._flying.values() if self._roster.members else ():
                if self._roster.members.keys() <= flight.barred:
                    ray.cancel(flight.reference)

    def _send(self, prepare: Callable[[], Request], future: Future[Any]) -> None:
        try:
            if self._closed:
                raise JudgeError(_CLOSED)
            request = prepare()
            barred, forgiven = self._roster.terms(request.needs)
            builders = frozenset(filter(None, map(self._home, request.builds)))
            errand = Errand(self._job, self._options, request.needs, forgiven, builders, request.work)
            reference = self._placed(request, barred).remote(pickle.dumps(errand), request.cargo)
        except Exception as error:
            future.set_exception(error)
            return
        self._flying[future] = _Flight(reference, barred)
        reference.future().add_done_callback(lambda done: self._steps.put(partial(self._land, request, future, done)))

    def _home(self, key: str | None) -> str | None:
        node = self._homes.get(key) if key else None
        return node if node in self._roster.members else None

    def _placed(self, request: Request, barred: frozenset[str]) -> Any:
        placement: dict[str, Any] = {}
        if barred:
            placement["label_selector"] = {"ray.io/node-id": f"!in({','.join(sorted(barred))})"}
        if len(self._roster.members) > 1 and (home := self._home(request.topic)) and home not in barred:
            placement["scheduling_strategy"] = NodeAffinitySchedulingStrategy(home, True, _spill_on_unavailable=True)
        return self._task.options(**placement) if placement else self._task

    def _land(self, request: Request, future: Future[Any], done: Future[tuple[str, bytes | str]]) -> None:
        del self._flying[future]
        error = done.exception()
        if isinstance(error, TaskCancelledError):
            self._send(lambda: request, future)
        elif error:
            future.set_exception(_explained(error))
        else:
            self._conclude(request, future, *done.result())

    def _conclude(self, request: Request, future: Future[Any], node: str, reply: bytes | str) -> None:
        outcome = Fitness(reply) if isinstance(reply, str) else pickle.loads(reply)
        if isinstance(outcome, Fitness):
            self._roster.refused(node, outcome, request.needs)
            self._send(lambda: request, future)
        elif isinstance(outcome, Exception):
            future.set_exception(outcome)
        else:
            for key in filter(None, (request.topic, *request.builds)):
                self._homes.put(key, node)
            future.set_result(outcome)

    def _abandon(self) -> None:
        with self._lock:
            self._closed = True
        while not self._steps.empty():
            if step := self._steps.get():
                step()
        for _, future in self._waiting:
            future.cancel()
            future.set_running_or_notify_cancel()
        for future in self._flying:
            future.set_exception(JudgeError(_CLOSED))
        if ray.is_initialized():
            for flight in self._flying.values():
                ray.cancel(flight.reference)
            for name in ray.util.list_named_actors():
                if name.startswith(actor_name(self._job, "")):
                    with suppress(ValueError):  # it has just died
                        ray.kill(ray.get_actor(name))


def _judging_task(release: str) -> Any:
    # Nested, so that it travels whole and runs even on a node that lacks hardcase, to say so.
    def judging(errand: bytes, cargo: Sequence[Any]) -> tuple[str, bytes | str]:
        node = ray.get_runtime_context().get_node_id()
        try:
            from hardcase.cluster.judging import own, release_here
        except ImportError as error:
            return node, f"hardcase cannot be imported there: {error}"
        if release_here() != release:
            return node, f"it has hardcase {release_here()}, and the driver has {release}"
        return node, pickle.dumps(own(pickle.loads(errand), node, cargo))

    return ray.remote(  # type: ignore[call-overload]  # Ray's annotations lack two documented options
        num_cpus=1,
        max_retries=_RETRIES,
        retry_exceptions=[RayActorError, ObjectLostError],
        scheduling_strategy="DEFAULT",  # and not a trainer's placement group
        enable_task_events=False,
    )(judging)


def _explained(error: BaseException) -> JudgeError:
    if isinstance(error, RayTaskError) and not isinstance(error.cause, RayError):
        return JudgeError(f"a fault in the judge: {error}")
    cause = error.cause if isinstance(error, RayTaskError) else error
    return LostError(f"the cluster lost it {_RETRIES + 1} times, and memory may be short: {type(cause).__name__}")
