"""Make new argument lists by editing the values in known ones, and shrink one that kills a fault."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from hardcase.blob import Blob
from hardcase.kinds.calls.arguments import Path, arguments_in, as_input, is_sequence, resized, taking, walk, with_value
from hardcase.kinds.kind import Validate
from hardcase.kinds.vocabulary import Vocabulary

EDITS = 300
"""The maximum number of new inputs per round. It is high because a small call costs far less than a new process."""
_EDITABLE_BYTES = 1500
_SHRINK_STEPS = 25
_SHRINK_TRIES = 24


class ValueEditor:
    always_kept = 0

    def __init__(self, validate: Validate, inputs: Sequence[Blob]) -> None:
        self._validate = validate
        self._corpus: list[tuple[int, list[Any]]] = []

    def learn(self, inputs: Sequence[Blob], rng: random.Random) -> None:
        self._corpus += _editable(inputs)

    def edit(
        self, rng: random.Random, vocabulary: Vocabulary, killers: Sequence[Blob], tried: set[str], divisor: int
    ) -> list[tuple[Blob, str]]:
        seeds, made = _editable(killers), dict[Blob, None]()
        for _ in range(2 * EDITS // divisor if self._corpus else 0):
            shorter = min(rng.choices(self._corpus, k=2), key=lambda entry: entry[0])
            _, arguments = rng.choice(seeds) if seeds and rng.random() < 0.2 else shorter
            for _ in range(rng.choice((1, 1, 2, 2, 3, 5))):
                arguments = _edited(rng, vocabulary, arguments)
            if (data := as_input(arguments)).digest not in tried:
                made[data] = None
        valid = [data for data, result in zip(made, self._validate(list(made)), strict=True) if result.valid]
        self._corpus += _editable(valid[::4])
        return [(data, "edited") for data in valid[: EDITS // divisor]]

    def pack(self, inputs: Sequence[Blob]) -> list[Blob]:
        return []

    def shrink(self, data: Blob, first_killer: Callable[[Sequence[Blob]], Blob | None]) -> Blob:
        for _ in range(_SHRINK_STEPS):
            smaller = {
                other
                for other in map(as_input, _smaller(arguments_in(data) or [], data.size))
                if other.size < data.size
            }
            found = first_killer(sorted(smaller, key=lambda other: (other.size, other.digest))[:_SHRINK_TRIES])
            if found is None:
                break
            data = found
        return data


def _editable(inputs: Sequence[Blob]) -> list[tuple[int, list[Any]]]:
    return [
        (data.size, arguments) for data in inputs if data.size <= _EDITABLE_BYTES and (arguments := arguments_in(data))
    ]


def _edited(rng: random.Random, vocabulary: Vocabulary, arguments: list[Any]) -> list[Any]:
    """Change one value. Each argument is as likely to be chosen as any other, however large it is."""
    index = rng.randrange(len(arguments))
    values = list(walk(arguments[index], (index,)))
    sequences = [(path, value) for path, value in values if is_sequence(value) and value]
    if sequences and rng.random() < 0.45:
        return _rearranged(rng, vocabulary, arguments, *rng.choice(sequences[:1] * 3 + sequences))
    path, value = rng.choice(values)
    numbers = [number for _, number in walk(arguments) if type(number) is int]
    if type(value) is int:
        new: Any = vocabulary.number_for(rng, value, numbers)
    elif isinstance(value, str):
        new = vocabulary.word_for(rng, value)
    elif isinstance(value, float):
        new = rng.choice(
            (0.0, 1.0, -value, value / 2, value + 1, value + 0.5, float(round(min(max(value, -1e18), 1e18))))
        )
    elif isinstance(value, bool):
        new = not value
    else:  # a container or null: replace it with another value from the same depth
        new = rng.choice([other for place, other in values if len(place) == len(path)])
    return with_value(arguments, path, new)


def _rearranged(
    rng: random.Random, vocabulary: Vocabulary, arguments: list[Any], path: Path, sequence: Any
) -> list[Any]:
    """Remove, repeat or reorder the items of a sequence, or draw its numbers from a tiny range or the bounds."""
    everything, at = list(range(len(sequence))), rng.randrange(len(sequence))
    fits = [r for r in vocabulary.ranges if all(type(item) is int and r[0] <= item <= r[1] for item in sequence)]
    if fits and rng.random() < 0.3:
        low, high = rng.choice(fits)
        start = max(low, rng.choice((-2, 0, 1)))
        pool = rng.choice(
            ((low, high), (high, high - 1), range(start, max(min(start + rng.randint(2, 5), high), start) + 1))
        )
        return with_value(arguments, path, type(sequence)(rng.choices(pool, k=len(sequence))))
    if rng.random() < 0.4:
        ordered = sorted(
            everything, key=lambda i: (sequence[i], "") if type(sequence[i]) is int else (0, repr(sequence[i]))
        )
        order = rng.choice((rng.sample(everything, len(everything)), ordered, ordered[::-1], [at] * len(everything)))
        return with_value(arguments, path, taking(sequence, order))
    kept = (
        everything[:at] + everything[at + 1 :],
        everything[: at + 1] + everything[at:],
        everything[:at],
        everything[at:],
        everything + everything[: at + 1],
        everything + everything[::-1],
    )
    return rng.choice(list(resized(arguments, path, sequence, rng.choice(kept))))


def _smaller(arguments: list[Any], size: int) -> Iterator[list[Any]]:
    """Yield argument lists with a part of one sequence removed, or with one number made smaller."""
    values = list(walk(arguments, widest=8))[1:]
    sequences = sorted((pair for pair in values if is_sequence(pair[1]) and pair[1]), key=lambda pair: -len(pair[1]))
    for path, sequence in sequences[: 4 if size <= _EDITABLE_BYTES else 1]:
        count = len(sequence)
        cuts = [(0, count // 2), (count // 2, count), (0, count // 4), (count - count // 4, count)]
        cuts += [(index, index + 1) for index in range(count if count <= 10 else 0)]
        for start, end in cuts:
            yield from resized(arguments, path, sequence, [*range(start), *range(end, count)])
    for path, value in values if size <= _EDITABLE_BYTES else ():
        if type(value) is int and abs(value) > 9:
            yield from (with_value(arguments, path, new) for new in (1, value // 10))
