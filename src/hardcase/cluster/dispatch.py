"""Hands requests to Ray, a bounded number at a time. One thread makes all the calls, so no caller waits for it."""

import pickle
import queue
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import ray
from cachetools import LRUCache
from ray.exceptions import ObjectLostError, RayActorError, RayError, RayTaskError, TaskCancelledError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from hardcase.cluster.capabilities import Capabilities
from hardcase.cluster.connection import connected
from hardcase.cluster.execution import JobLost, actor_name
from hardcase.cluster.judging import NodeContext, NodeRequest, installed_version
from hardcase.cluster.nodes import NodeInfo, NodeTable
from hardcase.errors import InputError, JudgeError
from hardcase.judge.options import JudgeOptions

RETRIES = 5
_REFRESH_SECONDS = 2.0
_REMEMBERED_KEYS = 2**16
CLOSED = "the judge was closed before the job was done"


class RequestLostError(JudgeError):
    """Ray has run the request as often as it may, and lost it each time."""


@dataclass(frozen=True)
class ClusterRequest:
    work: Callable[[NodeContext], object]
    """This function is pickled, and called on a node."""
    needs: frozenset[str]
    affinity: str | None
    """The request prefers the node that last had this key."""
    builds: tuple[str, ...]
    """Keys for the programs that it compiles. A node first asks the nodes that last had these keys for their builds."""
    payload: tuple[Any, ...] = ()


class _Sent(NamedTuple):
    reference: Any
    excluded: frozenset[str]


