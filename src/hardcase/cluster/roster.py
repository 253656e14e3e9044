"""What the driver knows of the nodes, and so where a request must not go."""

import logging
import time
from collections.abc import Mapping
from typing import NamedTuple

from hardcase.cluster.fitness import Fitness
from hardcase.errors import JudgeError

_REMEMBERED_SECONDS = 60
"""After this an unfit node is offered some again, since it may have been mended."""

logger = logging.getLogger("hardcase")


class Member(NamedTuple):
    host: str
    cores: int


class Terms(NamedTuple):
    barred: frozenset[str]
    forgiven: int
    """How many of the request's needs a node may lack, because no node is better."""


class Roster:
    """Nodes go by Ray's ids. One that has refused nothing is taken to be fit: it checks that itself."""

    def __init__(self) -> None:
        self.members: Mapping[str, Member] = {}
        self.cores = 0
        self._refusals: dict[str, tuple[float, Fitness]] = {}
        self._told: set[str] = set()

    def update(self, members: Mapping[str, Member]) -> None:
        for node in self.members.keys() - members.keys():
            logger.warning("node %s has left the cluster: its work is done again elsewhere", self._name(node))
        self.members, oldest = members, time.monotonic() - _REMEMBERED_SECONDS
        self._refusals = {
            node: (when, fitness)
            for node, (when, fitness) in self._refusals.items()
            if node in members and (when > oldest or not fitness.unfit)
        }
        self._count()
        if not members:
            self._tell("the cluster has no node with a CPU: waiting for one to join")

    def refused(self, node: str, fitness: Fitness, needs: frozenset[str]) -> None:
        self._refusals[node] = time.monotonic(), fitness
        self._count()
        if fitness.unfit:
            self._tell(f"node {self._name(node)} gets no work: {fitness.unfit}")
        for part in sorted(needs & fitness.lacks.keys()):
            self._tell(f"node {self._name(node)} cannot run {part}: {fitness.lacks[part]}")

    def terms(self, needs: frozenset[str]) -> Terms:
        """Raises `JudgeError` when there are nodes and none is fit."""
        missing = {node: fitness.missing(needs) for node, (_, fitness) in self._refusals.items() if not fitness.unfit}
        if self.members and not self.cores:
            node, (_, fitness) = next(item for item in self._refusals.items() if item[0] not in missing)
            raise JudgeError(f"no node of the cluster can judge; {self._name(node)}: {fitness.unfit}")
        all_known = all(node in self._refusals for node in self.members)
        forgiven = min(missing.values(), default=0) if all_known else 0
        return Terms(frozenset(node for node in self._refusals if missing.get(node, forgiven + 1) > forgiven), forgiven)

    def _count(self) -> None:
        unfit = {node for node, (_, fitness) in self._refusals.items() if fitness.unfit}
        self.cores = sum(member.cores for node, member in self.members.items() if node not in unfit)

    def _name(self, node: str) -> str:
        return f"{self.members[node].host} ({node[:8]})" if node in self.members else node[:8]

    def _tell(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            logger.warning("%s", message)
