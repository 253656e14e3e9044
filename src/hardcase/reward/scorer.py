"""Turn completions into rewards. The trainers' adapters, the service and `eval` all use this `Scorer`."""

import asyncio
import json
import logging
import math
from collections.abc import Awaitable, Callable, Hashable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from cachetools import LRUCache

from hardcase.errors import InputError, JudgeError
from hardcase.interface import Interface
from hardcase.judge.jobs import JudgeJob, Judgement
from hardcase.judge.languages.names import NAMES
from hardcase.problem import Program, Verdict
from hardcase.reward.completion import Completion
from hardcase.reward.constant import ConstantOutputs
from hardcase.reward.extract import Extracted
from hardcase.reward.failure_monitor import FailureMonitor
from hardcase.reward.kinds.table import reward_kind
from hardcase.reward.options import RewardOptions
from hardcase.reward.retries import JudgeFailure, judge_with_retries, passed_in
from hardcase.reward.scheduler import FairScheduler
from hardcase.reward.score import JUDGE_FAULTS, Reason, Score
from hardcase.reward.shapes import binary, dense
from hardcase.reward.shared_tasks import SharedTasks
from hardcase.reward.suites import Suite, Suites

T = TypeVar("T")

LONGEST_PROGRAM = 1_000_000

REFUSALS: dict[Reason, str] = {
    "no_code": "there is no program after the thinking",
    "unknown_language": f"the language is not one of {', '.join(NAMES)}",
    "wrong_language": "a function problem takes only Python 3",
    "too_long": f"the code is over {LONGEST_PROGRAM:,} characters",
}


