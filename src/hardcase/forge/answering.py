"""Stage 5: gather candidate inputs, and give each valid one the answer that correct programs agree on."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from hardcase.agents.checker import brings_checker, verify_checker
from hardcase.agents.loop import Attempt
from hardcase.agents.validator import question_validators
from hardcase.checks.answers import Admission, Draft, Jury
from hardcase.checks.screening import usable_programs
from hardcase.forge import tools
from hardcase.forge.drafts import drafts_for
from hardcase.forge.work import Screened, Stopped, Work
from hardcase.judge.tasks import Case, Checking
from hardcase.problem import Finding, Test, Verdict
from hardcase.quality.matrix import LARGE_BYTES, slowness

VOTERS = 3
RESERVES = 2
FACTORS = (1, 2, 3)
"""What a time limit can be multiplied by. Few and far apart, so that noise seldom changes the choice."""
_HEADROOM = 2.0
"""Over the middle voter's time, for the correct programs that are slower."""


@dataclass(frozen=True)
class Answered:
    tests: tuple[Test, ...]
    jury: Jury
    slowness: int


def answer(work: Work, screened: Screened) -> Answered:
    jury, admissions = _vote(work, screened)
    if _validator_changed(work, admissions):
        tools.generator(work)
        jury, admissions = _vote(work, screened)
    if _checker_changed(work, screened, admissions):
        jury, admissions = _vote(work, screened)
    work.report("answers", _findings(jury, admissions))
    tests = _tests(work, admissions)
    if not tests:
        why = admissions[0].refusal if admissions else "there are no inputs: name a model to write a generator"
        raise Stopped("failed", f"no input became a test: {why}")

    _calibrate(work, jury, admissions)
    allowed = work.problem.limits.seconds / _HEADROOM
    small = [a for a in admissions if a.test and a.draft.input.size <= LARGE_BYTES]
    slow = slowness([run.seconds for admission in small for _, run in admission.runs[:1]])
    return Answered(tests, replace(jury, problem=work.problem, allowed_seconds=allowed), slow)


def _vote(work: Work, screened: Screened) -> tuple[Jury, list[Admission]]:
    problem, executor = work.problem, work.executor
    voters = tuple(usable_programs(executor, problem, screened.correct, VOTERS))
    if not voters:
        raise _without_voters(work, screened)
    others = [program for program in screened.correct if program not in voters]
    reserves = cache(lambda: usable_programs(executor, problem, others, RESERVES))
    longest = problem.limits.seconds * (FACTORS[-1] if work.settings.calibrate else 1)
    allowed = max(problem.limits.seconds, longest / _HEADROOM)
    patience = replace(problem.limits, seconds=longest)
    jury = Jury(executor, problem, voters, patience, allowed, reserves, dict(work.order.options.multipliers))
    return jury, jury.admit(drafts_for(work))


def _without_voters(work: Work, screened: Screened) -> Stopped:
    """The problem is unfit only when a checker that works says so."""
    problem = work.problem
    if not work.order.has_model and not brings_checker(problem):
        return Stopped("failed", "every correct program fails a sample: name a model to write a checker")
    own = Checking(problem.checker, tuple(Case(test.input, test.answer, test.answer) for test in problem.samples))
    rejects = any(ruling.verdict is not Verdict.AC for ruling in work.executor.submit(own).result().rulings)
    errors = [finding for finding in work.findings["checker"] if finding.level == "error"]
    if flaws := [finding for finding in errors if rejects or finding.kind in ("checker-crash", "checker-beaten")]:
        return work.failure("checker", [finding.message for finding in flaws])
    reason = f"all {len(screened.correct)} correct programs fail a sample, under the problem's checker"
    work.report("answers", [Finding("statement-samples", "error", reason)])
    return Stopped("dropped", reason)


def _tests(work: Work, admissions: Sequence[Admission]) -> tuple[Test, ...]:
    """A setter's tests all stay as they are, whatever the jury made of them."""
    kept = work.problem.tests if work.problem.package else ()
    inputs = {test.input for test in kept}
    return (*kept, *(a.test for a in admissions if a.test and a.test.input not in inputs))


def _smallest(admissions: Sequence[Admission], cause: str) -> list[Admission]:
    return sorted((a for a in admissions if a.cause == cause), key=lambda a: a.draft.input.size)


