"""C++11 to C++20. A program is compiled under the first standard that accepts it."""

import re
import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from hardcase.blob import digest_of
from hardcase.errors import ToolchainError
from hardcase.judge import testlib
from hardcase.judge.languages import c_source, gcc
from hardcase.judge.languages.declarations import declarations
from hardcase.judge.languages.language import (
    Build,
    Builder,
    CompileError,
    CompileLimitError,
    Language,
    files_of,
)
from hardcase.problem import MEGABYTE, Program
from hardcase.sandbox.box import STAGE

_MAIN = "program.cpp"
_BITS = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]bits/stdc\+\+\.h', re.MULTILINE)
_LOOKS_LIKE_CPP20 = re.compile(r"\b(ranges|views|numbers)::|<=>|\b(concept|consteval|bit_width|countl_zero)\b")
_CHANGES_LIBRARY = re.compile(r"#\s*(undef|define\s+(_GLIBCXX|NDEBUG|__STDC|_\w+_SOURCE))")
_SKIP_SLOW_HEADERS = "".join(f"#define _GLIBCXX_{name} 1\n" for name in ("REGEX", "FILESYSTEM", "FUTURE"))
"""The include guards of three headers that take a third of every compilation, even when they are precompiled."""
_NAMES_OF_SLOW_HEADERS = re.compile(
    rb"regex|filesystem|future|\b(w?[cs]match|\w*sub_match|match_results|promise|async|launch|packaged_task)\b"
)
_MAY_OMIT_RETURN = ("-fsanitize=unreachable", "-fsanitize-undefined-trap-on-error")
"""`int solve() {}` was harmless before GCC 8, and crashes since. With these, GCC 8 to 12 let such a function return."""
_TOOL_BOUNDS = gcc.BOUNDS._replace(seconds=300.0, output_bytes=1024 * MEGABYTE)
_declarations = cache(declarations)


def _build(program: Program, builder: Builder) -> Build:
    files = files_of(program, _MAIN, _with_gets if program.old_dialect else c_source.with_portable_includes)
    own_files = dict(files)
    source = files[_MAIN].decode()
    inputs = [f"{STAGE}/{name}" for name in files if name.endswith((".cpp", ".cc", ".cxx", ".c++", ".C"))]
    one_file = len(inputs) == 1
    prelude = "#include <bits/stdc++.h>\n" if one_file and _can_come_first(_BITS, source, _CHANGES_LIBRARY) else ""
    flags = ["-O2", *_MAY_OMIT_RETURN]
    can_skip = bool(prelude) and not any(map(_NAMES_OF_SLOW_HEADERS.search, files.values()))
    if library := testlib.text_for(program):
        files["testlib.h"] = testlib.mended(library).encode()
        # Nearly all of testlib goes unused, and this drops it before it is optimised.
        flags = ["-O1", "-fwhole-program"] if one_file else ["-O1"]
        if one_file and _can_come_first(testlib.INCLUDE, source, re.compile(r"#\s*(define|undef)")):
            text = testlib.mended(library)
            if testlib.is_pinned(library):
                # First, so that testlib's globals are made before the program's.
                inputs.insert(0, str(_precompiled(builder, ["-O2", "-std=gnu++17", "-ffunction-sections", "-c"], text)))
                flags, text = ["-O1"], _declarations(text)
            prelude += text
    builder.tool_box().stage(files)

    errors = []
    for standard in (20, 17, 14) if _LOOKS_LIKE_CPP20.search(source) else (17, 20, 14):
        chosen = [*flags, f"-std=gnu++{standard}"]
        if prelude:
            text = _SKIP_SLOW_HEADERS * (can_skip and standard == 17) + prelude
            chosen += ["-include", str(_precompiled(builder, chosen, text).with_suffix(""))]
        try:
            return gcc.link(builder, [*gcc.FLAGS, *chosen, "-w", "-fmax-errors=5"], own_files, inputs)
        except CompileLimitError:
            raise
        except CompileError as error:
            errors.append(error)
            if "collect2: error" in str(error):  # it compiled, and no other standard would link it
                break
    raise errors[0]


def _with_gets(source: str) -> str:
    source = c_source.with_portable_includes(source)
    code = c_source.code_of(source)
    if re.search(r"(?<![\w.>:])gets\s*\(", code) and not re.search(
        r"\b(void|int|long|ll|bool|string|char)[\s*&]+gets\b", code
    ):
        # C++14 took it out of the headers, but the C library still has it.
        return f'extern "C" char *gets(char *);\n#line 1\n{source}'
    return source


def _can_come_first(include: re.Pattern[str], source: str, changes_it: re.Pattern[str]) -> bool:
    """Return whether a precompiled header is safe: the source includes it, and nothing earlier changes it."""
    found = include.search(source)
    return found is not None and not changes_it.search(source, 0, found.start())


def _precompiled(builder: Builder, flags: Sequence[str], text: str) -> Path:
    """Compile the text once, to an object file (with `-c`) or else a precompiled header, and return its path."""
    box, toolchain = builder.tool_box(), builder.toolchain
    command = [str(toolchain.command), *gcc.FLAGS, "-w", *flags, "-x", "c++" if "-c" in flags else "c++-header"]
    source, product = ("library.cpp", "library.o") if "-c" in flags else ("prelude.h", "prelude.h.gch")

    def make(folder: Path) -> None:
        (folder / source).write_text(text, encoding="utf-8")
        try:
            builder.compile(box, [*command, str(folder / source), "-o", product], bounds=_TOOL_BOUNDS)
        except CompileLimitError as error:
            raise ToolchainError(f"{toolchain.command} cannot precompile a header: {error}") from error
        shutil.move(box.scratch / product, folder / product)

    return (
        builder.cache.tool(digest_of(str(toolchain.command), toolchain.version, *gcc.FLAGS, *flags, text), make)
        / product
    )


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
