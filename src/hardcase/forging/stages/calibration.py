"""Fit the time limit and the search budget to how fast the correct programs run on this machine."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from hardcase.blob import Blob
from hardcase.faults.pitfalls import PitfallScript
from hardcase.findings import Finding, FindingKind
from hardcase.forging.context import Context, NoSuite, StageResult
from hardcase.forging.stages.answering import LIMIT_FACTORS, Votes, headroom_of, tests_from
from hardcase.oracle.majority import MajorityOracle
from hardcase.oracle.protocol import Answer, Refusal, refused
from hardcase.problem import Problem, Test
from hardcase.quality.matrix import size_of
from hardcase.quality.variety import Trait


@dataclass(frozen=True)
class Answered:
    problem: Problem
    """The problem with its tools and its calibrated limits. Its tests are still the source's."""
    tests: tuple[Test, ...]
    oracle: MajorityOracle
    divisor: int
    """Divides the search's budgets if the correct programs are slow."""
    answers: tuple[Answer, ...] = ()
    pitfalls: PitfallScript | None = None
    pitfall_answers: tuple[Answer, ...] = ()
    """The oracle's results for the inputs that the script of pitfalls led to."""
    traits: Mapping[Blob, frozenset[Trait]] = field(default_factory=dict)
    """What the script tells about each input."""

    @property
    def plain_suite(self) -> tuple[Test, ...]:
        """The suite without hardening: the samples, then the other tests from small to large."""
        if self.problem.policy.keep_tests:
            return self.tests
        return tuple(sorted(self.tests, key=lambda test: (test.origin != "sample", size_of(test))))


def calibrate(context: Context, problem: Problem, votes: Votes) -> StageResult[Answered]:
    answers = [answer for answer in votes.answers if votes.trusted or answer.candidate.official]
    tests, findings = tests_from(problem, answers), []
    if not tests:
        why = answers[0].explanation if answers else "there are no inputs: name a model to write a generator"
        raise NoSuite("failed", f"no input became a test: {why}")
    stated, needed = problem.limits.seconds, _seconds_needed(votes.oracle, answers)
    factor = next((factor for factor in LIMIT_FACTORS if stated * factor >= needed), LIMIT_FACTORS[-1])
    if factor > 1 and context.settings.calibrate:
        problem = replace(problem, limits=replace(problem.limits, seconds=stated * factor))
        message = f"The time limit is {factor} times the stated {stated:g} s, because the correct programs need it."
        findings.append(Finding(FindingKind.TESTS_LIMIT, "note", message))
    findings += _without_large_tests(votes.oracle, answers, tests)
    oracle = replace(votes.oracle, problem=problem, allowed_seconds=problem.limits.seconds / headroom_of(problem))
    return StageResult(Answered(problem, tests, oracle, votes.divisor, votes.answers), findings)


def _without_large_tests(oracle: MajorityOracle, answers: Sequence[Answer], tests: Sequence[Test]) -> list[Finding]:
    """Report a suite that lost all its large inputs because too few programs were fast enough for them."""
    slow = refused(answers, Refusal.SLOW)
    if not slow or not oracle.written or oracle.unanimous:
        return []
    naive_suffices = all("brute force" in test.evidence or test.trusted for test in tests)
    if not naive_suffices and 10 * max(test.input.size for test in tests) > slow[0].candidate.input.size:
        return []
    message = f"No two programs finish the {len(slow)} hardest inputs in time, so a slow program could pass the suite."
    return [Finding(FindingKind.TESTS_NO_LARGE, "error", message)]


def _seconds_needed(oracle: MajorityOracle, answers: Sequence[Answer]) -> float:
    """Return the limit that gives the median voter its headroom on every test, and the slowest one a quarter more."""
    needed = 0.0
    for answer in answers:
        times = oracle.timed_runs(answer)
        if answer.test and times:
            needed = max(needed, statistics.median_low(times) * oracle.problem.policy.time_headroom, max(times) * 1.25)
    return needed
