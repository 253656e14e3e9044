"""The body of the Ray task that handles one request. It has its node's actor run the programs."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import version
from typing import Any

import ray
from ray.exceptions import RayActorError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from hardcase.cluster.execution import ExecutionActor, actor_name, suggests_broken_node
from hardcase.errors import HardcaseError
from hardcase.judge.options import JudgeOptions

_SPARE_THREADS = 8
"""Extra threads in the actor, which answer the driver and other nodes while every core is busy."""
_REMEMBERED_DRIVERS = 16


@dataclass(frozen=True)
class NodeContext:
    """What a request's work can use on its node."""

    actor: Any
    peers: tuple[str, ...]
    """The other nodes that may have compiled its programs."""
    payload: Sequence[Any]
    """The request's data. What is in Ray's object store crosses the network only if it is fetched."""

    def lend_cpu(self, seconds: float) -> str:
        """Let the actor use this task's CPU for the jobs that the driver sends it. Return the node's id."""
        wait_for(self.actor.work.remote(seconds))
        return ray.get_runtime_context().get_node_id()

    def run(self, message: bytes) -> Any:
        """Run a pickled job and return its result, or raise its error."""
        result = pickle.loads(wait_for(self.actor.run.remote(message, self.peers)))
        if isinstance(result, Exception):
            raise result
        return result


@dataclass(frozen=True)
class NodeRequest:
    driver: str
    """The id of the dispatcher, which has its own actor on each node."""
    options: JudgeOptions
    needs: frozenset[str]
    tolerated: int
    """How many of `needs` the node may lack."""
    builders: frozenset[str]
    work: Callable[[NodeContext], object]


@cache
def installed_version() -> str:
    return version("hardcase")


def wait_for(reference: Any) -> Any:
    """Wait for a result. `ray.get` would release the task's CPU, and Ray would start more tasks than cores."""
    return reference.future().result()


def handle_request(request: NodeRequest, node: str, payload: Sequence[Any]) -> object:
    """Return the work's result or error, or the node's `Capabilities` if the node cannot do the work."""
    try:
        return _attempt(request, node, payload, _actor_handle(request.driver, node, request.options))
    except RayActorError:
        _actor_handle.cache_clear()  # Ray runs this task again, and that makes a new actor
        raise


def _attempt(request: NodeRequest, node: str, payload: Sequence[Any], handle: "_ActorHandle") -> object:
    if handle.capabilities.unusable:
        handle.recheck()
    if handle.refuses(request):
        return handle.capabilities
    try:
        return request.work(NodeContext(handle.actor, tuple(request.builders - {node}), payload))
    except (HardcaseError, OSError) as error:
        if suggests_broken_node(error):
            handle.recheck()
        return handle.capabilities if handle.refuses(request) else error


class _ActorHandle:
    def __init__(self, driver: str, node: str, options: JudgeOptions) -> None:
        actor_class: Any = ray.remote(ExecutionActor)
        nodes = ray.nodes()  # type: ignore[no-untyped-call]
        cpus = sum(int(about["Resources"].get("CPU", 0)) for about in nodes if about["NodeID"] == node)
        self.actor = actor_class.options(
            name=actor_name(driver, node),
            get_if_exists=True,
            num_cpus=0,  # the judging tasks have booked them
            max_concurrency=cpus + _SPARE_THREADS,
            scheduling_strategy=NodeAffinitySchedulingStrategy(node, soft=False),
            enable_task_events=False,
        ).remote(driver, options)
        self.capabilities = wait_for(self.actor.capabilities.remote(False))

    def refuses(self, request: NodeRequest) -> bool:
        return bool(self.capabilities.unusable or self.capabilities.count_missing(request.needs) > request.tolerated)

    def recheck(self) -> None:
        self.capabilities = wait_for(self.actor.capabilities.remote(True))


_actor_handle = lru_cache(_REMEMBERED_DRIVERS)(_ActorHandle)
