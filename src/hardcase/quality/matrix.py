"""The kill matrix records which tests kill which faults. A test kills a fault (a wrong program) that fails it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from typing import Literal

from hardcase.errors import ToolchainError
from hardcase.judge.jobs import Executor, JudgeJob, TestResult
from hardcase.problem import Problem, Program, Test, Verdict

FaultOrigin = Literal["labelled", "model", "user", "mutant"]

LARGE_BYTES = 100_000
_PYTHON_BYTES = 2000
"""A test of this size can cost a Python program as much as a large one costs a compiled program."""
_KILLS_IF_SLOW = 2
"""If the problem's programs are slow even on cheap tests, a fault is run only until this many kill it."""
_SPARE_KILLS = 3
"""How many kills are repeated to tell whether a fault is stable, and are looked for among a user's costly runs."""
_SHORTEST_SECONDS = 0.25
_MOST_MARGIN = 2.0
"""The maximum number of seconds that a fault gets on top of the time limit."""
_FAILED = (Verdict.WA, Verdict.RE, Verdict.TLE, Verdict.MLE, Verdict.OLE)


def size_of(test: Test) -> int:
    return test.input.size + test.answer.size


def is_large(test: Test) -> bool:
    return size_of(test) > LARGE_BYTES


def budget_divisor(seconds: Sequence[float]) -> int:
    """Return the factor by which to reduce a program's number of runs, given its times on small tests.

    Budgets count runs, not seconds, so that suites are reproducible. Three coarse bands limit slow programs.
    """
    mean = sum(seconds) / max(len(seconds), 1)
    return 1 if mean < 0.015 else 6 if mean < 0.12 else 36


@dataclass
class Fault:
    program: Program
    origin: FaultOrigin
    results: dict[str, TestResult] = field(default_factory=dict)
    """The fault's result on each test that it ran, keyed by the digest of the test's input."""
    is_slow: bool = False
    """It needed much of the time limit for a cheap test."""

    @property
    def killers(self) -> set[str]:
        return {key for key, result in self.results.items() if result.verdict in _FAILED}

    @property
    def worth_costly_tests(self) -> bool:
        """False for Python mutants: they cannot overflow, so those that pass the small tests are usually correct."""
        return self.origin != "mutant" or not self.program.is_python

    def is_cheap(self, test: Test) -> bool:
        return test.origin == "sample" or size_of(test) <= (_PYTHON_BYTES if self.program.is_python else LARGE_BYTES)

    @property
    def timed_out(self) -> bool:
        return any(result.verdict is Verdict.TLE for result in self.results.values())


