"""Challenge a validator with inputs that a model wrote from the statement alone."""

from collections.abc import Sequence

from hardcase.agents.cases import write_cases
from hardcase.agents.desk import Desk
from hardcase.agents.loop import Brief
from hardcase.agents.referee import Dispute, settle
from hardcase.agents.text import render
from hardcase.checks.validation import validate
from hardcase.judge.tasks import Executor
from hardcase.problem import Finding, Problem, Validator


def brief(problem: Problem) -> Brief:
    return Brief("constraints", render("constraints", problem=problem))


def challenge_validator(desk: Desk, executor: Executor, validators: Sequence[Validator]) -> list[Finding]:
    """The validators must compile. With no model there are no findings."""
    script = write_cases(desk, executor, brief(desk.problem), ("INVALID", "VALID"), 1)
    if script is None:
        return []
    known = {test.input for test in desk.problem.trusted_tests}
    cases = [case for case in script.cases if case.texts[0] not in known]
    results = validate(executor, validators, [case.texts[0] for case in cases])
    disputes = [
        Dispute(case, case.group == "VALID", result.message)
        for case, result in zip(cases, results, strict=True)
        if result.valid != (case.group == "VALID")
    ]
    return settle(desk, "validator", script.source, disputes)
