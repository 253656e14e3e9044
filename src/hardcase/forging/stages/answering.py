"""Choose the programs that give the answers, and have them answer every candidate input."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from hardcase.blob import Blob
from hardcase.errors import ToolchainError
from hardcase.findings import Finding, FindingKind, errors_in
from hardcase.forging.context import Context, NoSuite, StageResult, no_usable
from hardcase.forging.stages.inputs import candidate_inputs
from hardcase.forging.stages.panel import Panel
from hardcase.judge.jobs import CheckCase, CheckJob, Executor, JudgeJob
from hardcase.oracle.findings import refusal_findings, vote_findings
from hardcase.oracle.majority import MajorityOracle, finished_runs
from hardcase.oracle.protocol import Answer, Refusal
from hardcase.problem import Problem, Program, Test, Verdict
from hardcase.quality.matrix import LARGE_BYTES, budget_divisor

VOTERS = 3
RESERVES = 2
LIMIT_FACTORS = (1, 2, 3)
"""What calibration can multiply a time limit by. They are far apart, so that noise seldom changes the choice."""
HEADROOM = 2.0
"""A test may take the median voter half the time limit, which leaves room for correct programs that are slower."""


@dataclass(frozen=True)
class Votes:
    oracle: MajorityOracle
    answers: tuple[Answer, ...]
    candidates: tuple[Program, ...]
    """The panel's programs, without those that failed an official test."""

    @property
    def trusted(self) -> bool:
        """False if the programs contradict an official answer. Their answers to other inputs are then not used."""
        return not any(answer.candidate.official and answer.dissenters for answer in self.answers)

    @property
    def divisor(self) -> int:
        """The `budget_divisor` of the first voter."""
        small = [answer for answer in self.answers if answer.test and answer.candidate.input.size <= LARGE_BYTES]
        return budget_divisor([run.seconds for answer in small for _, run in answer.runs[:1]])


def answer_inputs(
    context: Context, problem: Problem, panel: Panel, earlier: Sequence[Test], checker_findings: Sequence[Finding]
) -> StageResult[Votes]:
    """A program that fails an official test loses its vote, and the vote is taken again without it."""
    candidates = candidate_inputs(context.executor, problem, context.settings.scale, earlier)
    known = {candidate.input for candidate in candidates}
    candidates += [candidate for candidate in dict.fromkeys(panel.counterexamples) if candidate.input not in known]
    programs = list(panel.programs)
    oracle = oracle_of(context, problem, panel, programs)
    if oracle is None:
        raise _no_voters(context, problem, len(programs), checker_findings)
    while True:
        answers = oracle.answer(candidates)
        failed = [answer for answer in answers if answer.candidate.official and answer.dissenters]
        programs = [program for program in programs if not any(program in answer.dissenters for answer in failed)]
        # If every program fails one test, the official answer may be the wrong one, and more voters would not help.
        retry = failed and all(len(answer.dissenters) < len(finished_runs(answer)) for answer in failed)
        if not retry or (smaller := oracle_of(context, problem, panel, programs)) is None:
            findings = [*vote_findings(oracle, answers), *refusal_findings(oracle, answers)]
            return StageResult(Votes(oracle, tuple(answers), tuple(programs)), findings)
        oracle = smaller


def doubts_in(oracle: MajorityOracle, answers: Sequence[Answer]) -> list[Blob]:
    """Return the inputs whose vote calls for a brute force or for more programs.

    That is a vote with no result, one with a narrow majority, or any dissent where a model's programs take part.
    It is also an input that only one program finishes, if that program is fast enough.
    """

    def is_doubt(answer: Answer) -> bool:
        if answer.refusal is Refusal.SLOW:
            return bool(oracle.written) and min(oracle.timed_runs(answer), default=math.inf) <= oracle.allowed_seconds
        narrow = oracle.written or oracle.brute_force or 3 * len(answer.dissenters) >= len(finished_runs(answer))
        return answer.refusal in (Refusal.DISPUTED, Refusal.BEATEN) or bool(answer.dissenters and narrow)

    return [answer.candidate.input for answer in answers if not answer.candidate.official and is_doubt(answer)]


def tests_from(problem: Problem, answers: Sequence[Answer]) -> tuple[Test, ...]:
    """Return the tests that got an answer. A setter's tests come first and unchanged, whatever the vote said."""
    kept = problem.tests if problem.policy.keep_tests else ()
    inputs = {test.input for test in kept}
    return (*kept, *(answer.test for answer in answers if answer.test and answer.test.input not in inputs))


def usable_programs(
    executor: Executor, problem: Problem, programs: Sequence[Program], count: int, tests: Sequence[Test] = ()
) -> list[Program]:
    """Return the first `count` programs that can run here and pass the `tests`, by default the samples."""
    usable: list[Program] = []
    while programs and (missing := count - len(usable)) > 0:
        batch, programs = programs[:missing], programs[missing:]
        futures = [executor.submit(JudgeJob.of(problem, program, tests or problem.samples)) for program in batch]
        for program, future in zip(batch, futures, strict=True):
            with suppress(ToolchainError):
                if future.result().verdict is Verdict.AC:
                    usable.append(program)
    return usable


def headroom_of(problem: Problem) -> float:
    return max(HEADROOM, problem.policy.time_headroom)


def oracle_of(context: Context, problem: Problem, panel: Panel, programs: Sequence[Program]) -> MajorityOracle | None:
    executor, seconds = context.executor, problem.limits.seconds
    written = tuple(program for program in programs if program in panel.written)
    voters = (*usable_programs(executor, problem, [p for p in programs if p not in written], VOTERS), *written)
    others = [program for program in programs if program not in voters]
    reserves = cache(lambda: usable_programs(executor, problem, others, RESERVES))
    longest = seconds * (LIMIT_FACTORS[-1] if context.settings.calibrate else 1)
    allowed, multipliers = max(seconds, longest / headroom_of(problem)), dict(context.config.options.multipliers)
    return (
        MajorityOracle(
            executor, problem, voters, longest, allowed, reserves, multipliers, written, panel.brute_force, panel.vague
        )
        if voters
        else None
    )


def _no_voters(context: Context, problem: Problem, programs: int, checker_findings: Sequence[Finding]) -> NoSuite:
    """Explain why every program fails a sample. The problem is dropped only if a working checker says so."""
    if not context.config.has_model and not problem.brings_checker:
        return NoSuite("failed", "every correct program fails a sample: name a model to write a checker")
    own = CheckJob(problem.task, tuple(CheckCase(test.input, test.answer, test.answer) for test in problem.samples))
    rejects_own = any(result.verdict is not Verdict.AC for result in context.executor.submit(own).result().rulings)
    broken = (FindingKind.CHECKER_CRASH, FindingKind.CHECKER_BEATEN)
    if flaws := [finding.message for finding in errors_in(checker_findings) if rejects_own or finding.kind in broken]:
        return no_usable(context, "checker", flaws)
    reason = f"all {programs} correct programs fail a sample, under the problem's checker"
    return NoSuite("dropped", reason, [Finding(FindingKind.STATEMENT_SAMPLES, "error", reason)])
