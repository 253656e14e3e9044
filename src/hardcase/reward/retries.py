"""Retry a judging that ended in `JE`. If it keeps failing, find out whether the program or the judge is the cause."""

from dataclasses import dataclass, replace

from hardcase.errors import JudgeError, ToolchainError
from hardcase.judge.jobs import CheckCase, CheckJob, JudgeJob, Judgement
from hardcase.problem import Program, Task, Test, Verdict
from hardcase.reward.scheduler import FairScheduler
from hardcase.reward.score import Reason
from hardcase.reward.slices import judge_in_slices

ATTEMPTS = 3
_HARMLESS = Program("pass\n", "python3")
_NONSENSE = Program("print('?')\n", "python3")


@dataclass(frozen=True)
class JudgeFailure:
    reason: Reason
    message: str
    """Show this only to the operator, because a checker's message can quote a hidden test."""
    passed: frozenset[int] = frozenset()
    """The indexes of the tests that still count as passed."""


async def judge_with_retries(
    scheduler: FairScheduler, problem: str, job: JudgeJob, *, shorten: bool = False
) -> Judgement | JudgeFailure:
    """Return a judgement in which no test is `JE`, or else the cause of the failure. See `judge_in_slices` too."""
    suspect: Test | None = None
    passed: frozenset[int] = frozenset()
    for _ in range(ATTEMPTS):
        try:
            # A checker that hangs on every output is costly, so one test decides whether to run them all again.
            if suspect and (await scheduler.run(problem, replace(job, tests=(suspect,)))).verdict is Verdict.JE:
                continue
            judgement = await judge_in_slices(scheduler, problem, job, shorten=shorten)
        except ToolchainError as error:
            works = await _judge_works(scheduler, problem, job, job.tests[0])
            return JudgeFailure("missing_toolchain" if works else "judge_failed", str(error))
        except JudgeError as error:
            message = str(error)
            continue
        failed = [pair for pair in zip(job.tests, judgement.tests, strict=False) if pair[1].verdict is Verdict.JE]
        if failed:
            suspect, result = failed[0]
            message = f"test {result.name}: {result.message}"
            passed = passed_in(judgement)
        elif judgement.verdict is Verdict.JE:
            message = judgement.message
        else:
            return judgement
    if not await _judge_works(scheduler, problem, job, suspect or job.tests[0]):
        return JudgeFailure("judge_failed", message)
    if suspect and await _rejects_nonsense(scheduler, problem, job, suspect):
        # The test counts as failed, as it would for a wrong output, so a program gains nothing by provoking this.
        return JudgeFailure("answer_beaten", message, passed)
    return JudgeFailure("program_broke_judge", message)


def passed_in(judgement: Judgement) -> frozenset[int]:
    """Return the indexes of the tests that the program passed."""
    return frozenset(index for index, test in enumerate(judgement.tests) if test.verdict is Verdict.AC)


async def _rejects_nonsense(scheduler: FairScheduler, problem: str, job: JudgeJob, test: Test) -> bool:
    """A checker reports a failure when an output beats the answer, but some report one for any malformed output too."""
    try:
        return (await scheduler.run(problem, replace(job, program=_NONSENSE, tests=(test,)))).verdict is Verdict.WA
    except JudgeError:
        return False


async def _judge_works(scheduler: FairScheduler, problem: str, job: JudgeJob, test: Test) -> bool:
    """Check, without the program, that the sandbox runs and the checker accepts the test's own answer."""
    try:
        ran = await scheduler.run(
            problem, JudgeJob(_HARMLESS, (test,), Task(job.task.interface, limits=job.task.limits))
        )
        checked = await scheduler.run(problem, CheckJob(job.task, (CheckCase(test.input, test.answer, test.answer),)))
    except JudgeError:
        return False
    return ran.verdict is not Verdict.JE and [result.verdict for result in checked.rulings] == [Verdict.AC]
