"""Judge labelled programs on a suite."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace

from hardcase.errors import ToolchainError
from hardcase.judge.jobs import Executor, JudgeJob, Judgement
from hardcase.problem import Problem, Program, Verdict
from hardcase.quality.rates import ProgramResult


def judge_labelled(
    executor: Executor, problem: Problem, correct: Sequence[Program], incorrect: Sequence[Program]
) -> list[ProgramResult]:
    """Return each program's result on the problem's tests, under the problem's limits and checker."""
    pending = [
        (program, label, executor.submit(replace(JudgeJob.of(problem, program), share_process=True)))
        for label, programs in ((True, correct), (False, incorrect))
        for program in programs
    ]
    return [_outcome(executor, problem, *item) for item in pending]


def _outcome(
    executor: Executor, problem: Problem, program: Program, label: bool, future: Future[Judgement]
) -> ProgramResult:
    try:
        judgement = future.result()
    except ToolchainError as error:
        return ProgramResult(program.name, program.digest, label, None, message=str(error))
    seconds = sum(result.seconds for result in judgement.tests)
    if judgement.verdict is Verdict.AC or not judgement.tests:
        message = judgement.message[:300] if judgement.verdict is not Verdict.AC else ""
        return ProgramResult(program.name, program.digest, label, judgement.verdict, message=message, seconds=seconds)
    failed = judgement.tests[-1]
    output = ""
    if label and failed.verdict is Verdict.WA:
        # Rerun to get the output only when it is needed as evidence: keeping all outputs doubles the cost of big tests.
        test = problem.tests[len(judgement.tests) - 1]
        again = executor.submit(JudgeJob.of(problem, program, (test,), keep_outputs=True)).result()
        output = "".join(result.output.excerpt() for result in again.tests if result.output)
    return ProgramResult(
        program.name, program.digest, label, judgement.verdict, failed.name, output, failed.message[:300], seconds
    )
