"""What was used last, up to a total weight."""

from collections import OrderedDict
from typing import Generic, TypeVar

V = TypeVar("V")


class Recent(Generic[V]):
    """For one thread at a time. The newest value stays, whatever it weighs."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._items: OrderedDict[str, tuple[V, int]] = OrderedDict()

    def get(self, key: str) -> V | None:
        if key not in self._items:
            return None
        self._items.move_to_end(key)
        return self._items[key][0]

    def put(self, key: str, value: V, weight: int = 1) -> None:
        self._room += self._items.pop(key, (value, 0))[1] - weight
        self._items[key] = value, weight
        while self._room < 0 and len(self._items) > 1:
            self._room += self._items.popitem(last=False)[1][1]
