"""Gather wrong programs, look for inputs that kill them, and select a small suite that keeps every kill."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from hardcase.agents.faults import write_faults
from hardcase.agents.hacker import hack
from hardcase.agents.replay import side_by_side
from hardcase.blob import Blob
from hardcase.faults.mutants import mutants
from hardcase.faults.search import InputSearch
from hardcase.findings import Finding, FindingKind
from hardcase.forging.context import Context, StageResult
from hardcase.forging.stages.answering import doubts_in
from hardcase.forging.stages.calibration import Answered
from hardcase.forging.stages.inputs import base_command
from hardcase.forging.stages.panel import Panel
from hardcase.kinds.table import kind_of
from hardcase.oracle.findings import refusal_findings
from hardcase.oracle.protocol import UNSETTLED, refused
from hardcase.problem import Problem, Program, Test
from hardcase.quality.matrix import Fault, KillMatrix
from hardcase.quality.selection import Candidate, select
from hardcase.tools.validation import validate

HACKS = 4
"""How many surviving faults the model is asked about, for each level of effort."""
_COMPILED_MUTANTS, _INTERPRETED_MUTANTS = 12, 36
"""For each level of effort. A compiled mutant costs a build, so there are fewer."""
_MUTATED_PROGRAMS = 6
_FEW_LABELLED = 3
_LIKELIEST_WRONG_FIRST = ("labelled", "user", "model", "mutant")


def gather_faults(
    context: Context, reference: Program | None, panel: Panel, answered: Answered, given: Sequence[Fault]
) -> StageResult[KillMatrix]:
    """Run the labelled wrong programs, the given ones, the model's and mutants on the tests so far."""
    problem, settings, voters = answered.problem, context.settings, answered.oracle.programs
    faults = [Fault(program, "labelled") for program in problem.incorrect]
    faults += [Fault(fault.program, fault.origin) for fault in given]
    faults += [Fault(program, "model") for program in panel.demoted]
    if settings.harden != "search":
        write = partial(
            write_faults,
            context.model,
            context.executor,
            reference if reference and reference not in panel.demoted else voters[0],
        )
        written = side_by_side(*(partial(write, sample) for sample in range(settings.effort)))
        faults += [Fault(program, "model") for programs in written for program in programs]
    # The wrong solutions of a script of pitfalls predict real mistakes better than mutants do, and cost less.
    if not answered.pitfalls or settings.effort > 1:
        # Each correct program splits the problem into cases in its own way, so mutants of several find more gaps.
        parents = [*voters, *(p for p in panel.programs if p not in voters and p.is_python)][:_MUTATED_PROGRAMS]
        factor = settings.effort * (2 if len(problem.incorrect) < _FEW_LABELLED else 1)
        faults += mutants_of(problem, parents, factor, settings.seed)
    matrix = empty_matrix(context, answered)
    matrix.add(answered.tests, faults)
    return StageResult(matrix, _unused(given, matrix))


def harden(context: Context, answered: Answered, start: KillMatrix) -> StageResult[tuple[KillMatrix, list[Blob]]]:
    """Return a matrix with more tests: first from the search, then from the model for the faults that survive it.

    Also return the inputs on which the trusted programs turned out to differ.
    """
    settings, oracle, matrix, answers = context.settings, answered.oracle, start.copy(), [*answered.pitfall_answers]
    if settings.harden != "model":
        search = InputSearch(context.executor, oracle, matrix, answered.divisor, answered.answers, answered.pitfalls)
        answers += search.run(settings.effort, settings.seed)
    if settings.harden != "search":
        # Most mutants that survive are correct, so tokens go to them only at a higher effort.
        alive = [fault for fault in matrix.survivors if fault.origin != "mutant" or settings.effort > 1]
        alive.sort(key=lambda fault: _LIKELIEST_WRONG_FIRST.index(fault.origin))
        ask = partial(hack, context.model, context.executor, oracle, matrix)
        hacks = side_by_side(*(partial(ask, fault) for fault in alive[: HACKS * settings.effort]))
        matrix.add(answer.test for found in hacks for answer in found if answer.test)
        answers += [answer for found in hacks for answer in found]
    return StageResult((matrix, doubts_in(oracle, answers)), refusal_findings(oracle, refused(answers, *UNSETTLED)))


def select_tests(context: Context, answered: Answered, matrix: KillMatrix) -> StageResult[tuple[Test, ...]]:
    problem, tests, max_tests = answered.problem, list(matrix.tests.values()), context.settings.max_tests
    killer_sets = list(dict.fromkeys(frozenset(fault.killers) for fault in matrix.faults))
    kept = {test.input for test in problem.tests} if problem.policy.keep_tests else set()
    checked = validate(context.executor, problem.validators, [test.input for test in tests], bounds=True)
    candidates = [
        Candidate(
            test,
            frozenset(index for index, killers in enumerate(killer_sets) if test.input.digest in killers),
            validity.bounds_hit,
            base_command(test),
            answered.traits.get(test.input, frozenset()).union(("feature", each) for each in features),
            required=test.origin == "sample" or test.input in kept,
        )
        for test, validity, features in zip(tests, checked, kind_of(problem).features(tests), strict=True)
    ]
    selection = select(candidates, max_tests)
    if problem.policy.keep_tests:
        return StageResult((*problem.tests, *(test for test in selection.tests if test.input not in kept)))
    message = f"The samples and the tests that keep every kill are {selection.cover}, more than --max-tests."
    over_cap = [Finding(FindingKind.TESTS_OVER_CAP, "note", message)] if selection.cover > max_tests else []
    return StageResult(selection.tests, over_cap)


def empty_matrix(context: Context, answered: Answered) -> KillMatrix:
    return KillMatrix(context.executor, context.second_executor, answered.problem, answered.divisor)


def mutants_of(problem: Problem, programs: Sequence[Program], factor: int, seed: int) -> list[Fault]:
    """Return `factor` times the usual number of mutants, spread evenly over the programs."""
    made = []
    for program in programs:
        count = factor * (_INTERPRETED_MUTANTS if program.is_python else _COMPILED_MUTANTS)
        for mutant in mutants(program, count // len(programs), seed, from_main=kind_of(problem).has_main_program):
            made.append(Fault(replace(mutant, name=f"{program.name}: {mutant.name}"), "mutant"))
    return made


def _unused(given: Sequence[Fault], matrix: KillMatrix) -> list[Finding]:
    """Report the user's programs that the matrix dropped."""
    programs = [fault.program for fault in given if fault.origin == "user"]
    used = {fault.program.digest for fault in matrix.faults}
    left = [program for program in programs if program.digest not in used]
    if not left:
        return []
    message = (
        f"{len(left)} of the {len(programs)} programs of --faults are left out: they cannot be built here, fail every "
        f"test, or change their verdict on a rerun. One is {left[0].name}, in the language {left[0].language!r}."
    )
    return [Finding(FindingKind.PROGRAM_SKIPPED, "note", message)]
