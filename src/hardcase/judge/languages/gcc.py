"""What C and C++ share: the compiler's home, the fastest way to link, and the habits of Windows judges."""

import platform
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from hardcase.blob import digest_of
from hardcase.errors import ToolchainError
from hardcase.judge.languages.language import COMPILE_BOUNDS, Built, CompileError, Toolchain, Workshop
from hardcase.problem import Limits
from hardcase.sandbox.box import STAGE, Box, Kind

BOUNDS = COMPILE_BOUNDS._replace(address_space_bytes=COMPILE_BOUNDS.memory_bytes)
# Plain char is unsigned on Arm and multiply-adds are fused there, but contests ran on x86.
FLAGS = ("-DONLINE_JUDGE", "-fsigned-char", "-ffp-contract=off", "-pipe", "-pthread")

_STATIC = ("-static", "-s", "-Wl,--gc-sections")
_LINKING = [(*_STATIC, "-fuse-ld=gold")] * (platform.machine() == "x86_64") + [_STATIC, ("-s",)]

_INCLUDE = re.compile(r'^([ \t]*#[ \t]*include[ \t]*[<"])([^>"\n]*)([>"])', re.MULTILINE)
_WINDOWS_ONLY = ("stdafx.h", "pch.h", "conio.h", "tchar.h")


def probe(command: Path) -> Toolchain | None:
    real = command.resolve()
    if real.name in ("ccache", "sccache"):
        return None
    done = subprocess.run([command, "--version"], capture_output=True, text=True, errors="replace")
    if done.returncode:
        return None
    # The name stays, since clang++ and clang are one file.
    command = command.parent.resolve() / command.name
    prefix = real.parent.parent
    folders = (prefix / name for name in ("lib", "lib64", "libexec", "include"))
    return Toolchain(
        command, done.stdout.partition("\n")[0], (command, real.parent, *folders, *prefix.glob("*-linux-*"))
    )


def from_windows(source: str) -> str:
    """Codeforces compiled on Windows. Line numbers stay as they are."""

    def include(match: re.Match[str]) -> str:
        name = match[2].replace("\\\\", "/").replace("\\", "/").strip()
        if match[3] == ">":
            name = name.lower()
        return "" if name.lower() in _WINDOWS_ONLY else f"{match[1]}{name}{match[3]}"

    source = re.sub(r"(%[-+ #\d.*]{0,12})I64([diuxXo])", r"\1ll\2", _INCLUDE.sub(include, source))
    if not re.search(r"\b(define\s+__int64\b|long\s+(int\s+)?__int64\b)", source):
        source = re.sub(r"\b__int64\b", "long long", source)
    return source


def link(workshop: Workshop, flags: Sequence[str], inputs: Sequence[str]) -> Built:
    """Compiles what is staged."""
    box = workshop.tool_box()
    command = [str(workshop.toolchain.command), *flags, "-I", STAGE, *inputs, *linking(workshop), "-o", "program"]
    workshop.compile(box, command, bounds=BOUNDS)
    return Built((box.scratch / "program").read_bytes())


def linking(workshop: Workshop) -> list[str]:
    """The first way to link that works here. A toolchain that has none must not turn programs into `CE`."""
    command = workshop.toolchain.command
    language = "c++" if "++" in command.name else "c"

    def choose(folder: Path) -> None:
        for flags in _LINKING:
            try:
                attempt = [str(command), "-x", language, "-", *flags, "-pthread", "-lm"]
                workshop.compile(workshop.tool_box(), attempt, stdin=b"#include <stdio.h>\nint main() {}")
            except CompileError as error:
                message = str(error)
            else:
                (folder / "flags").write_text(" ".join(flags))
                return
        raise ToolchainError(f"{command} cannot build an empty program in the sandbox: {message}")

    folder = workshop.cache.tool(digest_of(str(command), workshop.toolchain.version, str(_LINKING)), choose)
    return [*(folder / "flags").read_text().split(), "-lm"]


def start(built: Built, workshop: Workshop, limits: Limits) -> tuple[Box, list[str]]:
    return workshop.box("binaries", lambda: workshop.host.box(Kind.BINARY, workshop.toolchain.paths, {})), ["program"]
