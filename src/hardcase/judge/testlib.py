"""Where `testlib.h` comes from, and which protocol it makes a checker speak."""

import importlib.util
import os
import re
from functools import cache
from pathlib import Path

from hardcase.blob import digest_of
from hardcase.errors import ToolchainError
from hardcase.problem import Program

INCLUDE = re.compile(r'^\ufeff?[ \t]*#[ \t]*include[ \t]*[<"]testlib\.h[>"]', re.MULTILINE)


def header() -> Path:
    """The one that the user names, or else the copy in the p2d package."""
    chosen: str | Path | None = os.environ.get("HARDCASE_TESTLIB")
    if not chosen:
        package = importlib.util.find_spec("p2d")
        if package is None or package.origin is None:
            raise ToolchainError("testlib.h is missing: install the p2d package, or set HARDCASE_TESTLIB to a copy")
        chosen = Path(package.origin).parent / "testlib" / "testlib.h"
    if not Path(chosen).is_file():
        raise ToolchainError(f"{chosen} is not a file: set HARDCASE_TESTLIB to the path of testlib.h")
    return Path(chosen)


def text_for(program: Program) -> str | None:
    """The header that the program is compiled with, or None if it includes none."""
    texts = (program.source, *(text for _, text in program.files))
    if program.language != "cpp" or not any(map(INCLUDE.search, texts)):
        return None
    return dict(program.files).get("testlib.h") or _read()


@cache
def _read() -> str:
    return header().read_text(encoding="utf-8", errors="replace")


def is_pinned(text: str) -> bool:
    """Whether this is the copy in the version of p2d that the project requires."""
    return digest_of(text) == "1750ab20fcdd15675ef1ca5ad2c43983"


def mended(text: str) -> str:
    """Old copies mark functions that read memory as `const`, which lets the optimiser merge calls that differ."""
    return text.removeprefix("\ufeff").replace("__attribute__((const))", "")


def speaks_icpc(text: str) -> bool:
    """Copies that are patched for DOMjudge, such as p2d's, read the output on stdin and exit with 42 or 43.

    Only the status tells them apart: every copy reads stdin for an interactor.
    """
    return re.search(r"define\s+OK_EXIT_CODE\s+42\b", text) is not None
