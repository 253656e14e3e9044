"""The agents that solve a problem: by brute force, or efficiently. No request shows another solution."""

from functools import partial

from hardcase.agents.loop import Attempt, Prompt, run_agent
from hardcase.agents.replay import ReplayModel
from hardcase.agents.templates import render
from hardcase.judge.jobs import Executor, JudgeJob
from hardcase.judge.kinds import describe_input
from hardcase.judge.languages.names import language_named
from hardcase.kinds.kind import UnusableReply
from hardcase.kinds.table import kind_of
from hardcase.llm.markdown import blocks
from hardcase.oracle.small_inputs import BRUTE_FORCE_SECONDS
from hardcase.problem import Problem, Program, Verdict
from hardcase.quality.matrix import size_of

SLOWER = 3
"""An efficient program may take this many times the time limit, since it may be in Python."""
_TRAP_OVERFLOW = '#pragma GCC optimize("trapv")\n#line 1\n'
"""A prefix that makes signed overflow crash. Otherwise one model's programs could all overflow alike and agree."""


def brute_force_prompt(problem: Problem, sample: int) -> Prompt:
    text = render("solution", problem, style="brute", language="python", second_reading=sample > 0)
    return Prompt("brute", text, sample=sample, second_model=sample % 2 == 0)


def efficient_prompt(problem: Problem, sample: int) -> Prompt:
    """Alternate the model and the language between samples, so that the programs share fewer mistakes."""
    text = render("solution", problem, style="efficient", language="any" if sample % 2 else "cpp", second_reading=False)
    return Prompt("solution", text, sample=sample, second_model=sample % 2 == 1)


def write_brute_force(model: ReplayModel, executor: Executor, problem: Problem, sample: int) -> Program | None:
    check = partial(_check, executor, problem, f"model/brute-force-{sample + 1}", True)
    return run_agent(model, brute_force_prompt(model.problem, sample), check, rounds=2).value


def write_efficient(model: ReplayModel, executor: Executor, problem: Problem, sample: int) -> Program | None:
    check = partial(_check, executor, problem, f"model/solution-{sample + 1}", False)
    return run_agent(model, efficient_prompt(model.problem, sample), check, rounds=2).value


def program_in(reply: str, problem: Problem, name: str, trap: bool = True) -> Program:
    """Return the reply's last program. With `trap`, signed overflow crashes it."""
    found = [block for block in blocks(reply) if language_named(block.tag) in kind_of(problem).solution_languages]
    if not found:
        raise UnusableReply("The reply holds no program in a closed block that names a language that was asked for.")
    language = language_named(found[-1].tag)
    return Program(_TRAP_OVERFLOW * (trap and language == "cpp") + found[-1].body, language, name)


def _check(executor: Executor, problem: Problem, name: str, brute: bool, reply: str) -> Attempt[Program]:
    """A program must pass all of the problem's tests. A brute force may run out of time, memory or stack on them."""
    program = program_in(reply, problem, name)
    tests = sorted(problem.tests, key=size_of)
    seconds = BRUTE_FORCE_SECONDS if brute else SLOWER * problem.limits.seconds
    job = JudgeJob.of(problem, program, tests, seconds=seconds, max_failures=3, max_timeouts=1, keep_outputs=True)
    judgement = executor.submit(job).result()
    if judgement.verdict is Verdict.CE:
        return Attempt(complaint=f"The program does not compile:\n{judgement.message[:1500]}")
    excused = (Verdict.AC, Verdict.TLE, Verdict.MLE) if brute else (Verdict.AC,)
    for test, result in zip(tests, judgement.tests, strict=False):
        if result.verdict not in excused and not (brute and "RecursionError" in result.message):
            output = result.output.excerpt() if result.output else ""
            return Attempt(
                complaint=f"It gets {result.verdict} on this input:\n{describe_input(problem.interface, test.input)}\n"
                f"Expected:\n{test.answer.excerpt()}\nIts output:\n{output}\n{result.message[-500:]}"
            )
    return Attempt(program)
