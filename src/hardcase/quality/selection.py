"""Choose a small, varied suite that kills every fault the candidates kill, ordered so wrong programs fail early."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from hardcase.problem import Test
from hardcase.quality.clusters import medoids_in_turn
from hardcase.quality.matrix import LARGE_BYTES, is_large, size_of
from hardcase.quality.variety import Trait, most_varied_first

SPARE_BYTES = 1_500_000
"""Past this total, a large test must kill a fault, or reach a bound or a size, that no other test does."""
_NUMBER = re.compile(rb"\s*(-?\d{1,300})\b")


@dataclass(frozen=True, eq=False)
class Candidate:
    test: Test
    kills: frozenset[int]
    """The faults that the test kills. Faults that are killed by exactly the same tests count as one."""
    bounds: frozenset[str] = frozenset()
    shape: str = ""
    """The generator command that made the test, without the seed."""
    traits: frozenset[Trait] = frozenset()
    required: bool = False

    @property
    def cost(self) -> float:
        """The cost of running the test, in process starts. One start costs about as much as `LARGE_BYTES / 2` bytes."""
        return 1 + size_of(self.test) / (LARGE_BYTES / 2)


@dataclass(frozen=True)
class Selection:
    tests: tuple[Test, ...]
    cover: int
    """How many of the tests are required, or are needed so that every killed fault stays killed."""


def select(candidates: Sequence[Candidate], max_tests: int) -> Selection:
    chosen = [candidate for candidate in candidates if candidate.required]
    chosen += _cover(candidates, chosen, {candidate: candidate.kills for candidate in candidates})
    cover = len(chosen)

    def take(more: Iterable[Candidate], room: float = math.inf) -> None:
        """A large test is taken only if the large tests then have at most `room` bytes."""
        for candidate in more:
            if len(chosen) >= max_tests:
                break
            large = [size_of(each.test) for each in (*chosen, candidate) if is_large(each.test)]
            fits = len(large) <= max(2, max_tests // 12) and sum(large) <= room
            if candidate not in chosen and (fits or not is_large(candidate.test)):
                chosen.append(candidate)

    small = [candidate for candidate in candidates if not is_large(candidate.test)]
    take(_cover(candidates, chosen, {candidate: candidate.bounds for candidate in candidates}))
    take(_full_size(candidates, chosen))
    take(_extremes(candidates), SPARE_BYTES)
    take(_extremes(small))
    take(_new_shapes(candidates, chosen), SPARE_BYTES)
    take(_second_killers(small, chosen))
    rest = [candidate for candidate in small if candidate not in chosen]
    take(rest[index] for index in most_varied_first([c.traits for c in rest], [c.traits for c in chosen]))
    rest = sorted((candidate for candidate in small if candidate not in chosen), key=lambda candidate: candidate.cost)
    varied = [rest[place] for place in medoids_in_turn([c.kills for c in rest], max_tests - len(chosen))]
    # Dense rewards pay for each test that a constant output passes, so first take tests that keep the answers balanced.
    take(candidate for candidate in varied if not _tips_balance(candidate, chosen))
    take(varied)
    return Selection(tuple(candidate.test for candidate in _ordered(chosen)), cover)


def _cover(
    candidates: Sequence[Candidate], chosen: Sequence[Candidate], gains: Mapping[Candidate, frozenset[Hashable]]
) -> list[Candidate]:
    """Greedy set cover by gain per cost. Ties go to the test with most kills, which may also kill unseen faults."""
    have = frozenset[Hashable]().union(*(gains[candidate] for candidate in chosen))
    missing = frozenset[Hashable]().union(*gains.values()) - have
    picked = []
    while missing:
        best = max(candidates, key=lambda c: (len(gains[c] & missing) / int(c.cost), len(c.kills), -c.cost))
        picked.append(best)
        missing -= gains[best]
    for candidate in sorted(picked, key=lambda c: -c.cost):
        if gains[candidate] <= have.union(*(gains[other] for other in picked if other is not candidate)):
            picked.remove(candidate)
    return picked


def _full_size(candidates: Sequence[Candidate], chosen: Sequence[Candidate]) -> list[Candidate]:
    """Return the cheapest test near the largest size, if the suite has none: a validator need not report its bounds."""
    largest = max((candidate.test.input.size for candidate in candidates), default=0)
    if any(6 * candidate.test.input.size >= largest for candidate in chosen):
        return []
    return sorted((c for c in candidates if 2 * c.test.input.size >= largest), key=lambda c: c.cost)[:1]


def _extremes(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Return the tests with the largest answer, the smallest answer and the largest input."""

    def magnitude(candidate: Candidate) -> tuple[int, int]:
        number = _NUMBER.match(candidate.test.answer.read())
        return (int(number[1]), 0) if number else (0, candidate.test.answer.size)

    by_answer = sorted(candidates, key=magnitude)
    return [*by_answer[-1:], *by_answer[:1], *sorted(candidates, key=lambda c: c.test.input.size)[-1:]]


def _second_killers(candidates: Sequence[Candidate], chosen: Sequence[Candidate]) -> list[Candidate]:
    counts = Counter(fault for candidate in chosen for fault in candidate.kills)
    lone = frozenset(fault for fault, count in counts.items() if count == 1)
    rest = [candidate for candidate in candidates if candidate not in chosen]
    return _cover(rest, (), {candidate: candidate.kills & lone for candidate in rest})


def _new_shapes(candidates: Sequence[Candidate], chosen: Sequence[Candidate]) -> list[Candidate]:
    """Return a test for each generator command not in the suite yet: it may target a mistake no known fault makes."""
    best: dict[str, Candidate] = {}
    present = {candidate.shape for candidate in chosen} | {""}
    for candidate in sorted(candidates, key=lambda c: -len(c.kills)):
        if candidate.shape not in present:
            best.setdefault(candidate.shape, candidate)
    return sorted(best.values(), key=lambda candidate: candidate.cost)


def _tips_balance(candidate: Candidate, chosen: Sequence[Candidate]) -> bool:
    return 2 * sum(other.test.answer == candidate.test.answer for other in chosen) >= len(chosen)


def _ordered(chosen: Sequence[Candidate]) -> list[Candidate]:
    """Put the tests with the most new kills per cost first, and the rest from small to large."""
    left, ordered, dead = list(chosen), [], frozenset[int]()
    while left:
        best = max(left, key=lambda c: (len(c.kills - dead) / c.cost, -int(c.cost), len(c.kills)))
        left.remove(best)
        ordered.append(best)
        dead |= best.kills
    return ordered
