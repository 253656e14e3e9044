"""The first requests of the agents that write a problem's tools: its validator, checker and generator."""

from collections.abc import Sequence

from hardcase.agents.loop import Brief
from hardcase.agents.text import CPP_TAGS, last_block, render
from hardcase.problem import Problem, Program


def tool_brief(agent: str, problem: Problem, brought: Program | None = None, objections: Sequence[str] = ()) -> Brief:
    """Ask for a new tool, or for the repair of one that the problem brought."""
    prompt = render(agent, problem=problem, brought=brought, objections=objections)
    return Brief(agent, prompt, brought.digest if brought else "")


def program_in(reply: str, name: str) -> Program | None:
    source = last_block(reply, *CPP_TAGS)
    return None if source is None else Program(source, "cpp", name)
