"""C++11 to C++20. A program is compiled under the first standard that accepts it."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from hardcase.blob import digest_of
from hardcase.errors import ToolchainError
from hardcase.judge import testlib
from hardcase.judge.languages import gcc
from hardcase.judge.languages.language import Built, CompileError, CompileLimitError, Language, Workshop, files_of
from hardcase.problem import MEGABYTE, Program
from hardcase.sandbox.box import STAGE

_BITS = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]bits/stdc\+\+\.h', re.MULTILINE)
_TWENTY = re.compile(r"\b(ranges|views|numbers)::|<=>|\b(concept|consteval|bit_width|countl_zero)\b|\.contains\(")
_CHANGES_LIBRARY = re.compile(r"#\s*(undef|define\s+(_GLIBCXX|NDEBUG|__STDC|_\w+_SOURCE))")
_HEADER_BOUNDS = gcc.BOUNDS._replace(seconds=120.0, output_bytes=1024 * MEGABYTE)


def _build(program: Program, workshop: Workshop) -> Built:
    files = files_of(program, "program.cpp", gcc.from_windows)
    source = files["program.cpp"].decode()
    sources = [f"{STAGE}/{name}" for name in files if name.endswith((".cpp", ".cc", ".cxx", ".c++", ".C"))]
    library = testlib.text_for(program, workshop.options.testlib)
    flags = [*gcc.FLAGS, "-O2"]
    if library is not None:
        files["testlib.h"] = testlib.mended(library).encode()
        # Nearly all of testlib goes unused, and this drops it before it is optimised.
        flags = [*gcc.FLAGS, "-O1", *["-fwhole-program"] * (len(sources) == 1)]
    workshop.tool_box().stage(files)

    prelude = _prelude(source, library) if len(sources) == 1 else ""
    errors = []
    for standard in (20, 17, 14) if _TWENTY.search(source) else (17, 20, 14):
        chosen = [*flags, f"-std=gnu++{standard}"]
        try:
            return gcc.link(
                workshop, [*chosen, "-w", "-fmax-errors=5", *_precompiled(workshop, chosen, prelude)], sources
            )
        except CompileLimitError:
            raise
        except CompileError as error:
            errors.append(error)
    raise errors[0]


def _prelude(source: str, library: str | None) -> str:
    """The large headers that the program includes, where reading them first cannot change their meaning."""
    bits = _BITS.search(source)
    prelude = "#include <bits/stdc++.h>\n" if bits else ""
    if bits and _CHANGES_LIBRARY.search(source, 0, bits.start()):
        return ""
    include = testlib.INCLUDE.search(source)
    if library is not None and include and not re.search(r"#\s*(define|undef)", source[: include.start()]):
        prelude += testlib.mended(library)
    return prelude


def _precompiled(workshop: Workshop, flags: Sequence[str], prelude: str) -> list[str]:
    """The flags that read the prelude from a precompiled header."""
    if not prelude:
        return []
    box, toolchain = workshop.tool_box(), workshop.toolchain

    def make(folder: Path) -> None:
        (folder / "prelude.h").write_text(prelude)
        command = [str(toolchain.command), *flags, "-w", "-x", "c++-header", str(folder / "prelude.h"), "-o", "header"]
        try:
            workshop.compile(box, command, bounds=_HEADER_BOUNDS)
        except CompileLimitError as error:
            raise ToolchainError(f"{toolchain.command} cannot precompile a header: {error}") from error
        shutil.move(box.scratch / "header", folder / "prelude.h.gch")

    folder = workshop.cache.tool(digest_of(str(toolchain.command), toolchain.version, *flags, prelude), make)
    return ["-include", str(folder / "prelude.h")]


CPP = Language(
    name="cpp",
    commands=("g++", "c++"),
    install="apt install g++",
    self_test="#include <iostream>\nint main() { int a, b; std::cin >> a >> b; std::cout << a + b; }",
    probe=gcc.probe,
    build=_build,
    start=gcc.start,
    cached=True,
)
