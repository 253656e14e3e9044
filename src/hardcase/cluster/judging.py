"""The judging tier: a Ray task owns a whole request, and has its node's actor run the programs."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import version
from typing import Any

import ray
from ray.exceptions import RayActorError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from hardcase.cluster.execution import Execution, actor_name
from hardcase.errors import HardcaseError, JudgeError, ToolchainError
from hardcase.judge.cores import usable_cores
from hardcase.judge.options import JudgeOptions

_SPARE_THREADS = 8
"""For peers that ask for builds while every core is busy."""
_JOBS = 16


@dataclass(frozen=True)
class Station:
    """What a request has at hand on its node."""

    actor: Any
    peers: tuple[str, ...]
    """The other nodes that may have compiled its programs."""
    cargo: Sequence[Any]
    """Its data. What is in the object store crosses the network only if it is asked for."""

    def run(self, message: bytes, suite: str | None = None) -> Any:
        """The result of a pickled task. Raises what the task raised."""
        result = pickle.loads(awaited(self.actor.run.remote(message, self.peers, suite, self.cargo if suite else ())))
        if isinstance(result, Exception):
            raise result
        return result


@dataclass(frozen=True)
class Errand:
    job: str
    options: JudgeOptions
    needs: frozenset[str]
    forgiven: int
    builders: frozenset[str]
    work: Callable[[Station], object]


@cache
def release_here() -> str:
    return version("hardcase")


def awaited(reference: Any) -> Any:
    """`ray.get` would hand back the task's CPU while it waits, and Ray would start more tasks than there are cores."""
    return reference.future().result()


def own(errand: Errand, node: str, cargo: Sequence[Any]) -> object:
    """The work's result, or its error, or the node's `Fitness` when that is why it cannot be done here."""
    try:
        return _attempt(errand, node, cargo, _post(errand.job, node, errand.options))
    except RayActorError:
        _post.cache_clear()  # Ray runs this task again, and that makes a new actor
        raise


def _attempt(errand: Errand, node: str, cargo: Sequence[Any], post: "_Post") -> object:
    if post.fitness.unfit:
        post.doubt()
    if post.refuses(errand):
        return post.fitness
    try:
        return errand.work(Station(post.actor, tuple(errand.builders - {node}), cargo))
    except (HardcaseError, OSError) as error:
        if isinstance(error, JudgeError | OSError) and not isinstance(error, ToolchainError):
            post.doubt()
        return post.fitness if post.refuses(errand) else error


class _Post:
    def __init__(self, job: str, node: str, options: JudgeOptions) -> None:
        kind: Any = ray.remote(Execution)
        self.actor = kind.options(
            name=actor_name(job, node),
            get_if_exists=True,
            num_cpus=0,  # the judging tasks have booked them
            max_concurrency=usable_cores() + _SPARE_THREADS,
            scheduling_strategy=NodeAffinitySchedulingStrategy(node, soft=False),
            enable_task_events=False,
        ).remote(job, options)
        self.fitness = awaited(self.actor.fitness.remote(False))

    def refuses(self, errand: Errand) -> bool:
        return bool(self.fitness.unfit or self.fitness.missing(errand.needs) > errand.forgiven)

    def doubt(self) -> None:
        self.fitness = awaited(self.actor.fitness.remote(True))


_post = lru_cache(_JOBS)(_Post)
