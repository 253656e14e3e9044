"""Challenge a custom checker with outputs that a model wrote from the statement alone.

Where many answers are right, only someone who has read the statement can say that an altered one is wrong.
"""

from collections.abc import Sequence

from hardcase.agents.cases import write_cases
from hardcase.agents.desk import Desk
from hardcase.agents.loop import Brief
from hardcase.agents.referee import Dispute, settle
from hardcase.agents.text import render
from hardcase.checks.validation import validate
from hardcase.judge.tasks import Call, Case, Checking, Executor, Running
from hardcase.problem import CustomChecker, Finding, Problem, Program, Verdict


def brief(problem: Problem) -> Brief:
    return Brief("requirements", render("requirements", problem=problem))


def challenge_checker(desk: Desk, executor: Executor, problem: Problem, correct: Sequence[Program]) -> list[Finding]:
    """`problem` has the checker and the validators, which must compile. The first correct program gives the answers.

    With no model, or with a built-in comparison, there are no findings.
    """
    if not isinstance(problem.checker, CustomChecker) or not correct:
        return []
    script = write_cases(desk, executor, brief(desk.problem), ("WRONG", "RIGHT"), 2)
    if script is None:
        return []
    inputs = list(dict.fromkeys(case.texts[0] for case in script.cases))
    validity = validate(executor, problem.validators, inputs)
    inputs = [data for data, result in zip(inputs, validity, strict=True) if result.valid]
    runs = executor.submit(Running(correct[0], tuple(Call((), data) for data in inputs), problem.limits)).result().runs
    answers = {data: run.stdout for data, run in zip(inputs, runs, strict=False) if run.verdict is Verdict.AC}
    cases = [case for case in script.cases if case.texts[0] in answers]
    task = Checking(problem.checker, tuple(Case(c.texts[0], c.texts[1], answers[c.texts[0]]) for c in cases))
    disputes = [
        Dispute(case, case.group == "RIGHT", ruling.message)
        for case, ruling in zip(cases, executor.submit(task).result().rulings, strict=True)
        if ruling.verdict is not (Verdict.AC if case.group == "RIGHT" else Verdict.WA)
    ]
    return settle(desk, "checker", script.source, disputes)
