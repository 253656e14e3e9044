"""A file of rows, on this machine or on the hub."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO


@dataclass(frozen=True)
class File:
    name: str
    """As the user knows it."""
    size: int
    open: Callable[[], IO[bytes]]
    remote: bool = False

    @classmethod
    def at(cls, path: Path, name: str) -> "File":
        return cls(name, path.stat().st_size, lambda: path.open("rb", buffering=2**18))
