"""Order inputs so that the first ones differ most in what they put to the test."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Literal

Family = Literal["wrong solution", "case", "packed", "feature"]
Trait = tuple[Family, Hashable]
"""Something that an input does: it fails a wrong solution, is a special case, packs many cases, or has a feature."""

_WORTH: dict[Family, tuple[float, ...]] = {
    "wrong solution": (1.0, 0.4, 0.15, 0.05),
    "case": (1.0, 0.1),
    "packed": (1.0,),
    "feature": (0.5,),
}
"""What the first test with a trait is worth, then the second, and so on. A family's traits share its worth equally."""


def most_varied_first(candidates: Sequence[frozenset[Trait]], chosen: Iterable[frozenset[Trait]]) -> Iterator[int]:
    """Yield the index of the candidate that adds most to the chosen ones, until none adds anything."""
    counts = Counter(trait for traits in chosen for trait in traits)
    sizes = Counter(family for family, _ in frozenset[Trait]().union(*candidates))

    def worth(trait: Trait) -> int:
        """An integer, so that a sum does not depend on the order of a set."""
        steps = _WORTH[trait[0]]
        return int(1e9 * steps[counts[trait]] / sizes[trait[0]]) if counts[trait] < len(steps) else 0

    gains = {index: sum(map(worth, traits)) for index, traits in enumerate(candidates)}
    while gains:
        # A gain can only fall, so only the best one needs to be brought up to date.
        best = max(gains, key=gains.__getitem__)
        if (gain := sum(map(worth, candidates[best]))) < gains[best]:
            gains[best] = gain
        elif gain:
            del gains[best]
            counts.update(candidates[best])
            yield best
        else:
            return