class Scorer:
    """Use it from one event loop."""

    def __init__(
        self,
        suites: Suites,
        scheduler: FairScheduler,
        options: RewardOptions,
        on_paid: Callable[[str, Program], None] | None = None,
    ) -> None:
        """`on_paid` is told of each completion that passes every test. It must return at once."""
        self.suites, self.scheduler, self.options, self._on_paid = suites, scheduler, options, on_paid
        self._cache: LRUCache[Hashable, Score] = LRUCache(200_000)
        self._in_progress: SharedTasks[Score] = SharedTasks(cancel_abandoned=True)
        self._constants = ConstantOutputs(scheduler)
        self._failures = FailureMonitor(options.on_error)
        if options.log:
            options.log.open("ab").close()  # a bad path should stop the start, not the first good completion

    async def score(self, problem: str, completion: Completion, *, thinking: bool = False, version: str = "") -> Score:
        return await self.score_extracted(problem, self.extract(completion, thinking=thinking), version)

    def extract(self, completion: Completion, *, thinking: bool = False) -> Extracted:
        return self.options.extractor(completion, thinking=thinking or self.options.thinking)

    async def score_extracted(self, problem: str, extracted: Extracted, version: str = "") -> Score:
        window = None if refusal_of(extracted.program) else self._failures.count_arrival()
        suite = await self.suites.get(problem, version)
        extracted = reward_kind(suite.task.interface).choose_program(extracted)
        program = extracted.program
        if not window and not refusal_of(program):  # a function's code need not stand in a block
            window = self._failures.count_arrival()
        try:
            score = await self._score_cached(suite, program)
        except InputError:  # forging a RUN again removes the files of the tests that it drops
            score = await self._score_cached(await self.suites.get(problem, version), program)
        if self._on_paid and program and score.verdict is Verdict.AC:
            self._on_paid(problem, program)
        if window and score.reason in JUDGE_FAULTS:
            self._failures.count_failure(window)
        if extracted.reason and score.reason in ("no_code", "syntax_error", "compile_error"):
            return replace(score, reason=extracted.reason)
        return score

    async def judge(
        self,
        suite: Suite,
        program: Program | None,
        *,
        all_tests: bool,
        keep_outputs: bool = False,
        shorten: bool = False,
    ) -> Judgement | JudgeFailure:
        if (refusal := refusal_of(program, suite.task.interface)) or program is None:
            return Judgement(Verdict.CE, len(suite.tests), message=REFUSALS[refusal or "no_code"])
        job = JudgeJob.of(
            suite,
            program,
            max_failures=None if all_tests else 1,
            max_timeouts=self.options.max_timeouts or None,
            keep_outputs=keep_outputs,
        )
        try:
            outcome = await judge_with_retries(
                self.scheduler, suite.problem, replace(job, share_process=True), shorten=shorten
            )
        except InputError:
            self.suites.forget(suite)
            raise
        if isinstance(outcome, JudgeFailure):
            self._failures.report(suite.problem, outcome)
        else:
            self._failures.in_a_row = 0
        return outcome

    async def _score_cached(self, suite: Suite, program: Program | None) -> Score:
        if program is None or not self.options.cache:
            return await self._score(suite, program)
        key = suite.problem, suite.digest, suite.public, program.digest
        if score := self._cache.get(key):
            return score
        first = key not in self._in_progress.running
        score = await self._in_progress.run(key, lambda: self._score_and_cache(key, suite, program))
        return score if first else replace(score, cached=True)

    async def _score_and_cache(self, key: Hashable, suite: Suite, program: Program) -> Score:
        score = await self._score(suite, program)
        if score.verdict is not Verdict.JE:
            self._cache[key] = replace(score, cached=True)
        return score

    async def _score(self, suite: Suite, program: Program | None) -> Score:
        total = len(suite.tests)
        all_tests, shorten = self.options.shape is not binary, self.options.max_timeouts > 0
        outcome = await self.judge(suite, program, all_tests=all_tests, shorten=shorten)
        passed = outcome.passed if isinstance(outcome, JudgeFailure) else passed_in(outcome)
        try:
            counted = await self._counted(suite, program, passed) if program else 0
        except JudgeError as error:
            outcome, passed, counted = JudgeFailure("judge_failed", str(error)), frozenset(), 0
            self._failures.report(suite.problem, outcome)
        score = Score(self._shaped(counted, total), Verdict.JE, len(passed), total, suite_version=suite.digest)
        if isinstance(outcome, JudgeFailure):
            return replace(score, reason=outcome.reason, error=outcome.reason != "program_broke_judge")
        if outcome.verdict is Verdict.CE:
            python = program is not None and program.is_python
            reason = refusal_of(program, suite.task.interface) or ("syntax_error" if python else "compile_error")
            return replace(score, verdict=Verdict.CE, reason=reason)
        if program and self.options.log and len(passed) == total:
            _append(self.options.log, suite.problem, program)
        seconds = round(sum(test.seconds for test in outcome.tests), 6)
        return replace(score, verdict=outcome.verdict, seconds=float(seconds))

    async def _counted(self, suite: Suite, program: Program, passed: frozenset[int]) -> int:
        """Return how many passed tests count: none, if a program could pass them without solving anything."""
        total = len(suite.tests)
        if len(passed) == total:
            return total
        samples = suite.public if self.options.sample_rule and len(suite.public) < total else frozenset()
        if passed <= samples:
            return 0
        try:
            if self.options.shape is dense and await self._constants.do_as_well(suite, program, passed, samples):
                return 0
        except InputError:
            self.suites.forget(suite)
            raise
        return len(passed)

    def _shaped(self, passed: int, total: int) -> float:
        reward = float(self.options.shape(passed, total))
        if not math.isfinite(reward):
            raise InputError(f"the reward shape gave {reward} for {passed} of {total} tests")
        return reward


def refusal_of(program: Program | None, interface: Interface | None = None) -> Reason | None:
    """Return the reason to reject a program without compiling it, if there is one."""
    if program is None:
        return "no_code"
    if program.language not in NAMES:
        return "unknown_language"
    if interface and interface.python_only and program.language != "python3":
        return "wrong_language"
    return "too_long" if len(program.source) > LONGEST_PROGRAM else None


def _append(log: Path, problem: str, program: Program) -> None:
    row = {"problem": problem, "language": program.language, "code": program.source}
    try:
        with log.open("ab", buffering=0) as file:  # one write, so that processes can share the file
            file.write(json.dumps(row).encode() + b"\n")
    except OSError as error:  # the reward is still right, so a full disk must not end the training
        message = f"problem {problem}: a program with full reward was not logged in {log}: {error}"
        logging.getLogger("hardcase").warning("%s", message)


async def gather_or_cancel(work: Iterable[Awaitable[T]]) -> list[T]:
    """Return all results in order. The first error cancels the other tasks, and is raised without a wrapper."""
    tasks = [asyncio.ensure_future(item) for item in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
