"""Tries a failed judging again, and tells a failure of the judge from one that the program caused."""

from dataclasses import dataclass, replace
from typing import Literal

from hardcase.errors import JudgeError, ToolchainError
from hardcase.judge.tasks import Case, Checking, Judgement, Judging
from hardcase.problem import Program, Test, Verdict
from hardcase.reward.slices import judge_in_slices
from hardcase.reward.turns import Turns

ATTEMPTS = 3
_HARMLESS = Program("pass\n", "python3")


@dataclass(frozen=True)
class Failure:
    blame: Literal["program", "toolchain", "judge"]
    reason: str
    """For the operator: a checker's words can quote a hidden test."""


async def judge_or_blame(turns: Turns, problem: str, task: Judging) -> Judgement | Failure:
    """A judgement with no `JE` in it, or whose fault it is that there is none."""
    suspect: Test | None = None
    for _ in range(ATTEMPTS):
        try:
            # A checker that hangs on every output is costly, so one test decides whether to run them all again.
            if suspect and (await turns.run(problem, replace(task, tests=(suspect,)))).verdict is Verdict.JE:
                continue
            judgement = await judge_in_slices(turns, problem, task)
        except ToolchainError as error:
            return Failure("toolchain" if await _works(turns, problem, task, task.tests[0]) else "judge", str(error))
        except JudgeError as error:
            reason = str(error)
            continue
        failed = [pair for pair in zip(task.tests, judgement.tests, strict=False) if pair[1].verdict is Verdict.JE]
        if failed:
            suspect, result = failed[0]
            reason = f"test {result.name}: {result.message}"
        elif judgement.verdict is Verdict.JE:
            reason = judgement.message
        else:
            return judgement
    return Failure("program" if await _works(turns, problem, task, suspect or task.tests[0]) else "judge", reason)


async def _works(turns: Turns, problem: str, task: Judging, test: Test) -> bool:
    """Whether, without the program, the sandbox runs and the checker accepts the test's own answer."""
    try:
        ran = await turns.run(problem, Judging(_HARMLESS, (test,), task.limits))
        checked = await turns.run(problem, Checking(task.checker, (Case(test.input, test.answer, test.answer),)))
    except JudgeError:
        return False
    return ran.verdict is not Verdict.JE and [ruling.verdict for ruling in checked.rulings] == [Verdict.AC]
