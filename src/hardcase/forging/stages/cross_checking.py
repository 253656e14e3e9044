"""Decide which programs can be trusted to give answers, when the given ones are too few or disagree.

A model-written brute force checks every efficient program on many small inputs. A program that differs from it is
demoted to a wrong program, and the model writes another. More programs are asked for only while the evidence is thin.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

from hardcase.agents.replay import side_by_side
from hardcase.agents.solution import SLOWER, write_brute_force, write_efficient
from hardcase.blob import Blob
from hardcase.findings import Finding, FindingKind
from hardcase.forging.context import Context, NoSuite, StageResult
from hardcase.forging.stages.answering import Votes, usable_programs
from hardcase.forging.stages.panel import ENOUGH_PROGRAMS, Panel
from hardcase.judge.jobs import JudgeJob
from hardcase.judge.kinds import describe_input
from hardcase.kinds.table import kind_of
from hardcase.oracle.brute_force import Comparer
from hardcase.oracle.protocol import CandidateInput, Refusal
from hardcase.oracle.small_inputs import BRUTE_FORCE_SECONDS, small_inputs
from hardcase.problem import Problem, Program, Test, Verdict
from hardcase.quality.votes import independent

MOST_SOLUTIONS = 5
MOST_BRUTE_FORCES = 3
FEWEST_CHECKS = 20
"""A brute force is evidence only if it finishes this many inputs, or all that could be found."""
_MOST_VOTERS = 5
_SLOW_DIVISOR = 6
_MOST_DOUBTS, _MOST_KEPT = 3, 12
"""How many inputs on which programs differ are examined, and how many become candidate tests."""


def gather_programs(context: Context, problem: Problem, given: Sequence[Program]) -> StageResult[Panel]:
    """Return the given programs, and model-written ones if fewer than two independent ones pass the official tests."""
    panel = Panel(tuple(given), vague=kind_of(problem).is_vague(problem))
    if problem.policy.keep_tests or not context.can_ask:  # a setter's solution needs no second opinion
        return StageResult(panel)
    usable = independent(usable_programs(context.executor, problem, given, ENOUGH_PROGRAMS, problem.trusted_tests))
    # If all given programs fail, the checker or an official answer is the likelier culprit.
    if len(usable) == ENOUGH_PROGRAMS or (given and not usable):
        return StageResult(panel)
    confirmed = _passed_by(context, problem, usable[0]) if usable and panel.vague else ()
    panel = replace(panel, needs_check=True, required=problem.trusted_tests + confirmed)
    panel = _with_more_solutions(context, problem, panel, len(given) + ENOUGH_PROGRAMS - len(usable))
    if not panel.programs:
        why = context.model.refusal or f"none of {MOST_SOLUTIONS} passes the samples and the official tests"
        raise NoSuite("failed", f"the model wrote no usable solution: {why}")
    return StageResult(panel)


def _passed_by(context: Context, problem: Problem, program: Program) -> tuple[Test, ...]:
    """Return the stored tests that the program passes. With a vague statement, they are part of its meaning."""
    stored = [test for test in problem.tests if not test.trusted]
    results = context.executor.submit(JudgeJob.of(problem, program, stored, max_failures=None, max_timeouts=1)).result()
    return tuple(test for test, result in zip(stored, results.tests, strict=False) if result.verdict is Verdict.AC)


def cross_check(
    context: Context, problem: Problem, panel: Panel, votes: Votes, doubts: Sequence[Blob]
) -> StageResult[Panel]:
    """`doubts` are valid inputs on which the programs were seen to differ."""
    written = [program for program in votes.candidates if program in panel.written]
    given = usable_programs(context.executor, problem, [p for p in votes.candidates if p not in written], _MOST_VOTERS)
    smallest = sorted(doubts, key=lambda data: data.size)
    panel = replace(
        panel,
        programs=(*given, *written),
        needs_check=False,
        examined=panel.examined.union(doubts),
        # They go to the next vote, which reports any that is still unsettled.
        counterexamples=panel.counterexamples + tuple(CandidateInput(data, "search") for data in smallest[:_MOST_KEPT]),
    )
    known = [answer.candidate.input for answer in votes.answers if answer.refusal is not Refusal.INVALID]
    return _CrossCheck(context, problem, panel, known, smallest[:_MOST_DOUBTS], votes.divisor).run()


@dataclass
class _CrossCheck:
    context: Context
    problem: Problem
    panel: Panel
    known: list[Blob]
    doubts: list[Blob]
    divisor: int
    findings: list[Finding] = field(default_factory=list)

    def run(self) -> StageResult[Panel]:
        executor, problem = self.context.executor, self.problem
        self._naive = Comparer(executor, problem, BRUTE_FORCE_SECONDS)
        self._efficient = Comparer(executor, problem, SLOWER * problem.limits.seconds)
        first, *others = self.panel.programs
        shrunk = [self._efficient.shrunk(data, first, others) for data in self.doubts]
        inputs = small_inputs(
            executor, problem, [*shrunk, *self.known], self.panel.programs, self.context.settings.seed
        )
        # A program that is slow even on tiny inputs is checked on an even sample of them.
        step = max(min(self.divisor // _SLOW_DIVISOR, len(inputs) // (3 * FEWEST_CHECKS)), 1)
        self._inputs = list(dict.fromkeys([*(data for data in shrunk if data in inputs), *inputs[::step]]))
        self._brute_forces = self._written_brute_forces()
        self._brute_force = next(self._brute_forces, None)
        if self._brute_force is None:
            # Independent given programs need no brute force. Their vote stands, and is an error if it has no majority.
            given = independent([program for program in self.panel.programs if program not in self.panel.written])
            message = "The model wrote no brute force that passes the samples and finishes small inputs."
            self.findings.append(Finding(FindingKind.TESTS_UNVERIFIED, "note" if len(given) > 1 else "error", message))
        elif self.panel.vague:
            # Where the statement leaves the inputs open, a difference need not be a mistake, so no one is demoted.
            self.panel = replace(self.panel, brute_force=self._brute_force[0])
        else:
            while self._demote_on_small_inputs() or self._demote_on_large_inputs():
                self.panel = _with_more_solutions(self.context, problem, self.panel, ENOUGH_PROGRAMS)
            self.panel = replace(self.panel, brute_force=self._brute_force[0])
        if not self.panel.programs:
            raise NoSuite("failed", "no program agrees with the brute force on small inputs", self.findings)
        return StageResult(self.panel, [*self.findings, *self.panel.findings])

    def _written_brute_forces(self) -> Iterator[tuple[Program, list[Test]]]:
        """Yield each brute force that finishes enough inputs, with its answers. The model is asked only on demand."""
        for sample in range(MOST_BRUTE_FORCES):
            program = write_brute_force(
                self.context.model, self.context.executor, _with_required(self.problem, self.panel), sample
            )
            tests = self._naive.tests_by(program, self._inputs) if program else []
            if program and len(tests) >= max(min(FEWEST_CHECKS, len(self._inputs) // 2), 1):
                yield program, tests

    def _demote_on_small_inputs(self) -> bool:
        """Demote the programs that differ from the brute force, where some other program confirms its answer."""
        assert self._brute_force
        (brute_force, tests), programs = self._brute_force, self.panel.programs
        losers = {program: failed[0] for program, failed in self._naive.failures(programs, tests).items() if failed}
        disputed = list(losers.values())
        failed = self._naive.failures(programs, disputed, None)
        unconfirmed = [test for test in disputed if all(test in failed[program] for program in programs)]
        given = [program for program in programs if program not in self.panel.written]
        against_all_given = bool(given) and all(program in losers for program in given)
        # A given program was accepted by a judge, so one model's reading of the statement is not enough against it.
        if unconfirmed or against_all_given:
            second = next((each for each in self._brute_forces if self._naive.finishes(each[0], disputed)), None)
            if second is None:
                self._too_little_evidence("The programs differ from the brute force, and no second one confirms it.")
                return False
            if self._naive.failures([second[0]], disputed)[second[0]]:  # the first brute force is the odd one out
                self._brute_force = second
                return self._demote_on_small_inputs()
            self._brute_forces = chain([second], self._brute_forces)
        shared = [test for test in disputed if all(test in failed[program] for program in given)]
        if shared and len(independent(given)) > 1:
            shown = describe_input(self.problem.interface, shared[0].input)
            self._too_little_evidence(f"Two brute forces differ from all the given programs.\nInput: {shown!r}")
            return False
        for program, test in losers.items():
            smaller = self._naive.tests_by(brute_force, [self._naive.shrunk(test.input, brute_force, [program])])
            self._demote(program, smaller[0] if smaller else test, "the brute force")
        return bool(losers)

    def _demote_on_large_inputs(self) -> bool:
        """Settle the doubts that the brute force cannot reach by a vote, with a further program if there is a tie."""
        programs = self.panel.programs
        for data in self.doubts:
            votes = [test for program in programs for test in self._efficient.tests_by(program, [data], 1)]
            against = [
                [p for p, failed in self._efficient.failures(programs, [test]).items() if failed] for test in votes
            ]
            test, losers = min(zip(votes, against, strict=True), key=lambda pair: len(pair[1]), default=(None, []))
            agreeing = len(votes) - sum(bool(self._efficient.tests_by(program, [data], 1)) for program in losers)
            if agreeing >= ENOUGH_PROGRAMS and not losers:
                continue
            if test and agreeing >= max(ENOUGH_PROGRAMS, 2 * len(losers)):
                for program in losers:
                    self._demote(program, test, f"{agreeing} programs that agree with the brute force")
                return True
            larger = _with_more_solutions(self.context, self.problem, self.panel, len(programs) + 1)
            self.panel = larger
            if len(larger.programs) > len(programs):
                return True
        return False

    def _demote(self, program: Program, test: Test, witness: str) -> None:
        panel, candidate = self.panel, CandidateInput(test.input, "search", f"against {program.name}")
        remaining = tuple(other for other in panel.programs if other != program)
        self.panel = replace(
            panel,
            programs=remaining,
            demoted=(*panel.demoted, program),
            counterexamples=(*panel.counterexamples, candidate),
        )
        if program not in panel.written:
            message = (
                f"{program.name} is labelled correct, but differs from {witness}, so it gives no answers.\n"
                f"Input: {describe_input(self.problem.interface, test.input)!r}\nAnswer: {test.answer.excerpt()!r}"
            )
            self.panel = replace(
                self.panel, findings=(*panel.findings, Finding(FindingKind.PROGRAM_EXPOSED, "note", message))
            )

    def _too_little_evidence(self, message: str) -> None:
        self.findings.append(Finding(FindingKind.TESTS_UNVERIFIED, "error", message))


def _with_required(problem: Problem, panel: Panel) -> Problem:
    return replace(problem, tests=panel.required or problem.trusted_tests)


def _with_more_solutions(context: Context, problem: Problem, panel: Panel, count: int) -> Panel:
    """Ask the model for efficient programs until the panel has `count`, or the model has had its last try."""
    while (missing := min(count - len(panel.programs), MOST_SOLUTIONS - panel.requests)) > 0:
        write = partial(write_efficient, context.model, context.executor, _with_required(problem, panel))
        found = side_by_side(*(partial(write, panel.requests + n) for n in range(missing)))
        new = tuple(program for program in found if program)
        panel = replace(
            panel, programs=panel.programs + new, written=panel.written + new, requests=panel.requests + missing
        )
    return panel
