"""Sends test data to nodes, which cannot see the driver's files."""

import os
import pickle
import threading
from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import ray
from cachetools import LRUCache

from hardcase.blob import Blob, digest_of
from hardcase.errors import InputError
from hardcase.judge.wire import dump_job, pickle_with
from hardcase.problem import MEGABYTE, Test

_TEST_OVERHEAD_BYTES = 500
_INLINE_BYTES = 2**15
"""Smaller data is cheaper to send in a call than as a reference, which Ray must count on each node."""


def pickle_with_data(value: object) -> bytes:
    """Pickle the value with the content of every blob, including the blobs that refer to files."""
    return pickle_with(value, lambda blob: (Blob, (blob.read(),)))


def suite_digest(tests: Sequence[Test]) -> str:
    fields = (value for test in tests for value in vars(test).values())
    return digest_of("".join(value.digest if isinstance(value, Blob) else repr(value) for value in fields))


class PackedSuite(NamedTuple):
    data: Any
    """The pickled tests, or a reference to them in Ray's object store."""
    size: int
    """About how many bytes the tests take in memory."""

    @classmethod
    def of(cls, tests: Sequence[Test]) -> "PackedSuite":
        data = pickle_with_data(tests)
        size = sum(test.input.size + test.answer.size + _TEST_OVERHEAD_BYTES for test in tests) + _TEST_OVERHEAD_BYTES
        return cls(data if len(data) < _INLINE_BYTES else ray.put(data), size)


class ReceivedSuite:
    """A suite on a node. The first job that needs its tests fetches them, and pickles them for the workers."""

    def __init__(self, packed: PackedSuite) -> None:
        self._data, self.size = packed
        self._dumped: tuple[bytes, dict[str, Blob]] | None = None
        self._lock = threading.Lock()

    def complete(self, job: bytes) -> tuple[bytes, dict[str, Blob]]:
        """Return what `dump_job` would for the pickled job with these tests."""
        with self._lock:
            if self._dumped is None:
                data = self._data if isinstance(self._data, bytes) else ray.get(self._data)
                self._dumped, self._data = dump_job(pickle.loads(data)), None
        tests, withheld = self._dumped
        return pickle.dumps(_Pickled(job, {"tests": _Pickled(tests)})), withheld


class _Pickled:
    """It unpickles as the value that `data` holds, with `fields` replaced."""

    def __init__(self, data: bytes, fields: dict[str, object] | None = None) -> None:
        self._data, self._fields = data, fields

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self._data,), self._fields


_Suite = TypeVar("_Suite", PackedSuite, ReceivedSuite)


class SuiteCache(LRUCache[str, _Suite], Generic[_Suite]):
    """Suites by their digests. A suite that is larger than the whole cache evicts all others and stays."""

    def __init__(self) -> None:
        text = os.environ.get("HARDCASE_SUITES_MB") or "1024"
        if not text.isdecimal():
            raise InputError(f"HARDCASE_SUITES_MB is {text!r}: set it to a whole number of megabytes")
        capacity = max(1, int(text) * MEGABYTE)
        super().__init__(capacity, lambda suite: min(suite.size, capacity))
