"""Answer an input with its official answer, or else by a strict majority of the trusted programs."""

import statistics
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from hardcase.blob import Blob
from hardcase.judge.jobs import CheckCase, CheckJob, CheckResult, Execution, Executor, JudgeJob, RunJob
from hardcase.oracle.protocol import Answer, CandidateInput, Refusal
from hardcase.oracle.small_inputs import MOST_BYTES, easiest_first
from hardcase.problem import Evidence, Problem, Program, Test, Verdict
from hardcase.tools.validation import validate

_BRUTE_VOTE_SECONDS = 0.1
_TOO_SLOW = "No majority of the correct programs finishes it within the limits."


@dataclass(frozen=True)
class MajorityOracle:
    executor: Executor
    problem: Problem
    programs: tuple[Program, ...]
    """The programs that vote on every input."""
    time_limit: float
    """The time limit for voters. It is higher than the problem's limit, which is calibrated from their times."""
    allowed_seconds: float
    """An input is too slow to be a test when the median voter takes longer than this."""
    reserves: Callable[[], Sequence[Program]] = tuple
    """Returns more correct programs. They are built and asked only when the first vote is not unanimous."""
    multipliers: Mapping[str, float] = field(default_factory=dict)
    written: tuple[Program, ...] = ()
    """The programs that a model wrote. If there are any, every answer needs two programs that agree."""
    brute_force: Program | None = None
    """A program that votes on the small inputs that it finishes quickly. Its vote can veto an answer."""
    unanimous: bool = False
    """If true, an input on which any two programs differ is refused as ambiguous."""

    def answer(self, candidates: Sequence[CandidateInput]) -> list[Answer]:
        checked = validate(self.executor, self.problem.validators, [candidate.input for candidate in candidates])
        answers = [
            Answer(candidate)
            if result.valid
            else Answer(candidate, None, Refusal.INVALID, f"Invalid: {result.message}")
            for candidate, result in zip(candidates, checked, strict=True)
        ]
        answers = self._vote(answers, [index for index, result in enumerate(checked) if result.valid], self.programs)
        open_refusals = (Refusal.DISPUTED, Refusal.CHECKER_FAILS, Refusal.SLOW)
        unsure = [index for index, answer in enumerate(answers) if answer.dissenters or answer.refusal in open_refusals]
        return self._vote(answers, unsure, reserves) if unsure and (reserves := self.reserves()) else answers

    def guess(self, candidates: Sequence[CandidateInput]) -> list[Test]:
        [runs] = self._run(self.programs[:1], candidates)
        pairs = zip(candidates, runs, strict=False)
        return [candidate.with_answer(run.stdout) for candidate, run in pairs if run.verdict is Verdict.AC]

    def doubted(self, guesses: Sequence[Test]) -> list[Test]:
        """Return, for each other voter, the smallest guess that it fails."""
        ordered = sorted(guesses, key=lambda test: test.input.size)
        jobs = [JudgeJob.of(self.problem, voter, ordered, seconds=self.time_limit) for voter in self.programs[1:]]
        pending = [self.executor.submit(replace(job, share_process=True)) for job in jobs]
        judgements = [future.result() for future in pending]
        failed = {len(j.tests) - 1 for j in judgements if j.verdict in (Verdict.WA, Verdict.RE)}
        return [ordered[index] for index in sorted(failed)]

    def seconds(self, program: Program, run: Execution) -> float:
        """Return a run's time, divided by its language's time multiplier."""
        return run.seconds / self.multipliers.get(program.language, 1.0)

    def _run(self, programs: Sequence[Program], candidates: Sequence[CandidateInput]) -> list[tuple[Execution, ...]]:
        task, inputs = self.problem.task.with_seconds(self.time_limit), [candidate.input for candidate in candidates]
        pending = [self.executor.submit(RunJob.of(task, program, inputs, max_timeouts=2)) for program in programs]
        return [future.result().runs for future in pending]

    def _vote(self, answers: Sequence[Answer], indices: list[int], programs: Sequence[Program]) -> list[Answer]:
        """Run the programs on the inputs of the answers at `indices`, add their votes, and recount those answers."""
        # Run the smallest inputs first: a program is stopped after two time-outs, which are likeliest on large inputs.
        indices = sorted(indices, key=lambda index: answers[index].candidate.input.size)
        results = self._run(programs, [answers[index].candidate for index in indices])
        naive = self._run_brute_force([answers[index] for index in indices])
        ballots = {}
        for turn, index in enumerate(indices):
            new = [(program, runs[turn]) for program, runs in zip(programs, results, strict=True) if turn < len(runs)]
            old = answers[index]
            ballot = Answer(old.candidate, runs=(*old.runs, *new, *naive.get(old.candidate.input, ())))
            # A model-written program may be slow by design, so it counts as a voter only on inputs that it finishes.
            given = sum(program not in self.written for program in programs)
            finished = sum(program not in self._given for program, _ in finished_runs(ballot) if not old.runs)
            ballots[index] = replace(ballot, asked=old.asked + given + finished)
        cases = dict.fromkeys(
            CheckCase(ballot.candidate.input, output, proposal)
            for ballot in ballots.values()
            for proposal in (*_proposals(ballot), *_outputs(ballot))
            for output in (proposal, *_outputs(ballot))
        )
        done = self.executor.submit(CheckJob(self.problem.task, tuple(cases))).result()
        checks = dict(zip(cases, done.rulings, strict=True))
        return [self._count(ballots[i], checks) if i in ballots else answer for i, answer in enumerate(answers)]

    @property
    def _given(self) -> list[Program]:
        return [program for program in self.programs if program not in self.written]

    def timed_runs(self, answer: Answer) -> list[float]:
        """Return the times that decide if an input is too slow: the given programs' times, or else the fastest one."""
        finished = [(program, run) for program, run in finished_runs(answer) if program != self.brute_force]
        times = [
            self.seconds(program, run) for program, run in finished if not self._given or program not in self.written
        ]
        return times if self._given else sorted(times)[:1]

    def _run_brute_force(self, answers: Sequence[Answer]) -> dict[Blob, list[tuple[Program, Execution]]]:
        fresh = (answer.candidate.input for answer in answers if not answer.runs)
        inputs = easiest_first(data for data in fresh if data.size <= MOST_BYTES)
        if self.brute_force is None or not inputs:
            return {}
        job = RunJob.of(self.problem.task.with_seconds(_BRUTE_VOTE_SECONDS), self.brute_force, inputs, max_timeouts=1)
        runs = self.executor.submit(job).result().runs
        # A brute force may exhaust the stack or the memory, so its crash does not count as a vote.
        return {
            data: [(self.brute_force, run)]
            for data, run in zip(inputs, runs, strict=False)
            if run.verdict in (Verdict.AC, Verdict.WA)
        }

    def _evidence(self, candidate: CandidateInput, answer: Blob, supporters: Sequence[Program]) -> tuple[Evidence, ...]:
        holds: dict[Evidence, bool] = {
            "official": candidate.official,
            "stored": candidate.origin == "stored" and candidate.answer == answer,
            "given programs": any(p != self.brute_force and p not in self.written for p in supporters),
            "brute force": self.brute_force in supporters,
            "agreement": len(supporters) >= 2,
        }
        return tuple(evidence for evidence, is_so in holds.items() if is_so)

    def _count(self, ballot: Answer, checks: Mapping[CheckCase, CheckResult]) -> Answer:
        candidate = ballot.candidate
        # A crash is a vote against every answer, since it suggests that the input breaks a constraint.
        votes, times = finished_runs(ballot), self.timed_runs(ballot)
        if not times or statistics.median_low(times) > self.allowed_seconds:
            return replace(ballot, refusal=Refusal.SLOW, explanation=_TOO_SLOW)

        def check(output: Blob, answer: Blob) -> CheckResult:
            return checks[CheckCase(candidate.input, output, answer)]

        for proposal in _proposals(ballot):
            against = [
                (program, run)
                for program, run in votes
                if run.verdict is not Verdict.AC or check(run.stdout, proposal).verdict is not Verdict.AC
            ]
            dissenters = tuple(program for program, _ in against)
            supporters = [program for program, _ in votes if program not in dissenters]
            test = candidate.with_answer(proposal, self._evidence(candidate, proposal, supporters))
            accepted = replace(ballot, test=test, dissenters=dissenters)
            if candidate.official and check(proposal, proposal).verdict is Verdict.AC:
                return accepted
            # A data set's stored answer counts as one more vote against any different answer.
            electorate = ballot.asked + (candidate.has_vote and candidate.answer != proposal)
            vetoed = self.brute_force in dissenters or (self.unanimous and dissenters)
            if vetoed or 2 * len(supporters) <= electorate or (self.written and len(supporters) < 2):
                if not against and electorate == ballot.asked:
                    return replace(ballot, refusal=Refusal.SLOW, explanation=_TOO_SLOW)
                continue
            for program, run in against:
                failed = run.verdict is Verdict.AC and check(run.stdout, proposal).verdict is Verdict.JE
                if failed and check(run.stdout, run.stdout).verdict is Verdict.AC:
                    why = f"{program.name} beats the majority's answer: {check(run.stdout, proposal).message}"
                    return replace(ballot, refusal=Refusal.BEATEN, explanation=why)
            return accepted
        # Only test code makes a run `WA` by itself.
        if self._given and all(run.verdict is Verdict.WA for _, run in votes):
            return replace(ballot, refusal=Refusal.FAILED, explanation=votes[0][1].stderr[-300:])
        own = [check(output, output) for output in _outputs(ballot)]
        if own and all(result.verdict is Verdict.JE for result in own):
            why = f"The checker fails on every correct program's output: {own[0].message[-300:]}"
            return replace(ballot, refusal=Refusal.CHECKER_FAILS, explanation=why)
        said = [run.stdout.excerpt(80).strip() if run.verdict is Verdict.AC else "(a crash)" for _, run in votes]
        if candidate.has_vote and candidate.answer is not None and candidate.answer not in _outputs(ballot):
            said.append(f"{candidate.answer.excerpt(80).strip()} (the stored answer)")
        why = f"No majority of the correct programs agrees on its answer. They gave: {' | '.join(said)}"
        return replace(ballot, refusal=Refusal.AMBIGUOUS if self.unanimous else Refusal.DISPUTED, explanation=why)


def finished_runs(answer: Answer) -> list[tuple[Program, Execution]]:
    """Return the runs that printed an output or crashed. A run that exceeded a limit says nothing about the answer."""
    return [(program, run) for program, run in answer.runs if run.verdict in (Verdict.AC, Verdict.WA, Verdict.RE)]


def _outputs(ballot: Answer) -> list[Blob]:
    """Return the distinct outputs, the most common first."""
    printed = Counter(run.stdout for _, run in ballot.runs if run.verdict is Verdict.AC)
    return [output for output, _ in printed.most_common()]


def _proposals(ballot: Answer) -> list[Blob]:
    """Return the outputs that may become the answer, in the order in which they are considered."""
    given = [] if ballot.candidate.answer is None else [ballot.candidate.answer]
    return given if ballot.candidate.official else [*given, *_outputs(ballot)]
