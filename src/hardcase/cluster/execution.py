"""The Ray actor on each node. It keeps a warm worker for each core, and the suites that it was sent."""

import ctypes
import pickle
import signal
import threading
import time
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, NamedTuple

import ray
from cachetools import LRUCache
from ray.exceptions import RayError

from hardcase.cluster.capabilities import Capabilities, local_capabilities, programs_in
from hardcase.cluster.core_worker import CoreWorker
from hardcase.cluster.cores import CoreAllocator
from hardcase.cluster.node_queue import NodeQueue
from hardcase.cluster.transfer import PackedSuite, ReceivedSuite, SuiteCache
from hardcase.errors import HardcaseError, JudgeError, ToolchainError
from hardcase.judge.cache import Cache
from hardcase.judge.jobs import Executions, Judgement
from hardcase.judge.languages.table import LANGUAGES, find_toolchain
from hardcase.judge.options import JudgeOptions
from hardcase.judge.runner import build_key
from hardcase.judge.wire import dump_job
from hardcase.problem import Program, Verdict

_IDLE_SECONDS = 0.5
"""A reserved CPU goes back to Ray if it gets no job for this long."""
_FRESH_SECONDS = 10
_PEER_SECONDS = 5
_REMEMBERED_PROGRAMS = 4096
_STOP_SIGNALS = (signal.SIGKILL, signal.SIGTERM)
_build_cache, _toolchain = cache(Cache), cache(find_toolchain)


def actor_name(driver: str, node: str) -> str:
    return f"hardcase-{driver}-{node}"


class JobMessage(NamedTuple):
    number: int
    job: bytes
    """The pickled job. If `suite` is set, its tests are left out."""
    suite: str | None
    peers: tuple[str, ...]
    """The other nodes that may have compiled its programs."""


class JobLost(Exception):
    """Ray could not deliver the job's tests. The job must be sent again."""


