"""An executor that runs a program on an input only once, and counts the CPU time that it spends."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import cache
from typing import cast

from hardcase.blob import Blob, digest_of
from hardcase.forging.journal import CachedRun, Journal
from hardcase.judge.jobs import (
    CheckCase,
    CheckJob,
    CheckResult,
    CheckResults,
    Execution,
    Executions,
    Executor,
    Invocation,
    Job,
    JudgeJob,
    Judgement,
    R,
    RunJob,
    TestResult,
)
from hardcase.judge.options import JudgeOptions
from hardcase.judge.verdicts import StopRule, overall_verdict
from hardcase.problem import Limits, Program, Task, Verdict

_BUILD = "build"
"""The key of the journal entry that tells whether a program compiles."""


class _LazyFuture(Future[R]):
    """Computes its result in the thread that asks for it, so the journal needs no lock."""

    def __init__(self, finish: Callable[[], R]) -> None:
        super().__init__()
        self._finish = cache(finish)

    def result(self, timeout: float | None = None) -> R:
        return self._finish()


@dataclass
class Meter:
    seconds: float = 0.0


class _Lookup:
    """What the journal knows of one program's runs on a list of inputs, and which of them must still run."""

    def __init__(
        self, journal: Journal, subject: str, keys: Sequence[str], rule: StopRule, fits: Callable[[CachedRun], bool]
    ) -> None:
        self._journal, self._subject, self._keys, self._rule = journal, subject, keys, rule
        known = journal.of(subject)
        self._runs = [run if (run := known.get(key)) and fits(run) else None for key in keys]
        self.missing = [index for index, run in enumerate(self._until_stop()) if run is None]
        """The indices of the inputs to run."""
        before = self._runs[: self.missing[0]] if self.missing else []
        self.rule = rule.after([run.verdict for run in before if run]) or rule
        """The stop rule for those runs."""
        self.needs_job = _BUILD not in known or (bool(self.missing) and self.compile_error is None)

    @property
    def compile_error(self) -> str | None:
        build = self._journal.of(self._subject)[_BUILD]
        return build.message if build.verdict is Verdict.CE else None

    def store(self, compile_error: str | None, runs: Sequence[CachedRun]) -> None:
        build = CachedRun(Verdict.AC) if compile_error is None else CachedRun(Verdict.CE, compile_error)
        self._journal.note(self._subject, _BUILD, build)
        for index, run in zip(self.missing, runs, strict=False):
            self._runs[index] = run
            self._journal.note(self._subject, self._keys[index], run)

    def results(self) -> list[CachedRun]:
        return [run for run in self._until_stop() if run]

    def _until_stop(self) -> list[CachedRun | None]:
        """A run that is still missing is assumed to pass."""
        return self._runs[: self._rule.tests_run([run.verdict if run else Verdict.AC for run in self._runs])]