class KillMatrix:
    """Labelled and given faults get twice the time limit (at most 2 s more), so time-outs hold on faster machines."""

    def __init__(self, executor: Executor, rerun: Executor, problem: Problem, divisor: int = 1) -> None:
        """`rerun` is used to detect flaky faults, so it must really run programs and not return cached results.

        `divisor` is the `budget_divisor` of the correct programs.
        """
        self._executor, self._rerun, self._problem, self._divisor = executor, rerun, problem, divisor
        limit = problem.limits.seconds
        self._short_seconds = max(limit / (8 if divisor == 1 else 2), min(limit / 2, _SHORTEST_SECONDS))
        self.tests: dict[str, Test] = {}
        self._faults: dict[str, Fault] = {}
        self._dropped: set[str] = set()
        self.undecided: list[tuple[Program, Test]] = []
        """The runs on which the judge or the checker failed, including runs made by `try_on`."""

    @property
    def faults(self) -> list[Fault]:
        return [fault for digest, fault in self._faults.items() if digest not in self._dropped]

    @property
    def survivors(self) -> list[Fault]:
        return [fault for fault in self.faults if not fault.killers]

    def copy(self) -> "KillMatrix":
        other = KillMatrix(self._executor, self._rerun, self._problem, self._divisor)
        other.tests, other._dropped = dict(self.tests), set(self._dropped)
        other.undecided = list(self.undecided)
        other._faults = {digest: replace(fault, results=dict(fault.results)) for digest, fault in self._faults.items()}
        return other

    def add(self, tests: Iterable[Test] = (), faults: Iterable[Fault] = ()) -> None:
        for test in tests:
            self.tests.setdefault(test.input.digest, test)
        for fault in faults:
            self._faults.setdefault(fault.program.digest, fault)
        # Run the samples and then the smallest tests first, because a fault is not run again after a time-out.
        ordered = sorted(self.tests.values(), key=lambda test: (test.origin != "sample", size_of(test)))
        cheap = [(fault, [test for test in ordered if fault.is_cheap(test)]) for fault in self.faults]
        # The user's programs get every cheap test and several kills, since live hardening may refuse a killer.
        self._fill([(fault, tests) for fault, tests in cheap if fault.origin == "user"], None, short=False)
        given = [fault for fault in self.faults if fault.origin == "user" and len(fault.killers) < _SPARE_KILLS]
        self._fill([(fault, ordered) for fault in given], _SPARE_KILLS, short=False)

        kills = None if self._divisor == 1 else _KILLS_IF_SLOW
        others = [(fault, tests) for fault, tests in cheap if fault.origin != "user"]
        quick = [(f, tests) for f, tests in others if not f.is_slow and (kills is None or len(f.killers) < kills)]
        self._fill(quick, kills, short=True)
        # The remaining runs account for most of the cost, so they end at a fault's first kill. A slow fault starts with
        # the largest cheap test, where it is likeliest to time out, and skips the many on which it would nearly do so.
        survivors = {fault.program.digest for fault in self.survivors if fault.worth_costly_tests}
        alive = [(fault, tests) for fault, tests in others if fault.program.digest in survivors]
        self._fill([(f, [*tests[::-1], *filterfalse(f.is_cheap, ordered)]) for f, tests in alive], 1, short=False)

    def try_on(
        self, faults: Sequence[Fault], tests: Sequence[Test], kills: int, timeouts: bool = True
    ) -> list[list[Test]]:
        """Return, for each fault, up to `kills` tests that kill it. The tests are not added to the matrix."""
        counted = [verdict for verdict in _FAILED if timeouts or verdict is not Verdict.TLE]
        work = [(fault, self._affordable(fault, tests)) for fault in faults]
        return [
            [test for test, result in zip(tried, row, strict=False) if result.verdict in counted]
            for (_, tried), row in zip(work, self._judge(self._executor, work, kills), strict=True)
        ]

    def cell(self, fault: Fault, test: Test) -> str:
        result = fault.results.get(test.input.digest)
        if result and result.verdict in _FAILED:
            return "x"
        return (
            "." if result and result.verdict is Verdict.AC and result.seconds <= self._problem.limits.seconds else "?"
        )

    def _affordable(self, fault: Fault, tests: Sequence[Test]) -> list[Test]:
        seconds = [result.seconds for key, result in fault.results.items() if not is_large(self.tests[key])]
        count = max(10, len(tests) // budget_divisor(seconds))
        return [test for test in tests[:count] if fault.worth_costly_tests or fault.is_cheap(test)]

    def _fill(self, wanted: list[tuple[Fault, list[Test]]], kills: int | None, short: bool) -> None:
        """Run the faults on the tests that they have not run. A time-out under the `short` limit is no kill."""
        work = [(f, [t for t in tests if t.input.digest not in f.results]) for f, tests in wanted if not f.timed_out]
        work = [(fault, todo) for fault, todo in work if todo]
        doubtful = []
        for (fault, todo), results in zip(work, self._judge(self._executor, work, kills, short), strict=True):
            if short and results and results[-1].verdict is Verdict.TLE:
                fault.is_slow, results = True, results[:-1]
            fault.results.update((test.input.digest, result) for test, result in zip(todo, results, strict=False))
            new = [t for t, r in zip(todo, results, strict=False) if r.verdict in _FAILED and r.verdict != Verdict.TLE]
            fails_all = len(fault.killers) == len(results) == len(todo) and todo[0].origin == "sample"
            if fails_all:
                self._dropped.add(fault.program.digest)
            elif new:
                doubtful.append((fault, new[:_SPARE_KILLS]))
        for (fault, _), results in zip(doubtful, self._judge(self._rerun, doubtful, None), strict=True):
            if any(result.verdict is Verdict.AC for result in results):
                self._dropped.add(fault.program.digest)

    def _judge(
        self, executor: Executor, work: Sequence[tuple[Fault, Sequence[Test]]], kills: int | None, short: bool = False
    ) -> list[tuple[TestResult, ...]]:
        """Judge each fault on its tests. Drop faults that cannot run, and mutants that time out (endless loops)."""
        pending = []
        for fault, tests in work:
            limits = self._problem.limits
            small_mutant = fault.origin == "mutant" and not any(map(is_large, tests))
            margin = min(limits.seconds, _MOST_MARGIN) if fault.origin in ("labelled", "user") else 0
            seconds = self._short_seconds if short or small_mutant else limits.seconds + margin
            job = JudgeJob.of(self._problem, fault.program, tests, seconds=seconds, max_failures=kills, max_timeouts=1)
            pending.append(executor.submit(replace(job, share_process=True)))
        rows: list[tuple[TestResult, ...]] = []
        for (fault, tests), future in zip(work, pending, strict=True):
            try:
                judgement = future.result()
            except ToolchainError:
                judgement = None
            loops = judgement and fault.origin == "mutant" and any(t.verdict is Verdict.TLE for t in judgement.tests)
            if judgement is None or judgement.verdict is Verdict.CE or loops:
                self._dropped.add(fault.program.digest)
            rows.append(judgement.tests if judgement and not loops else ())
            self.undecided += [
                (fault.program, t) for t, r in zip(tests, rows[-1], strict=False) if r.verdict is Verdict.JE
            ]
        return rows