def _validator_changed(work: Work, admissions: Sequence[Admission]) -> bool:
    """An input on which correct programs crash or differ may break a constraint that the validator missed."""
    disputed = _smallest(admissions, "disputed")[:3]
    if not disputed:
        return False
    evidence = [f"It accepts this input:\n{a.draft.input.excerpt()}\n{a.refusal}" for a in disputed]
    before = work.problem.validators
    settled = Attempt(before, findings=work.findings["validator"])
    validators = work.settle("validator", question_validators(work.desk, work.executor, settled, evidence))
    work.problem = replace(work.problem, validators=validators)
    return validators != before


def _checker_changed(work: Work, screened: Screened, admissions: Sequence[Admission]) -> bool:
    tests, before = list(_tests(work, admissions)), work.problem.checker
    # When programs often differ without crashing, the inputs are not to blame: many answers are right.
    differing = [a for a in _smallest(admissions, "disputed") if all(r.verdict is Verdict.AC for _, r in a.runs)]
    if 3 * len(differing) >= max(len(tests), 1):
        tests = [*work.problem.samples, *(a.draft.with_answer(a.runs[0][1].stdout) for a in differing)]
    probed = replace(work.problem, tests=tuple(tests))
    attempt = verify_checker(work.desk, work.executor, probed, screened.correct[: tools.PROBED_PROGRAMS])
    work.problem = replace(work.problem, checker=work.settle("checker", attempt))
    return work.problem.checker != before


def _calibrate(work: Work, jury: Jury, admissions: Sequence[Admission]) -> None:
    """Limits were set on other hardware. A setter's limit is raised only when a correct program comes close to it."""
    limits, needed = work.problem.limits, 0.0
    for admission in admissions:
        times = [jury.seconds(program, run) for program, run in admission.runs if run.verdict is Verdict.AC]
        if admission.test and times:
            headroom = 1.0 if work.problem.package else _HEADROOM
            needed = max(needed, statistics.median_low(times) * headroom, max(times) * 1.25)
    factor = next((factor for factor in FACTORS if limits.seconds * factor >= needed), FACTORS[-1])
    if factor > 1 and work.settings.calibrate:
        work.problem = replace(work.problem, limits=replace(limits, seconds=limits.seconds * factor))
        message = f"The time limit is {factor} times the stated {limits.seconds:g} s, for the correct programs' sake."
        work.report("limit", [Finding("tests-limit", "note", message)])


def _findings(jury: Jury, admissions: Sequence[Admission]) -> list[Finding]:
    def shown(draft: Draft) -> str:
        return f"{draft.name or draft.detail}\nInput: {draft.input.excerpt()!r}"

    findings = []
    if failed := [a for a in _smallest(admissions, "disputed") if a.unjudged]:
        first = failed[0]
        message = f"{len(failed)} valid inputs cannot be judged. {first.refusal}\nThe smallest: {shown(first.draft)}"
        findings.append(Finding("checker-crash", "error", message))
    if len(jury.voters) == 1:
        message = f"The answers rest on {jury.voters[0].name} alone: no other correct program is usable."
        findings.append(Finding("program-lone", "note", message))
    for cause, kind, what in (
        ("invalid", "tests-invalid", "that the validator rejects"),
        ("disputed", "tests-disputed", "on which the correct programs do not agree"),
        ("beaten", "checker-beaten", "on which an output beat the majority's answer"),
        ("slow", "tests-slow", "that take the correct programs too long"),
    ):
        if left := [a for a in _smallest(admissions, cause) if not a.unjudged]:
            fate = "Kept, if they are the setter's" if jury.problem.package else "Left out"
            message = f"{fate}: {len(left)} inputs {what}. {left[0].refusal}\nThe smallest: {shown(left[0].draft)}"
            findings.append(Finding(kind, "note", message))
    split = sorted((a for a in admissions if a.test and a.dissenters), key=lambda a: a.draft.input.size)
    if split:
        names = ", ".join(sorted({program.name for admission in split for program in admission.dissenters}))
        message = f"Outvoted on {len(split)} inputs: {names}. The smallest: {shown(split[0].draft)}"
        findings.append(Finding("program-dissent", "note", message))
    changed = [a for a in admissions if a.test and a.draft.answer is not None and a.test.answer != a.draft.answer]
    if changed:
        message = f"The correct programs outvote the answers of {len(changed)} tests, such as {shown(changed[0].draft)}"
        findings.append(Finding("tests-wrong-answer", "error" if jury.problem.package else "note", message))
    return findings
