"""Read-only files in memory, which are passed to runs as descriptors."""

import fcntl
import os
from collections import OrderedDict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

_SEALS = fcntl.F_SEAL_SEAL | fcntl.F_SEAL_SHRINK | fcntl.F_SEAL_GROW | fcntl.F_SEAL_WRITE
V = TypeVar("V")


def sealed(data: bytes | Path) -> int:
    """Return a descriptor for a copy of the data. Without the seals, a run could change it through /proc."""
    file = os.memfd_create("data", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING)
    try:
        if isinstance(data, Path):
            with data.open("rb", buffering=0) as source:
                while os.sendfile(file, source.fileno(), None, 2**30):
                    pass
        else:
            written = os.write(file, data)
            while written < len(data):
                written += os.write(file, memoryview(data)[written:])
        fcntl.fcntl(file, fcntl.F_ADD_SEALS, _SEALS)
    except OSError:
        os.close(file)
        raise
    return file


@contextmanager
def sealed_file(data: bytes) -> Iterator[int]:
    with open(sealed(data), "rb", buffering=0) as file:
        yield file.fileno()


class CachedFile(NamedTuple, Generic[V]):
    descriptor: int | None
    value: V
    weight: int = 1


class DescriptorCache(Generic[V]):
    """An LRU cache, bounded by total weight, that closes the descriptor of each entry that it evicts.

    Every test passes through it, and `cachetools` would add a twentieth to the cost of a tiny one.
    """

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._entries: OrderedDict[Hashable, CachedFile[V]] = OrderedDict()

    def get(self, key: Hashable) -> CachedFile[V] | None:
        if entry := self._entries.get(key):
            self._entries.move_to_end(key)
        return entry

    def add(self, key: Hashable, entry: CachedFile[V]) -> CachedFile[V]:
        """Keep and return the entry. Its key must be new, and its weight at most the capacity."""
        self._room -= entry.weight
        while self._room < 0:
            descriptor, _, weight = self._entries.popitem(last=False)[1]
            self._room += weight
            if descriptor is not None:
                os.close(descriptor)
        self._entries[key] = entry
        return entry
