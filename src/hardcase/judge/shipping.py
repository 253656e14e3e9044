"""Moves a compiled program from one machine's build cache to another's."""

from dataclasses import dataclass
from functools import cache

from hardcase.judge.cache import Cache
from hardcase.judge.languages.table import LANGUAGES, find_toolchain
from hardcase.judge.options import JudgeOptions
from hardcase.judge.runner import build_key
from hardcase.problem import Program

_toolchain, _cache = cache(find_toolchain), cache(Cache)


@dataclass(frozen=True)
class PackedBuild:
    key: str
    """It covers the program, the compiler's version and the architecture."""
    data: bytes


def key_here(program: Program, options: JudgeOptions) -> str | None:
    """None for a language that is not compiled ahead. Raises `ToolchainError`."""
    toolchain = _toolchain(program.language, options)
    return build_key(program, toolchain) if LANGUAGES[program.language].cached else None


def pack_build(program: Program, options: JudgeOptions) -> PackedBuild | None:
    """What this machine's cache holds for the program: a build or a compile error."""
    key = key_here(program, options)
    data = key and _cache().get(key)
    return PackedBuild(key, data) if key and data else None


def unpack_build(build: PackedBuild) -> None:
    """A machine with another compiler looks under another key, and so compiles for itself."""
    _cache().put(build.key, build.data)
