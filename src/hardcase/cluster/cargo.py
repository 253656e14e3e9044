"""Test data on its way to a node that cannot see the driver's files."""

import io
import os
import pickle
from collections.abc import Sequence
from typing import Any

import ray

from hardcase.blob import Blob, digest_of
from hardcase.cluster.recent import Recent
from hardcase.errors import InputError
from hardcase.problem import MEGABYTE, Test

_BYTES_A_TEST = 500
"""What a test takes in memory beside its data."""
_INLINE_BYTES = 2**15
"""Less than this is cheaper to send with every request than a reference is, which Ray must count on each node."""


def by_value(value: object) -> bytes:
    """A pickle that holds the content of every blob."""
    buffer = io.BytesIO()
    pickler = pickle.Pickler(buffer, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = {Blob: lambda blob: (Blob, (blob.read(),))}
    pickler.dump(value)
    return buffer.getvalue()


def stow(data: bytes) -> Any:
    """The data itself, or a reference to it in the object store."""
    return data if len(data) < _INLINE_BYTES else ray.put(data)


def unstow(stowed: Any) -> bytes:
    data: bytes = stowed if isinstance(stowed, bytes) else ray.get(stowed)
    return data


def suite_digest(tests: Sequence[Test]) -> str:
    return digest_of("".join(f"{test.input.digest}{test.answer.digest}{test.name!r}" for test in tests))


def weight_of(tests: Sequence[Test]) -> int:
    return sum(test.input.size + test.answer.size + _BYTES_A_TEST for test in tests) + _BYTES_A_TEST


def suite_cache() -> Recent[Any]:
    text = os.environ.get("HARDCASE_SUITES_MB") or "1024"
    if not text.isdecimal():
        raise InputError(f"HARDCASE_SUITES_MB is {text!r}: set it to a whole number of megabytes")
    return Recent(int(text) * MEGABYTE)
