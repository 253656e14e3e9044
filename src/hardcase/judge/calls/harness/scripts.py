"""Runs a program that reads standard input on many inputs in one process, in the scope of `restricted.py`.

`input` and `print` are the real ones, on new streams in memory for each test. So a test can leave nothing in them.
"""

from __future__ import annotations

import builtins
import io
import sys
from types import CodeType
from typing import Any

from . import restricted
from .restricted import StandIn, abandon

_MORE_BUILTINS = ("input", "exit", "quit", "EOFError", "SystemExit")
_RECURSION_LIMIT = sys.getrecursionlimit()


class _Members(StandIn):
    """Offers only the members that are given."""

    def __init__(self, **members: Any) -> None:
        vars(self).update(members)


class _Reader(_Members):
    def __init__(self, stream: Any, **given: Any) -> None:
        super().__init__(read=stream.read, readlines=stream.readlines, **given)
        self.readline = stream.readline

    def __iter__(self) -> _Reader:  # type: ignore[override]
        return self

    def __next__(self) -> Any:
        if not (line := self.readline()):
            raise StopIteration
        return line


def _text_stream(data: Any, errors: str = "surrogateescape") -> io.TextIOWrapper:
    """These are the settings of the real streams in the interpreter's UTF-8 mode."""
    return io.TextIOWrapper(data, "utf-8", errors, "\n")


def _import(name: str, namespace: Any = None, _: Any = None, wanted: Any = (), level: int = 0) -> Any:
    if name != "sys":
        return abandon() if name == "builtins" else restricted.import_module(name, namespace, _, wanted, level)
    if level or wanted == ("*",):
        abandon()
    stdin, stdout, system = _streams
    if system is None:
        system = _streams[2] = _Members(
            stdin=_Reader(stdin, buffer=_Reader(stdin.buffer)),
            stdout=_Members(write=stdout.write, writelines=stdout.writelines, flush=stdout.flush),
            exit=sys.exit,
            maxsize=sys.maxsize,
            setrecursionlimit=sys.setrecursionlimit,
        )
    return system


_streams: list[Any] = []
"""The current test's stdin and stdout, and its `sys` once it has imported that."""
_NAMES = restricted.Names(
    {name: value for name, value in restricted.NAMES.items() if name in vars(builtins) or not name.isidentifier()},
    **{name: getattr(builtins, name) for name in _MORE_BUILTINS},
    __import__=_import,
)


def run_script(code: CodeType, given: bytes) -> bytes:
    """Return what the program prints. Raise if it does not end with status 0."""
    printed = io.BytesIO()
    sys.stdin = stdin = _text_stream(io.BufferedReader(io.BytesIO(given)))
    sys.stdout = stdout = _text_stream(printed)
    _streams[:] = [stdin, stdout, None]
    sys.setrecursionlimit(_RECURSION_LIMIT)
    try:
        exec(code, {"__name__": "__main__", "__doc__": None, "__builtins__": _NAMES})
    except SystemExit as request:
        if not (request.code is None or (type(request.code) is int and request.code == 0)):
            raise
    stdout.flush()
    return printed.getvalue()
