"""Challenge a validator with inputs that a model wrote from the statement alone."""

from hardcase.agents.loop import Brief
from hardcase.agents.text import render
from hardcase.problem import Problem


def brief(problem: Problem) -> Brief:
    return Brief("constraints", render("constraints", problem=problem))
