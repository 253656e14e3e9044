"""Check a batch of paid completions with the forge's own stages. Nothing here writes to the RUN."""

from collections.abc import Sequence
from dataclasses import dataclass

from hardcase.findings import Finding, FindingKind
from hardcase.forging.context import Context
from hardcase.forging.stages.calibration import Answered
from hardcase.forging.stages.hardening import empty_matrix, harden
from hardcase.hardening.confirming import Failure, confirmed_failures
from hardcase.hardening.growing import new_tests, pruned
from hardcase.hardening.jury import Jury
from hardcase.oracle.findings import vote_findings
from hardcase.oracle.protocol import CandidateInput
from hardcase.problem import Program, Test
from hardcase.quality.matrix import Fault, KillMatrix
from hardcase.statement.hints import allows_any_answer

_MOST_DOUBTS = 3


@dataclass(frozen=True)
class Earlier:
    """What earlier checks of the problem have left."""

    tests: tuple[Test, ...]
    """The tests that they added to the forged suite."""
    wrong: Sequence[tuple[Program, Test]]
    dissenters: Sequence[Program]


@dataclass(frozen=True)
class Checked:
    failures: Sequence[Failure]
    tests: tuple[Test, ...]
    """The tests that are to follow the forged ones."""
    matrices: Sequence[KillMatrix]
    findings: Sequence[Finding]
    dissenters: Sequence[Program]


def check(context: Context, answered: Answered, programs: Sequence[Program], earlier: Earlier, room: int) -> Checked:
    """`room` is the most tests that may follow the forged ones. Raises `RepliesPending` if the model is to be asked."""
    oracle, start = answered.oracle, empty_matrix(context, answered)
    start.add(answered.tests, [Fault(program, "user") for program in programs])
    searched = harden(context, answered, start)
    matrix, doubts = searched.value

    voting = list(dict.fromkeys([*programs, *earlier.dissenters]))
    has_checker = answered.problem.brings_checker or context.model.has_reply_to("checker")
    lacks_checker = not has_checker and allows_any_answer(answered.problem.statement)
    jury = Jury(context.executor, answered.problem, oracle.written, voting, lacks_checker)
    failures = confirmed_failures(context, answered, matrix, jury)
    for program, guess in sorted(matrix.undecided, key=lambda pair: pair[1].input.size)[:_MOST_DOUBTS]:
        jury.note_if_beaten(oracle, program, guess)
    votes = oracle.answer(
        [CandidateInput(data, "search") for data in sorted(doubts, key=lambda d: d.size)[:_MOST_DOUBTS]]
    )
    outvoted = [finding for finding in vote_findings(oracle, votes) if finding.kind is FindingKind.PROGRAM_DISSENT]
    findings = [*jury.findings, *searched.findings, *outvoted]

    tests, matrices = [*earlier.tests, *new_tests(context, answered, matrix, jury, failures)], [matrix]
    if len(tests) > max(room, len(earlier.tests)):
        wrong = [*earlier.wrong, *((failure.program, failure.test) for failure in failures)]
        tests, kills = pruned(context, answered, tests, wrong, room * 3 // 4)
        matrices.append(kills)
        if len(tests) > room:
            message = f"The suite is full: it would take {len(tests)} added tests to keep every kill, and {room} fit."
            tests, findings = list(earlier.tests), [*findings, Finding(FindingKind.TESTS_OVER_CAP, "note", message)]
    return Checked(failures, tuple(tests), matrices, findings, jury.dissenters)