@dataclass(frozen=True)
class CachingExecutor:
    """Use it from one thread. Executors with different salts share no results."""

    executor: Executor
    journal: Journal
    options: JudgeOptions
    meter: Meter
    salt: str = ""

    @property
    def jobs(self) -> int:
        return self.executor.jobs

    def close(self) -> None:
        self.journal.flush()

    def submit(self, job: Job[R]) -> Future[R]:
        finish: Callable[[], object]
        if isinstance(job, JudgeJob):
            finish = self._judge(job)
        elif isinstance(job, RunJob):
            finish = self._run(job)
        else:
            finish = self._check(cast(CheckJob, job))
        return _LazyFuture(cast(Callable[[], R], finish))

    def _lookup(self, program: Program, task: Task, purpose: str, keys: Sequence[str], rule: StopRule) -> _Lookup:
        """The time limit is left out of the key. A run under another limit is reused if the limit cannot matter."""
        limit, factor = task.limits.seconds, self.options.multiplier(program.language)

        def fits(run: CachedRun) -> bool:
            if run.verdict is Verdict.TLE:
                return limit <= run.limit
            return limit >= run.limit or run.seconds < limit * factor / 2

        return _Lookup(self.journal, self._subject(program, task, purpose), keys, rule, fits)

    def _subject(self, program: Program, task: Task, purpose: str) -> str:
        factor = str(self.options.multiplier(program.language))
        return digest_of(self.salt, program.digest, program.old_dialect, factor, task.with_seconds(0).digest, purpose)

    def _check_subject(self, task: Task) -> str:
        return digest_of(self.salt, "check", replace(task, limits=Limits()).digest)

    def _credit_votes(self, job: JudgeJob, keys: Sequence[str]) -> None:
        """Note a pass for each test on which the program has already run, with an output that the checker accepted."""
        program, task = job.program, job.task
        runs = self.journal.of(self._subject(program, Task(task.interface, limits=task.limits), "run None"))
        checks, subject = self.journal.of(self._check_subject(task)), self._subject(program, task, "judge False")
        for test, key in zip(job.tests if runs else (), keys, strict=False):
            run = runs.get(_key_of_call(Invocation(stdin=test.input)))
            if run and run.verdict is Verdict.AC and key not in self.journal.of(subject):
                output = self.journal.unpack(run.stdout) or Blob()
                check = checks.get(_key_of_case(CheckCase(test.input, output, test.answer)))
                if check and check.verdict is Verdict.AC:
                    self.journal.note(subject, key, run._replace(message=check.message, stdout=None))

    def _judge(self, job: JudgeJob) -> Callable[[], Judgement]:
        keys, limit = [test.input.digest[:16] + test.answer.digest[:16] for test in job.tests], job.task.limits.seconds
        if not job.keep_outputs:
            self._credit_votes(job, keys)
        found = self._lookup(job.program, job.task, f"judge {job.keep_outputs}", keys, job.stop_rule)
        tests = [job.tests[index] for index in found.missing]
        future = self.executor.submit(job.continued(tests, found.rule)) if found.needs_job else None

        def finish() -> Judgement:
            if future:
                done = future.result()
                self.meter.seconds += done.overhead_seconds + sum(result.seconds for result in done.tests)
                if done.verdict is Verdict.JE and not done.tests:
                    return replace(done, total=len(keys))
                runs = [
                    CachedRun(r.verdict, r.message, r.seconds, r.memory_bytes, limit, 0, self.journal.pack(r.output))
                    for r in done.tests
                ]
                found.store(done.message if done.verdict is Verdict.CE else None, runs)
            if found.compile_error is not None:
                return Judgement(Verdict.CE, len(keys), message=found.compile_error)
            results = tuple(
                TestResult(test.name, r.verdict, r.seconds, r.memory_bytes, r.message, self.journal.unpack(r.stdout))
                for test, r in zip(job.tests, found.results(), strict=False)
            )
            verdict = overall_verdict(result.verdict for result in results)
            return Judgement(
                verdict, len(keys), results, limit_seconds=limit * self.options.multiplier(job.program.language)
            )

        return finish

    def _run(self, job: RunJob) -> Callable[[], Executions]:
        if any(call.files or call.fetch for call in job.calls):
            return self.executor.submit(job).result
        keys = list(map(_key_of_call, job.calls))
        task, rule = Task(job.interface, limits=job.limits), StopRule(timeouts=job.max_timeouts)
        found = self._lookup(job.program, task, f"run {job.collect}", keys, rule)
        rest = replace(job, calls=tuple(job.calls[index] for index in found.missing), max_timeouts=found.rule.timeouts)
        future = self.executor.submit(rest) if found.needs_job else None

        def finish() -> Executions:
            if future:
                done = future.result()
                self.meter.seconds += done.overhead_seconds + sum(run.seconds for run in done.runs)
                found.store(done.compile_error, [self._cached(run, job.limits.seconds) for run in done.runs])
            if found.compile_error is not None:
                return Executions(compile_error=found.compile_error)
            return Executions(tuple(map(self._execution, found.results())))

        return finish

    def _cached(self, run: Execution, limit: float) -> CachedRun:
        stdout, collected = self.journal.pack(run.stdout), self.journal.pack(run.collected)
        return CachedRun(run.verdict, run.stderr, run.seconds, run.memory_bytes, limit, run.status, stdout, collected)

    def _execution(self, run: CachedRun) -> Execution:
        stdout, collected = self.journal.unpack(run.stdout) or Blob(), self.journal.unpack(run.collected)
        return Execution(run.verdict, run.status, stdout, run.message, run.seconds, run.memory_bytes, collected)

    def _check(self, job: CheckJob) -> Callable[[], CheckResults]:
        keys = list(map(_key_of_case, job.cases))
        found = _Lookup(self.journal, self._check_subject(job.task), keys, StopRule(), lambda _: True)
        cases = [job.cases[index] for index in found.missing]
        if not job.task.checks_input:  # the input may be megabytes
            cases = [replace(case, input=Blob()) for case in cases]
        future = self.executor.submit(replace(job, cases=tuple(cases))) if found.needs_job else None

        def finish() -> CheckResults:
            if future:
                done = future.result()
                self.meter.seconds += done.overhead_seconds
                found.store(done.compile_error, [CachedRun(result.verdict, result.message) for result in done.rulings])
            if found.compile_error is not None:
                return CheckResults(compile_error=found.compile_error)
            return CheckResults(tuple(CheckResult(run.verdict, run.message) for run in found.results()))

        return finish


def _key_of_call(call: Invocation) -> str:
    return digest_of(call.stdin.digest, call.stderr_bytes, *call.args)


def _key_of_case(case: CheckCase) -> str:
    return digest_of(case.input.digest, case.output.digest, case.answer.digest)
