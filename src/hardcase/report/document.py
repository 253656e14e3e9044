"""What a report says, apart from how it looks. The page and the terminal each draw these blocks.

Every string in them is plain text.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    text: str


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Texts:
    """Verbatim texts by their labels, side by side where there is room."""

    texts: dict[str, str]


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    text: str
    suite: str = ""
    """Where it is given, the label is a reason or a finding, and leads to this suite's problems that have it."""


@dataclass(frozen=True)
class Bars:
    bars: tuple[Bar, ...]


@dataclass(frozen=True)
class MatrixRow:
    name: str
    origin: str
    cells: str
    """A key of the legend for each test."""


@dataclass(frozen=True)
class Matrix:
    tests: tuple[str, ...]
    rows: tuple[MatrixRow, ...]
    legend: dict[str, str]


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple["Block", ...]
    folded: bool = False
    """Only its title is shown until the reader asks for more."""


Block = Note | Table | Texts | Bars | Matrix | Section


def clipped(text: str, length: int, rest: str = "") -> str:
    """`rest` says how to get the whole text."""
    if len(text) <= length:
        return text
    return f"{text[:length]}…" + (f"\n\n[{len(text):,} characters in all: {rest}]" if rest else "")
