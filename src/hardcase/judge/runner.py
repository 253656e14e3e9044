"""Builds programs and runs them inside one worker, for any kind of problem."""

import platform
import re
import signal
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from hardcase.blob import digest_of
from hardcase.errors import ToolchainError
from hardcase.judge import testlib
from hardcase.judge.cache import Cache
from hardcase.judge.core_speed import CoreSpeed
from hardcase.judge.jobs import ProgramAsleep
from hardcase.judge.languages.language import Build, Builder, CompileError, CompileLimitError, Toolchain, unpack
from hardcase.judge.languages.python import reads_as_python3
from hardcase.judge.languages.table import LANGUAGES, find_toolchain
from hardcase.judge.options import JudgeOptions
from hardcase.judge.time_limit import run_within
from hardcase.problem import Limits, Program, Verdict
from hardcase.sandbox.box import Bounds, Ending, ProcessResult
from hardcase.sandbox.host import Host
from hardcase.sandbox.memory import CachedFile, DescriptorCache, sealed

_CACHE_VERSION = 3
"""This is part of every build's cache key. Raise it when a change makes the cached builds wrong."""
_KEPT_PROGRAMS = 32
_REFUSED_MEMORY = re.compile(r"std::bad_alloc|MemoryError\b|java\.lang\.OutOfMemoryError: Java heap")
_VERDICT_OF_ENDING = {
    Ending.TIME: (Verdict.TLE, ""),
    Ending.IDLE: (Verdict.TLE, "it waited past the time limit"),
    Ending.MEMORY: (Verdict.MLE, ""),
    Ending.OUTPUT: (Verdict.OLE, ""),
    Ending.FILES: (Verdict.OLE, "it wrote too many or too large files"),
    Ending.THREADS: (Verdict.RE, "it started too many threads"),
}


def build_key(program: Program, toolchain: Toolchain) -> str:
    """Return the build's cache key. Two machines get the same key only if they can run each other's build."""
    library = testlib.text_for(program) or ""
    return digest_of(
        _CACHE_VERSION, platform.machine(), toolchain.version, program.digest, program.old_dialect, library
    )


class LoadedProgram:
    """A built program with its limits."""

    def __init__(self, build: Build, image: int | None, builder: Builder, limits: Limits, runner: "Runner") -> None:
        """`image` is a sealed descriptor for `build.image`."""
        language = builder.language
        self.box, self._command = language.start(build, builder, limits)
        self._files, self._image, self._runner = build.files, image, runner
        seconds = limits.seconds * builder.multiplier
        self.bounds = Bounds(seconds, limits.memory_bytes + language.extra_memory_bytes, limits.output_bytes)

    def run(
        self,
        stdin: int,
        args: Sequence[str] = (),
        passed: Sequence[int] = (),
        meanwhile: Callable[[], object] | None = None,
        files: Mapping[str, bytes] | None = None,
    ) -> ProcessResult:
        """Run the program as `Box.run` does. A run near its time limit may be repeated, and the last one counts."""
        attempt = partial(self.prepare(stdin, args, passed), meanwhile=meanwhile, files=files)
        sleep = self._runner.sleep_seconds
        result = run_within(self.bounds._replace(sleep_seconds=sleep), self._runner.speed, attempt)
        if sleep and result.ending is Ending.IDLE:
            raise ProgramAsleep
        return result

    def run_series(
        self, inputs: Sequence[int], seconds: float, meanwhile: Callable[[], object]
    ) -> list[tuple[ProcessResult, bytes]]:
        """Run an executable as `Box.run_series` does. A run that computes or sleeps for over `seconds` is left out."""
        assert self._image is not None
        self.box.stage(self._files)
        bounds = self.bounds._replace(seconds=min(seconds, self.bounds.seconds), sleep_seconds=seconds)
        runs = self.box.run_series(self._command, inputs, bounds, self._image, meanwhile)
        last = runs[-1][0]
        return runs[:-1] if last.ending in (Ending.TIME, Ending.IDLE) or last.seconds > bounds.seconds else runs

    def prepare(self, stdin: int, args: Sequence[str] = (), passed: Sequence[int] = ()) -> Callable[..., ProcessResult]:
        """Return `Box.run` with all but its bounds filled in. Each call of it runs the program exactly once."""
        self.box.stage(self._files)
        return partial(self.box.run, [*self._command, *args], stdin, image=self._image, passed=passed)

    def failure(self, result: ProcessResult) -> tuple[Verdict, str]:
        """Return the verdict and the message for the last run, which must have failed."""
        if result.ending:
            return _VERDICT_OF_ENDING[result.ending]
        stderr = self.box.stderr(1000).strip()
        how = f"exit status {result.status}"
        if result.status < 0:
            how = f"killed by signal {-result.status} ({signal.strsignal(-result.status)})"
        # An allocation too large for the machine is refused before any of it is resident.
        return Verdict.MLE if _REFUSED_MEMORY.search(stderr) else Verdict.RE, f"{how}: {stderr}" if stderr else how


