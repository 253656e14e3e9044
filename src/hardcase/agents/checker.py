"""The checker agent."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import get_args

from hardcase.agents.desk import Desk
from hardcase.agents.loop import Attempt, converse
from hardcase.agents.requirements import challenge_checker
from hardcase.agents.text import CPP_TAGS, blocks
from hardcase.agents.tool import repair, tool_brief
from hardcase.checks.checker_probes import probe_checker
from hardcase.judge.tasks import Executor
from hardcase.problem import Checker, Comparison, ComparisonKind, CustomChecker, Problem, Program

_KINDS = [kind for kind in get_args(ComparisonKind) if kind != "icpc"]
_NO_CHECKER = f"Give a ```cpp block, or a ```comparison block with one of {', '.join(_KINDS)} and at most a tolerance."


def brings_checker(problem: Problem) -> bool:
    return problem.package or isinstance(problem.checker, CustomChecker) or problem.checker.kind != "default"


def write_checker(desk: Desk, executor: Executor, problem: Problem) -> Attempt[Checker]:
    probe = partial(_probe, desk, executor, problem, ())
    return converse(desk, tool_brief("checker", problem), partial(_check, problem, probe))


def verify_checker(desk: Desk, executor: Executor, problem: Problem, correct: Sequence[Program]) -> Attempt[Checker]:
    """Probe the problem's checker on its tests, and have it repaired if it fails.

    Where the problem has validators, a model also challenges the checker.
    """
    checker, probe = problem.checker, partial(_probe, desk, executor, problem, correct)
    shown = checker.program if isinstance(checker, CustomChecker) else Program(checker.kind, "comparison")
    return repair(desk, "checker", shown, probe(checker), partial(_check, problem, probe))


def _check(problem: Problem, probe: Callable[[Checker], Attempt[Checker]], reply: str) -> Attempt[Checker]:
    stated = problem.checker if isinstance(problem.checker, Comparison) else Comparison()
    checker = _read(reply, stated.tolerance)
    return Attempt(complaint=_NO_CHECKER) if checker is None else probe(checker)


def _read(reply: str, tolerance: float) -> Checker | None:
    found = blocks(reply, "comparison", *CPP_TAGS)
    if not found:
        return None
    if found[-1].tag != "comparison":
        return CustomChecker(Program(found[-1].body, "cpp", "checker.cpp"))
    word, *rest = found[-1].body.lower().split() or [""]
    try:
        tolerance = float(rest[0]) if rest else tolerance
    except ValueError:
        return None
    return next((Comparison(kind, tolerance) for kind in _KINDS if kind == word and 0 <= tolerance < 1), None)


def _probe(
    desk: Desk, executor: Executor, problem: Problem, correct: Sequence[Program], checker: Checker
) -> Attempt[Checker]:
    problem = replace(problem, checker=checker)
    findings = probe_checker(executor, problem, correct)
    if any(finding.kind == "checker-compile" for finding in findings):
        return Attempt(findings=tuple(findings))
    if problem.validators and not any(finding.level == "error" for finding in findings):
        findings += challenge_checker(desk, executor, problem, correct)
    return Attempt(checker, findings=tuple(findings))