class Dispatcher:
    """A queue of requests for the cluster. Any thread may submit, accept and close; the rest is for its own thread."""

    def __init__(
        self, address: str, jobs: int | None, options: JudgeOptions, on_close: Callable[[], None] = lambda: None
    ) -> None:
        if jobs is not None and jobs < 1:
            raise InputError(f"jobs is {jobs}: it must be at least 1")
        self._max_cores, self._options, self.driver = jobs, options, uuid.uuid4().hex
        self.nodes, self._on_close = NodeTable(), on_close
        self._last_nodes: LRUCache[str, str] = LRUCache(_REMEMBERED_KEYS)
        self._steps: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._waiting: deque[tuple[Callable[[], ClusterRequest], Future[Any]]] = deque()
        self._running: dict[Future[Any], _Sent] = {}
        self._lock, self.closed = threading.Lock(), False
        with ExitStack() as stack:
            stack.enter_context(connected(address, jobs))
            # Ray imports pydantic.v1 on its first pickle, which fails if the caller's thread is importing it too.
            ray.put(None)
            self._task = _judging_task(installed_version())
            self._refresh_nodes()
            self._connection = stack.pop_all()
        self._thread = threading.Thread(target=self._serve, name="hardcase-dispatch", daemon=True)
        self._thread.start()

    @property
    def cores(self) -> int:
        """The number of cores in use, which changes as nodes join and leave."""
        return max(1, min(self.nodes.cores, self._max_cores or self.nodes.cores))

    def submit(self, prepare: Callable[[], ClusterRequest]) -> Future[Any]:
        """Queue a request. The dispatcher's thread calls `prepare` to build it just before it is sent."""
        future: Future[Any] = Future()
        self.accept(partial(self._waiting.append, (prepare, future)))
        return future

    def accept(self, step: Callable[[], None]) -> None:
        """Have the dispatcher's thread call `step`, which it will do before `on_close`."""
        with self._lock:
            if self.closed:
                raise JudgeError("the judge is closed")
            self.soon(step)

    def soon(self, step: Callable[[], None]) -> None:
        self._steps.put(step)

    def when_done(self, future: Future[Any], step: Callable[[Future[Any]], None]) -> None:
        future.add_done_callback(lambda done: self.soon(partial(step, done)))

    def enqueue(self, prepare: Callable[[], ClusterRequest]) -> Future[Any]:
        """Queue a request at once. If the dispatcher is closing, it is cancelled."""
        future: Future[Any] = Future()
        self._waiting.append((prepare, future))
        return future

    def remember(self, node: str, keys: Iterable[str | None]) -> None:
        for key in filter(None, keys):
            self._last_nodes[key] = node

    def close(self) -> None:
        """Cancel the waiting requests, and fail the running ones."""
        with self._lock:
            self.closed = True
            self._steps.put(None)
        self._thread.join()
        self._connection.close()

    def _serve(self) -> None:
        try:
            while step := self._next_step():
                step()
                while self._waiting and not self.closed and len(self._running) < self.max_running:
                    prepare, future = self._waiting.popleft()
                    if future.set_running_or_notify_cancel():
                        self._send(prepare, future)
        finally:
            self._abandon()

    def _next_step(self) -> Callable[[], None] | None:
        step: Callable[[], None] | None = self._refresh_nodes
        if (left := self._refreshed + _REFRESH_SECONDS - time.monotonic()) > 0:
            with suppress(queue.Empty):
                step = self._steps.get(timeout=left)
        # The caller's program may have closed its own connection, and any call to Ray would then start a new one.
        return step if ray.is_initialized() else None

    @property
    def max_running(self) -> int:
        """Allow two requests a core, so one is always ready. With a cap on cores, Ray would run the extra ones too."""
        cores = self.nodes.cores
        return self._max_cores if self._max_cores and self._max_cores < cores else 2 * self.cores

    def _refresh_nodes(self) -> None:
        self._refreshed = time.monotonic()
        with suppress(RayError):  # the head may be restarting
            nodes = ray.nodes()  # type: ignore[no-untyped-call]
            cpus = [(node, int(node["Resources"].get("CPU", 0))) for node in nodes if node["Alive"]]
            self.nodes.update({node["NodeID"]: NodeInfo(node["NodeManagerHostname"], n) for node, n in cpus if n})
            # If every node that may run a request has left, cancel it. `_on_done` then sends it again.
            for sent in self._running.values() if self.nodes.alive else ():
                if self.nodes.alive.keys() <= sent.excluded:
                    ray.cancel(sent.reference)

    def _send(self, prepare: Callable[[], ClusterRequest], future: Future[Any]) -> None:
        try:
            if self.closed:
                raise JudgeError(CLOSED)
            request = prepare()
            excluded, tolerated = self.nodes.placement(request.needs)
            builders = frozenset(filter(None, map(self.last_node, request.builds)))
            message = NodeRequest(self.driver, self._options, request.needs, tolerated, builders, request.work)
            reference = self._task_for(request, excluded).remote(pickle.dumps(message), request.payload)
        except Exception as error:
            future.set_exception(error)
            return
        self._running[future] = _Sent(reference, excluded)
        self.when_done(reference.future(), partial(self._on_done, request, future))

    def last_node(self, key: str | None) -> str | None:
        node = self._last_nodes.get(key) if key else None
        return node if node in self.nodes.alive else None

    def _task_for(self, request: ClusterRequest, excluded: frozenset[str]) -> Any:
        placement: dict[str, Any] = {}
        if excluded:
            placement["label_selector"] = {"ray.io/node-id": f"!in({','.join(sorted(excluded))})"}
        if len(self.nodes.alive) > 1 and (last := self.last_node(request.affinity)) and last not in excluded:
            placement["scheduling_strategy"] = NodeAffinitySchedulingStrategy(last, True, _spill_on_unavailable=True)
        return self._task.options(**placement) if placement else self._task

    def _on_done(self, request: ClusterRequest, future: Future[Any], done: Future[tuple[str, bytes | str]]) -> None:
        del self._running[future]
        error = done.exception()
        if isinstance(error, TaskCancelledError):
            self._send(lambda: request, future)
        elif error:
            future.set_exception(as_judge_error(error))
        else:
            self._on_reply(request, future, *done.result())

    def _on_reply(self, request: ClusterRequest, future: Future[Any], node: str, reply: bytes | str) -> None:
        outcome = Capabilities(reply) if isinstance(reply, str) else pickle.loads(reply)
        if isinstance(outcome, Capabilities):
            self.nodes.refused(node, outcome, request.needs)
            self._send(lambda: request, future)
        elif isinstance(outcome, Exception):
            future.set_exception(outcome)
        else:
            self.remember(node, request.builds)
            future.set_result(outcome)

    def _abandon(self) -> None:
        with self._lock:
            self.closed = True
        while not self._steps.empty():
            if step := self._steps.get():
                step()
        self._on_close()
        for _, future in self._waiting:
            future.cancel()
            future.set_running_or_notify_cancel()
        for future in self._running:
            future.set_exception(JudgeError(CLOSED))
        if ray.is_initialized():
            for sent in self._running.values():
                ray.cancel(sent.reference)
            for name in ray.util.list_named_actors():
                if name.startswith(actor_name(self.driver, "")):
                    with suppress(ValueError):  # it has just died
                        ray.kill(ray.get_actor(name))


def _judging_task(version: str) -> Any:
    # A nested function is pickled by value, so it runs on a node that lacks hardcase and can report that.
    def judging(request: bytes, payload: Sequence[Any]) -> tuple[str, bytes | str]:
        node = ray.get_runtime_context().get_node_id()
        try:
            from hardcase.cluster.judging import handle_request, installed_version
        except ImportError as error:
            return node, f"hardcase cannot be imported there: {error}"
        if installed_version() != version:
            return node, f"it has hardcase {installed_version()}, and the driver has {version}"
        return node, pickle.dumps(handle_request(pickle.loads(request), node, payload))

    return ray.remote(  # type: ignore[call-overload]  # Ray's annotations lack two documented options
        num_cpus=1,
        max_retries=RETRIES,
        retry_exceptions=[RayActorError, ObjectLostError],
        scheduling_strategy="DEFAULT",  # and not a trainer's placement group
        enable_task_events=False,
    )(judging)


def as_judge_error(error: BaseException) -> JudgeError:
    if isinstance(error, RayTaskError) and not isinstance(error.cause, RayError):
        return JudgeError(f"a fault in the judge: {error}")
    cause = error.cause if isinstance(error, RayTaskError) else error
    name = cause if isinstance(cause, JobLost) else type(cause).__name__
    return RequestLostError(f"the cluster lost it {RETRIES + 1} times, and memory may be short: {name}")
