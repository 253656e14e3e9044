"""Each row yields, for every round, our figure and the baseline's, measured one right after the other."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import ROOT, work_folder
from benchmarks.judge import bare, programs
from benchmarks.judge.bare import timed
from benchmarks.judge.programs import sums
from hardcase.blob import Blob
from hardcase.judge.cache import Cache
from hardcase.judge.jobs import JudgeJob, RunJob
from hardcase.judge.languages.language import unpack
from hardcase.judge.languages.table import find_toolchain
from hardcase.judge.local import LocalExecutor
from hardcase.judge.runner import build_key
from hardcase.problem import Limits, Program, Task, Test, Verdict

Rounds = Iterator[tuple[float, float]]
_TINY_CPP = Program(programs.TINY_CPP, "cpp")


def judge(executor: LocalExecutor, program: Program, *suites: tuple[Test, ...]) -> None:
    for future in [executor.submit(JudgeJob(program, tests, Task(limits=Limits(10.0)))) for tests in suites]:
        assert future.result().verdict is Verdict.AC, future.result()


def binary_of(executor: LocalExecutor, program: Program) -> Path:
    """The very file that the judge runs."""
    executor.submit(RunJob(program, (), Limits())).result()
    path = work_folder("judge") / program.digest
    key = build_key(program, find_toolchain(program.language, executor.options.toolchains))
    path.write_bytes(unpack(Cache().get(key)).image)
    path.chmod(0o700)
    return path


def _one_more(executor: LocalExecutor, program: Program, command: list[str], count: int, bare_count: int) -> Rounds:
    while True:
        one, many = (timed(judge, executor, program, sums(size)) for size in (1, count + 1))
        yield 1000 * (many - one) / count, 1000 * timed(bare.spawn_many, command, bare_count) / bare_count


def tiny_cpp(executor: LocalExecutor) -> Rounds:
    return _one_more(executor, _TINY_CPP, [str(binary_of(executor, _TINY_CPP))], 200, 200)


def tiny_python(executor: LocalExecutor, source: str = programs.TINY_PYTHON, bare_count: int = 6) -> Rounds:
    path = work_folder("judge") / "tiny.py"
    path.write_text(source)
    return _one_more(executor, Program(source, "python3"), [sys.executable, str(path)], 40, bare_count)


def tiny_numpy(executor: LocalExecutor) -> Rounds:
    return tiny_python(executor, programs.TINY_NUMPY, 1)


def new_python(executor: LocalExecutor) -> Rounds:
    with bare.start_verl(ROOT / "build" / "verl") as verl:
        while True:
            source, tests = programs.new_python(), sums(40)
            ours = timed(judge, executor, Program(source, "python3"), tests)
            texts = {"inputs": [test.input.text() for test in tests], "outputs": [test.answer.text() for test in tests]}
            print(json.dumps([source, texts]), file=verl.stdin, flush=True)
            yield 1000 * ours, 1000 * float(verl.stdout.readline())


def new_cpp(executor: LocalExecutor) -> Rounds:
    while True:
        source, tests = programs.new_cpp(), sums(40)
        ours = timed(judge, executor, Program(source, "cpp"), tests)
        pairs = [(test.input.read(), test.answer.read()) for test in tests]
        yield 1000 * ours, 1000 * timed(bare.compile_then_bubblewrap, source, pairs, work_folder("judge"))


def large_test(executor: LocalExecutor, *, new: bool = False) -> Rounds:
    """The program only copies, so nothing hides the judge. The baseline's files are in memory too."""
    program, data = Program(programs.COPY_CPP, "cpp"), b"".join(b"%09d\n" % n for n in range(1_000_000))
    binary, tests = binary_of(executor, program), (Test("large", Blob(data), Blob(data)),)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        given, answer = Path(folder, "test.in"), Path(folder, "test.ans")
        while True:
            if new:
                data = data[10:] + data[:10]
                tests = (Test("large", Blob.at(given, len(data)), Blob.at(answer, len(data))),)
            given.write_bytes(data)
            answer.write_bytes(data)
            yield 1000 * timed(judge, executor, program, tests), 1000 * timed(bare.run_then_cmp, binary, given, answer)


def new_large_test(executor: LocalExecutor) -> Rounds:
    return large_test(executor, new=True)


def tiny_cpp_on_one_core(executor: LocalExecutor) -> Rounds:
    """The worker and the bare processes inherit the core, so neither side wakes an idle one."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        with LocalExecutor(jobs=1) as confined:
            yield from tiny_cpp(confined)
    finally:
        os.sched_setaffinity(0, cores)


def two_jobs(executor: LocalExecutor) -> Rounds:
    command = [str(binary_of(executor, _TINY_CPP))]
    with LocalExecutor(jobs=2) as pair:
        while True:
            one, two = (timed(judge, pool, _TINY_CPP, *[sums(50) for _ in range(12)]) for pool in (executor, pair))
            yield one / two, timed(bare.in_parallel, command, 600, 1) / timed(bare.in_parallel, command, 600, 2)


def caller_cpu(executor: LocalExecutor) -> Rounds:
    while True:
        suites, started = [sums(40) for _ in range(10)], time.process_time()
        whole = timed(judge, executor, _TINY_CPP, *suites)
        yield 1000 * (time.process_time() - started) / 400, 1000 * whole / 400


class Row(NamedTuple):
    measure: Callable[[LocalExecutor], Rounds]
    work: str
    baseline: str
    target: float
    """For our figure over the baseline's."""
    rounds: int = 15
    unit: str = "ms"
    at_least: bool = False


ROWS = (
    Row(tiny_cpp, "One more tiny C++ test", "bare posix_spawn of the same static binary", 1.05),
    Row(tiny_python, "One more tiny Python test", "bare posix_spawn of Python", 0.25),
    Row(tiny_numpy, "The same with import numpy", "bare posix_spawn of Python", 0.06),
    Row(new_python, "A new correct Python program on 40 tests", "verl 0.9.1's stock code reward", 1.0),
    Row(
        new_cpp, "A new C++ program with bits/stdc++.h on 40 tests", "g++ -O2, then bubblewrap for each test", 1 / 3, 5
    ),
    Row(large_test, "One test with 10 MB in and out, from a suite judged before", "a bare run and cmp", 1.2),
    Row(new_large_test, "The same from files, for the first time", "a bare run and cmp", 1.2),
    Row(tiny_cpp_on_one_core, "One more tiny C++ test, on a single core", "the bare spawn on that core", 1.25),
    Row(two_jobs, "Speed-up from two jobs", "that of bare processes", 0.9, 31, "times", at_least=True),
    Row(caller_cpu, "CPU in the calling process for each tiny C++ test", "the test's whole cost", 0.1, 7),
)
