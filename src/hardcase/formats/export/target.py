"""What a layout that can be written declares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from hardcase.blob import Blob
from hardcase.formats.statement import stated_comparison
from hardcase.judge.tasks import Executor
from hardcase.problem import CustomChecker, Problem

Note = Callable[[str], None]
"""Takes what was lost of a problem. Problems with the same note are counted together."""


class LeftOut(Exception):
    """The problem cannot be written in this layout. Holds the reason."""


@dataclass(frozen=True)
class RowTarget:
    schema: pa.Schema
    row: Callable[[Problem, Note], dict[str, object]]


@dataclass(frozen=True)
class Context:
    sources: Sequence[Path]
    executor: Callable[[], Executor]
    """Opened when it is first asked for."""
    note: Note


@dataclass(frozen=True)
class FolderTarget:
    write: Callable[[Problem, Path, Context], int]
    """Makes the problem's folder inside the export's, and returns the number of tests in it."""


def text_of(blob: Blob) -> str:
    try:
        return blob.read().decode()
    except UnicodeDecodeError:
        raise LeftOut("a test is not UTF-8, and this layout holds only text") from None


def note_lost_checker(problem: Problem, note: Note) -> None:
    """For layouts without checkers, whose readers compare by token."""
    checker = problem.checker
    if isinstance(checker, CustomChecker):
        note("this layout cannot hold the checker, so right answers may be rejected")
    elif (
        checker.kind == "lines" or checker.flags or checker.tolerance != stated_comparison(problem.statement).tolerance
    ):
        note("this layout cannot hold the checker's tolerance or spacing rules, so verdicts may differ")
