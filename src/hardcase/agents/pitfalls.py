"""The agent that writes a problem's pitfalls: likely wrong solutions, and special cases. It sees only the statement."""

from functools import partial

from hardcase.agents.loop import Attempt, Prompt, run_agent
from hardcase.agents.replay import ReplayModel
from hardcase.agents.templates import render
from hardcase.faults.pitfalls import PitfallScript
from hardcase.judge.jobs import Executor
from hardcase.llm.markdown import last_block
from hardcase.problem import Problem

AGENT = "pitfalls"
FIRST_SEED = "0"


def prompt(problem: Problem) -> Prompt:
    return Prompt(AGENT, render(AGENT, problem))


def write_pitfalls(model: ReplayModel, executor: Executor, problem: Problem) -> PitfallScript | None:
    """Return a script that gives some input that the problem's validators accept."""
    return run_agent(model, prompt(model.problem), partial(_check, executor, problem), rounds=2).value


def _check(executor: Executor, problem: Problem, reply: str) -> Attempt[PitfallScript]:
    source = last_block(reply, "python", "python3", "py")
    if source is None:
        return Attempt(complaint="The reply has no ```python block.")
    script = PitfallScript(source)
    drawn = script.draw(executor, problem, FIRST_SEED)
    return Attempt(script) if drawn.valid else Attempt(complaint=drawn.complaint)
