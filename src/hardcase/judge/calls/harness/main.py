"""What a fork of the warm interpreter does for a function problem.

    worker                    holds the answers, and compares
     |- the program's box     `compile`; `load`; `call` for one test; `batch` for many; `serve` for test code
     `- the tests' box        `test` for test code, joined to `serve` by a socket; `check` for a custom checker

`scripts` is `batch` for a program that reads standard input.

The request is on stdin. The report is lines of `kind seconds JSON` on what was stdout, and whatever the program prints
goes to /dev/null. In `call` and `serve` a program can write any report, which gains it no more than returning that
value would: the worker takes one value from it, and takes time and memory from the spawner.
"""

from __future__ import annotations

import ast
import gc
import marshal
import os
import random
import re
import signal
import sys
import time
from collections.abc import Callable
from typing import Any, NoReturn

from . import restricted
from .calling import ERROR, NOT_PLAIN, VALUE, call, describe
from .proxy import OPERATIONS, Link
from .scope import PROGRAM_FILE, USUAL_NAMES, find_function, load_program
from .screening import guarded
from .scripts import run_script
from .values import NotPlainError, to_text

_SOCKET = 3

sys.path.remove(os.path.dirname(os.path.dirname(__file__)))  # or programs could import the modules beside this package


class _Report:
    def __init__(self) -> None:
        self._file = os.dup(1)
        null = os.open(os.devnull, os.O_WRONLY)
        os.dup2(null, 1)
        os.dup2(null, 2)

    def write(self, kind: str, text: str, seconds: float = 0.0) -> None:
        line = memoryview(f"{kind} {seconds:.6f} {text}\n".encode())
        while line:
            line = line[os.write(self._file, line) :]

    def say(self, kind: str, message: str) -> None:
        self.write(kind, to_text(message))

    def finish(self, kind: str, message: str) -> NoReturn:
        self.say(kind, message)
        os._exit(0)


def main() -> NoReturn:
    request = marshal.loads(sys.stdin.buffer.read())
    mode = request["mode"]
    if mode == "compile":
        _compile(request["source"])
    report = _Report()
    if mode == "scripts":
        _scripts(request, report)
    if mode in ("test", "check"):
        from .testing import run_checker, run_test_code  # only the tests' box has loaded it

        if mode == "test":
            run_test_code(request, _SOCKET, report.say, report.finish)
        run_checker(request, report.finish)
    codes = [marshal.loads(code) for code in request["codes"]]
    {"load": _load, "call": _call, "batch": _batch, "serve": _serve}[mode](request, codes, report)
    os._exit(0)


def _compile(source: bytes) -> NoReturn:
    """Print the code, and the code for a shared process. No program has run, so the worker can trust both."""
    try:
        text = source.decode()
        plain = compile(text, PROGRAM_FILE, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, MemoryError, RecursionError) as error:
        sys.excepthook(type(error), error.with_traceback(None), None)
        raise SystemExit(1) from None
    try:
        shared = guarded(ast.parse(text), plain)
    except (SyntaxError, MemoryError, RecursionError):
        shared = None
    sys.stdout.buffer.write(marshal.dumps((marshal.dumps(plain), shared and marshal.dumps(shared))))
    sys.stdout.flush()
    os._exit(0)


def _load(request: dict[str, Any], codes: list[Any], report: _Report) -> None:
    try:
        load_program(codes, USUAL_NAMES)
    except BaseException as error:
        report.finish(ERROR, describe(error))


def _call(request: dict[str, Any], codes: list[Any], report: _Report) -> None:
    try:
        text = call(load_program(codes, USUAL_NAMES), request["interface"], request["inputs"][0])
    except NotPlainError as error:
        report.finish(NOT_PLAIN, str(error))
    except BaseException as error:
        report.finish(ERROR, describe(error))
    report.write(VALUE, text)


def _batch(request: dict[str, Any], codes: list[Any], report: _Report) -> None:
    _each_input(request, report, lambda data: call(load_program(codes, restricted.NAMES), request["interface"], data))


def _scripts(request: dict[str, Any], report: _Report) -> NoReturn:
    """Report in hexadecimal what a program that reads standard input prints."""
    text = request["source"].decode()
    if code := guarded(ast.parse(text), compile(text, PROGRAM_FILE, "exec", dont_inherit=True)):
        # A script reaches `random` and `re` only by an import statement.
        _each_input(request, report, lambda data: run_script(code, data).hex(), reset="import" in text)
    os._exit(0)


def _each_input(request: dict[str, Any], report: _Report, run: Callable[[bytes], str], reset: bool = True) -> None:
    """Report the tests that return quickly, up to the first that does anything else."""
    gc.disable()  # a collection would run one test's finalizers during another
    signal.setitimer(signal.ITIMER_PROF, request["seconds"])
    first = before = time.thread_time()
    for data in request["inputs"]:
        if reset:
            random.seed(os.urandom(8))
            re.purge()
        try:
            text = run(data)
        except BaseException:
            restricted.abandon()
        now = time.thread_time()
        report.write(VALUE, text, now - before)
        before = now
        if now - first > request["seconds"] / 3:
            return


def _serve(request: dict[str, Any], codes: list[Any], report: _Report) -> None:
    def look_up(name: str) -> tuple[bool, Any]:
        try:
            if name in ("ListNode", "TreeNode") and name not in namespace:
                return True, USUAL_NAMES[name]
            return True, find_function(namespace, name)
        except Exception as error:
            return False, describe(error)

    try:
        namespace = load_program(codes, USUAL_NAMES)
        Link(_SOCKET, {**OPERATIONS, "name": look_up}, lambda _: os._exit(0)).serve()
    except BaseException as error:
        report.finish(ERROR, describe(error))
