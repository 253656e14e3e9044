"""The built-in comparisons. Each accepts an output that equals the answer byte for byte."""

import math
import re
from collections.abc import Callable
from itertools import compress, count
from operator import ne

from hardcase.errors import InputError
from hardcase.problem import Comparison

Compare = Callable[[bytes, bytes], str | None]
"""Takes the output and the answer, and tells how they differ, if they do."""
_Match = Callable[[bytes, bytes], bool]

_REAL = re.compile(rb"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?")
_ICPC_TOLERANCES = ("float_absolute_tolerance", "float_relative_tolerance")


def comparer(comparison: Comparison) -> Compare:
    tolerance = comparison.tolerance

    def real(got: bytes, wanted: bytes) -> bool:
        # The slack keeps a difference of exactly the tolerance from being lost to rounding.
        return _near(got, wanted, tolerance * (1 + 1e-9) + 1e-15, tolerance * (1 + 1e-9))

    def default(got: bytes, wanted: bytes) -> bool:
        return real(got, wanted) if b"." in wanted else _same_yes_or_no(got, wanted)

    if comparison.kind == "lines":
        return _by_line
    if comparison.kind == "icpc":
        return _icpc(comparison.flags)
    matches: dict[str, _Match] = {
        "default": default,
        "tokens": bytes.__eq__,
        "integers": bytes.__eq__,  # as in testlib, 07 is not 7: it is a real mistake of programs that print digits
        "reals": real,
        "yesno": _same_yes_or_no,
    }
    match = matches[comparison.kind]
    return lambda output, answer: _by_token(output, answer, match)


def _by_token(output: bytes, answer: bytes, match: _Match) -> str | None:
    if output.rstrip() == answer.rstrip():
        return None
    wanted = answer.split()
    # The rest stays in one piece: a flood of short tokens must not cost more than the answer does.
    return _first_difference("token", output.split(None, len(wanted)), wanted, match)


def _by_line(output: bytes, answer: bytes) -> str | None:
    wanted = answer.rstrip().split(b"\n")
    got = output.rstrip().split(b"\n", len(wanted))
    return _first_difference("line", got, wanted, lambda a, b: a.split(None, len(b)) == b.split())


def _first_difference(unit: str, got: list[bytes], wanted: list[bytes], match: _Match) -> str | None:
    for place in compress(count(), map(ne, got, wanted)):
        if not match(got[place], wanted[place]):
            return f"{unit} {place + 1}: expected {_shown(wanted[place])}, found {_shown(got[place])}"
    if len(got) < len(wanted):
        return f"{unit} {len(got) + 1}: expected {_shown(wanted[len(got)])}, but the output ends"
    if len(got) > len(wanted):
        return f"{unit} {len(wanted) + 1}: expected the end, found {_shown(got[len(wanted)].strip())}"
    return None


def _shown(token: bytes) -> str:
    return repr(token[:60].decode(errors="replace")) + "..." * (len(token) > 60)


def _same_yes_or_no(got: bytes, wanted: bytes) -> bool:
    return wanted.lower() in (b"yes", b"no") and got.lower() == wanted.lower()


def _near(got: bytes, wanted: bytes, absolute: float, relative: float) -> bool:
    """`float` alone would also take `nan`, `inf` and `1_0`."""
    if not (_REAL.fullmatch(got) and _REAL.fullmatch(wanted)):
        return False
    a, b = float(got), float(wanted)
    return math.isfinite(b) and abs(a - b) <= max(absolute, relative * abs(b))


def _icpc(flags: tuple[str, ...]) -> Compare:
    """The default output validator of the ICPC package format."""
    tolerances: dict[str, float] = {}
    words = iter(flags)
    for word in words:
        if word in ("float_tolerance", *_ICPC_TOLERANCES):
            value = next(words, "")
            if not _REAL.fullmatch(value.encode()):
                raise InputError(f"the output validator's flag {word} needs a number, not {value!r}")
            tolerances |= dict.fromkeys(_ICPC_TOLERANCES if word == "float_tolerance" else [word], float(value))
        elif word not in ("case_sensitive", "space_change_sensitive"):
            raise InputError(f"the default output validator has no flag {word!r}")
    absolute, relative = (tolerances.get(name, 0.0) for name in _ICPC_TOLERANCES)

    def match(got: bytes, wanted: bytes) -> bool:
        if tolerances and _near(got, wanted, absolute, relative):
            return True
        return "case_sensitive" not in flags and got.lower() == wanted.lower()

    def compare(output: bytes, answer: bytes) -> str | None:
        difference = _by_token(output, answer, match)
        if difference or "space_change_sensitive" not in flags:
            return difference
        return None if re.split(rb"\S+", output) == re.split(rb"\S+", answer) else "the spaces or line ends differ"

    return compare