class ExecutionActor:
    """Ray calls the methods from many threads at once."""

    def __init__(self, driver: str, options: JudgeOptions) -> None:
        # With Ray's subreaper on, SIGCHLD is ignored, and every child seems to exit with 0. Python's own
        # `signal.signal` works only in the main thread.
        ctypes.CDLL(None).signal(signal.SIGCHLD, None)
        self._driver, self._options = driver, options
        self._cores = CoreAllocator()
        self._workers: dict[int, CoreWorker] = {}
        self._suites: SuiteCache[ReceivedSuite] | None = None
        self._queue: NodeQueue[tuple[JobMessage, ReceivedSuite | None]] = NodeQueue()
        self._linked = False
        self._requested_builds: LRUCache[tuple[str, bool], bool] = LRUCache(_REMEMBERED_PROGRAMS)
        self._lock, self._examining = threading.Lock(), threading.Lock()
        self._examined: tuple[float, Capabilities] | None = None

    def capabilities(self, recheck: bool) -> Capabilities:
        """Return what works on this node. With `recheck`, a result that is no longer fresh is measured again."""
        with self._examining:
            if self._examined is None or (recheck and time.monotonic() - self._examined[0] > _FRESH_SECONDS):
                try:
                    self._suites = SuiteCache() if self._suites is None else self._suites
                    found = local_capabilities(self._options)
                except (HardcaseError, OSError) as error:
                    found = Capabilities(str(error))
                self._examined = time.monotonic(), found
            return self._examined[1]

    def run(self, message: bytes, peers: Sequence[str]) -> bytes:
        """Do a pickled job, on the CPU of the calling task. Return the pickled result or error."""
        try:
            with self._worker() as worker:
                return pickle.dumps(self._run(worker, message, None, peers))
        except HardcaseError as error:
            return pickle.dumps(error)

    def work(self, seconds: float) -> None:
        """Do queued jobs, and start none after `seconds`. They run on the CPU of the calling task."""
        if not self._linked:  # the driver learns of this actor when the task ends
            return
        if self.capabilities(False).unusable:
            self.capabilities(True)
        with self._worker() as worker, self._queue.core():
            end = time.monotonic() + seconds
            while time.monotonic() < end and (taken := self._queue.take(_IDLE_SECONDS)):
                started = time.monotonic()
                self._queue.finish(taken[0], self._outcome(worker, *taken[1]), time.monotonic() - started)

    def exchange(self, batch: bytes, suites: Mapping[str, PackedSuite]) -> bytes:
        """Queue the jobs. Return the next report and the capabilities, or nothing if another call waits for them."""
        self._linked = True
        if messages := pickle.loads(batch):
            found = self._find_suites(messages, suites)
            self._queue.put([(m.number, (m, found[m.suite]) if m.suite in found else None) for m in messages])
        report = self._queue.collect()
        return pickle.dumps((report, self._examined[1] if self._examined else Capabilities())) if report else b""

    def cached_build(self, key: str) -> bytes | None:
        return _build_cache().get(key)

    def _find_suites(
        self, messages: Sequence[JobMessage], new: Mapping[str, PackedSuite]
    ) -> dict[str | None, ReceivedSuite | None]:
        """Return the jobs' suites, without those that are neither in the cache nor `new`."""
        found: dict[str | None, ReceivedSuite | None] = {None: None}
        with self._lock:
            cached = self._suites if self._suites is not None else {}
            for digest in {message.suite for message in messages if message.suite}:
                if digest in cached:
                    found[digest] = cached[digest]
                elif digest in new:
                    found[digest] = cached[digest] = ReceivedSuite(new[digest])
        return found

    def _outcome(self, worker: CoreWorker, message: JobMessage, suite: ReceivedSuite | None) -> object:
        try:
            return self._run(worker, message.job, suite, message.peers)
        except RayError as error:
            return JobLost(type(error).__name__)
        except (HardcaseError, OSError) as error:
            if suggests_broken_node(error):
                self.capabilities(True)
            return error
        except Exception:
            return JudgeError(f"a fault in the judge: {traceback.format_exc()}")

    def _run(self, worker: CoreWorker, job: bytes, suite: ReceivedSuite | None, peers: Sequence[str]) -> object:
        for program in programs_in(pickle.loads(job)) if peers else ():
            self._fetch_build(program, peers)
        message = suite.complete(job) if suite else dump_job(pickle.loads(job))
        result = worker.perform(*message)
        # A node's shutdown may kill the program first, so retry. A program that kills itself will do so again.
        return worker.perform(*message) if _was_stopped(result) else result

    @contextmanager
    def _worker(self) -> Iterator[CoreWorker]:
        with self._cores.borrow() as core:
            if core not in self._workers:
                self._workers[core] = CoreWorker(self._options, core if self._cores.pinned else None)
            yield self._workers[core]

    def _fetch_build(self, program: Program, peers: Sequence[str]) -> None:
        """Copy the program's build from a peer with the same compiler. If that fails, the worker compiles it."""
        with self._lock:
            if self._requested_builds.get((program.digest, program.old_dialect)):
                return
            self._requested_builds[program.digest, program.old_dialect] = True
        with suppress(RayError, ValueError, OSError, ToolchainError):
            key = build_key(program, _toolchain(program.language, self._options.toolchains))
            for peer in peers if LANGUAGES[program.language].cached and not self.cached_build(key) else ():
                actor = ray.get_actor(actor_name(self._driver, peer))
                build: Any = ray.get(actor.cached_build.remote(key), timeout=_PEER_SECONDS)
                if build:
                    _build_cache().put(key, build)
                    return


def suggests_broken_node(error: Exception) -> bool:
    return isinstance(error, JudgeError | OSError) and not isinstance(error, ToolchainError)


def _was_stopped(result: object) -> bool:
    runs = result.runs if isinstance(result, Executions) else result.tests if isinstance(result, Judgement) else ()
    return any(run.verdict is Verdict.RE and -run.status in _STOP_SIGNALS for run in runs)
