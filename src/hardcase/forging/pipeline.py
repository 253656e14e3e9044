"""Forge one problem: the stages, in order."""

from dataclasses import dataclass, replace
from functools import partial

from hardcase.agents.replay import both
from hardcase.forging.context import Context
from hardcase.forging.stage_log import StageLog
from hardcase.forging.stages.answering import Votes, answer_inputs, doubts_in
from hardcase.forging.stages.calibration import calibrate
from hardcase.forging.stages.cross_checking import cross_check, gather_programs
from hardcase.forging.stages.hardening import gather_faults, harden, select_tests
from hardcase.forging.stages.measuring import measure, measure_on_mutants
from hardcase.forging.stages.panel import Panel
from hardcase.forging.stages.pitfalls import add_pitfalls
from hardcase.forging.stages.reviews import review_checker, review_crashes, review_validators
from hardcase.forging.stages.screening import screen
from hardcase.forging.stages.tools import build_checker, build_generators, build_validators
from hardcase.kinds.table import kind_of
from hardcase.problem import Problem, Test
from hardcase.quality.matrix import Fault, KillMatrix
from hardcase.store.record import Quality

MOST_CROSS_CHECKS = 2


@dataclass(frozen=True)
class Given:
    """What forging a problem starts from."""

    problem: Problem
    """The problem without its held-out programs."""
    original: Problem
    """The whole problem. Only the last stage, which changes no test, may see it."""
    held_out: frozenset[str]
    earlier_tests: tuple[Test, ...] = ()
    """The suite from the last time that the problem was forged."""
    faults: tuple[Fault, ...] = ()
    """The user's programs, and the faults of the earlier suite."""


@dataclass(frozen=True)
class Forged:
    problem: Problem
    """The problem with its suite, tools and calibrated limits."""
    candidates: tuple[Test, ...]
    """Every test that selection could choose from."""
    matrix: KillMatrix | None
    quality: Quality
    panel: Panel


def forge_problem(context: Context, given: Given, log: StageLog) -> Forged:
    """Run all stages. Raises `RepliesPending` if a model reply is missing, and `NoSuite` if no suite can be made."""
    problem = kind_of(given.problem).prepare(given.problem)
    screened = log.run("screen", screen, context, problem)
    # `both` uses no threads. It runs the second stage even if the first waits for a reply, to queue both requests.
    with_validators, with_checker = both(
        partial(log.run, "validator", build_validators, context, problem),
        partial(log.run, "checker", build_checker, context, problem, screened),
    )
    problem = replace(with_validators, checker=with_checker.checker)
    problem, panel = both(
        partial(log.run, "generator", build_generators, context, problem),
        partial(log.run, "solutions", gather_programs, context, problem, screened.correct),
    )

    def vote(problem: Problem, panel: Panel) -> Votes:
        return log.run("answers", answer_inputs, context, problem, panel, given.earlier_tests, log.by_stage["checker"])

    votes = vote(problem, panel)
    # The first repair loop. The answers can show that a tool is wrong, and a repaired tool changes the tests.
    for tool, review in (("validator", review_validators), ("checker", review_checker)):
        reviewed = log.run(tool, review, context, problem, panel, votes, log.by_stage[tool])
        if reviewed != problem:
            problem = log.run("generator", build_generators, context, reviewed)
            votes = vote(problem, panel)

    # The second repair loop. Where the programs differ, the wrong one is found and replaced, and the tests are redone.
    # `votes.trusted` is false if the programs contradict an official answer.
    doubts, matrix = doubts_in(votes.oracle, votes.answers), None
    for _ in range(MOST_CROSS_CHECKS):
        if votes.trusted and context.can_ask and not problem.policy.keep_tests and (doubts or panel.needs_check):
            checked = log.run("cross-check", cross_check, context, problem, panel, votes, doubts)
            if (reviewed := log.run("crashes", review_crashes, context, problem, checked)) != problem:
                problem = log.run("generator", build_generators, context, reviewed)
                votes = vote(problem, panel)
                doubts = doubts_in(votes.oracle, votes.answers)
                checked = log.run("cross-check", cross_check, context, problem, panel, votes, doubts)
            panel, votes = checked, vote(problem, checked)
        answered = log.run("calibrate", calibrate, context, problem, votes)
        if not (context.settings.effort and votes.trusted):
            break
        answered = log.run("pitfalls", add_pitfalls, context, answered)
        matrix = log.run("faults", gather_faults, context, screened.reference, panel, answered, given.faults)
        matrix, found = log.run("harden", harden, context, answered, matrix)
        if not context.can_ask or not (doubts := [data for data in found if data not in panel.examined]):
            break

    tests = log.run("select", select_tests, context, answered, matrix) if matrix else answered.plain_suite
    problem = replace(answered.problem, tests=tests)
    candidates = tuple(matrix.tests.values()) if matrix else answered.tests
    quality = log.run("measure", measure, context, problem, given.original, given.held_out, panel.demoted)
    if matrix and not (quality.held_out if given.held_out else quality.seen).tnr.total:
        rate = log.run("synthetic", measure_on_mutants, context, given.original, answered, matrix, tests, quality)
        quality = replace(quality, synthetic=rate)
    return Forged(problem, candidates, matrix, quality, panel)