class Runner:
    """Loads programs, and keeps the toolchains, sandboxes and recent builds of one worker."""

    def __init__(self, folder: Path, options: JudgeOptions) -> None:
        self._options, self._cache = options, Cache()
        self._host = Host(folder, self._cache.tools, uncontained=options.uncontained)
        self.speed = CoreSpeed(self._cache)
        self.checking_seconds = 0.0
        self.sleep_seconds = 0.0
        """It is set during an `UnlessAsleep` job."""
        self._builders: dict[str, Builder] = {}
        self._toolchain_errors: dict[str, str] = {}
        self._recent: DescriptorCache[tuple[str, Build]] = DescriptorCache(_KEPT_PROGRAMS)

    @property
    def overhead_seconds(self) -> float:
        """The CPU time spent so far on compiling and checking."""
        return self.checking_seconds + sum(builder.seconds for builder in self._builders.values())

    def load(self, program: Program, limits: Limits) -> LoadedProgram:
        """Build the program unless it is cached. Raises `CompileError`."""
        self._cache.check()
        key = program.digest, program.old_dialect
        if (entry := self._recent.get(key)) is None:
            language, build = self._build_in_its_dialect(program)
            image = sealed(build.image) if build.image else None
            entry = self._recent.add(key, CachedFile(image, (language, replace(build, image=b""))))
        image, (language, build), _ = entry
        return LoadedProgram(build, image, self.builder(language), limits, self)

    def close(self) -> None:
        for builder in self._builders.values():
            builder.close()

    def _build_in_its_dialect(self, program: Program) -> tuple[str, Build]:
        """Return the language that was used, and the build. Many programs labelled Python 2 are Python 3."""
        if program.language != "python2" or not program.old_dialect:
            return program.language, self._build(program)
        first, second = ("python3", "python2") if reads_as_python3(program.source) else ("python2", "python3")
        try:
            return first, self._build(replace(program, language=first))
        except CompileError as error:
            try:
                return second, self._build(replace(program, language=second))
            except CompileError:
                raise error from None

    def _build(self, program: Program) -> Build:
        builder = self.builder(program.language)
        language = builder.language
        if not language.cached:
            return language.build(program, builder)
        key = build_key(program, builder.toolchain)
        with self._cache.lock(key):
            if packed := self._cache.get(key):
                return unpack(packed)
            try:
                build = language.build(program, builder)
            except CompileError as error:
                if not isinstance(error, CompileLimitError):
                    self._cache.put(key, error.pack())
                raise
            self._cache.put(key, build.pack())
            return build

    def builder(self, language: str) -> Builder:
        if language in self._toolchain_errors:
            raise ToolchainError(self._toolchain_errors[language])
        if language not in self._builders:
            try:
                toolchain = find_toolchain(language, self._options.toolchains)
            except ToolchainError as error:
                if language in LANGUAGES:
                    self._toolchain_errors[language] = str(error)
                raise
            multiplier = self._options.multiplier(language)
            self._builders[language] = Builder(LANGUAGES[language], toolchain, self._host, self._cache, multiplier)
        return self._builders[language]
