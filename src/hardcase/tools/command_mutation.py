"""Make new commands for a generator, with other seeds, other numbers and other values of `-type`."""

import random
from collections.abc import Mapping, Sequence
from itertools import pairwise

from hardcase.problem import Command, Generator
from hardcase.tools.commands import integer
from hardcase.tools.generation import protocol_of

_CASES = "t"
"""The usual name of the option for the number of cases in an input."""


class CommandMutator:
    def __init__(
        self,
        rng: random.Random,
        generator: Generator,
        ranges: Mapping[str, tuple[int, int]],
        constants: Sequence[int] = (),
    ) -> None:
        self._rng, self._commands, self._ranges, self._constants = rng, generator.commands, ranges, constants
        self._protocol = protocol_of(generator)
        self._options = list(dict.fromkeys(self._protocol.numeric_options(generator.program.source)))
        self._shapes = list(dict.fromkeys(self._protocol.shapes(generator.program.source)))

    def tiny(self, seed: str) -> Command:
        """Return a command whose numbers are all close to their lower bounds."""
        return self.small(seed, ("tiny",))

    def small(
        self, seed: str, styles: Sequence[str] = ("same", "tiny", "tiny", "mixed", "mixed", "constant")
    ) -> Command:
        """Return a command whose numbers are unchanged, tiny, at a bound, or constants from the faults' source."""
        style = self._rng.choice(styles)
        words = self._base(self._rng.choice((0.0, 0.5)))
        for place, word in enumerate(words):
            if (value := integer(word)) is not None and style != "same":
                low, high = self._range(words[place - 1] if place else "", value)
                tiny = min(high, max(low, 0) + self._rng.choice((0, 1, 2, 3, 4, 6, 9)))
                middle = min(high, max(low, int(max(high, 2) ** self._rng.random())))
                choices = (tiny, tiny, tiny, min(value, tiny + 20)) if style == "tiny" else (value, tiny, middle, high)
                constants = [n for n in self._constants if style == "constant" and tiny < n <= high]
                words[place] = str(self._rng.choice(constants or choices))
        return self._protocol.reseed(tuple(words), seed)

    def large(self, seed: str) -> Command:
        """Return a command with most numbers at their upper bounds. The number of cases is at either bound."""
        words = self._base(1.0)
        for place, word in enumerate(words):
            if (value := integer(word)) is not None:
                name = words[place - 1].lstrip("-") if place else ""
                low, high = self._range(name, value)
                keep = name.lower().startswith(("lo", "min"))
                words[place] = str(self._rng.choice((low, low, high) if name == _CASES else (value if keep else high,)))
        return self._protocol.reseed(tuple(words), seed)

    def most_cases(self, seed: str) -> Command:
        """Return a command with as many cases as an input may hold, all tiny. It reaches that bound in few bytes."""
        words = list(max(self._commands, key=_cases_in))
        for place, word in enumerate(words[1:], 1):
            name = words[place - 1].lstrip("-")
            if integer(word) is not None and name in self._ranges:
                low, high = self._ranges[name]
                words[place] = str(high if name == _CASES else min(max(low, 2), high))
        return self._protocol.reseed(tuple(words), seed)

    def _base(self, chance: float) -> list[str]:
        """Pick a command. With the given probability, change its type and add the options that it leaves out."""
        words = list(self._rng.choice(self._commands))
        if self._rng.random() < chance:
            places = [place for place, word in enumerate(words) if word in self._shapes or words[place - 1] == "-type"]
            if places and self._shapes:
                words[self._rng.choice(places)] = self._rng.choice(self._shapes)
            named = {word.lstrip("-").partition("=")[0] for word in words}
            for option in self._options:
                if option not in named and option in self._ranges:
                    words = [f"-{option}", str(self._ranges[option][0]), *words]
        return words

    def _range(self, option: str, value: int) -> tuple[int, int]:
        named = self._ranges.get(option.lstrip("-"))
        fits = sorted(bounds for bounds in self._ranges.values() if bounds[0] <= value <= bounds[1])
        return named or self._rng.choice(fits or [(min(value, 1), 2 * abs(value) + 10)])


def _cases_in(command: Command) -> int:
    return next((integer(value) or 0 for option, value in pairwise(command) if option == f"-{_CASES}"), 0)
