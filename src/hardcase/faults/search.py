"""Search for inputs that kill the faults which few tests kill so far.

The search needs no model. Its budget counts runs and not seconds, so the same seed finds the same inputs.
"""

import math
import random
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial

from hardcase.blob import Blob, digest_of
from hardcase.faults.pitfalls import PitfallScript
from hardcase.judge.jobs import Executor
from hardcase.kinds.table import kind_of
from hardcase.kinds.vocabulary import Vocabulary
from hardcase.oracle.protocol import Answer, CandidateInput, Oracle
from hardcase.oracle.small_inputs import MOST_BYTES
from hardcase.problem import Command, Generator, Limits, Problem, Test, Verdict
from hardcase.quality.matrix import LARGE_BYTES, Fault, KillMatrix, is_large
from hardcase.tools.command_mutation import CommandMutator
from hardcase.tools.generation import command_text, generate
from hardcase.tools.protocols import TOOL_LIMITS, ranges_in
from hardcase.tools.validation import validate

ROUNDS = 4
"""Rounds per level of effort."""
# The following budgets apply to each round.
COMMANDS = 40
LARGE_COMMANDS = 3
TARGETS = 16
SHRINKS = 3
SPARES = 12
"""How many small inputs to keep even though they kill no target, so that selection has variety to choose from."""
WANTED_KILLS = 2
_SMALL = replace(TOOL_LIMITS, seconds=2.0, output_bytes=LARGE_BYTES)


class InputSearch:
    """A search for killing inputs, which adds the tests that it finds to the kill matrix."""

    def __init__(
        self,
        executor: Executor,
        oracle: Oracle,
        matrix: KillMatrix,
        divisor: int,
        known: Sequence[Answer] = (),
        pitfalls: PitfallScript | None = None,
    ) -> None:
        """`divisor` divides every budget, for a problem whose programs are slow. `known` are earlier answers."""
        self._pitfalls = pitfalls
        self._too_large = min(map(_too_large, known), default=math.inf)
        self._executor, self._oracle, self._matrix, self._divisor = executor, oracle, matrix, divisor
        self._problem, self._kind = oracle.problem, kind_of(oracle.problem)
        self._validate = partial(validate, executor, self._problem.validators)
        inputs = [test.input for test in matrix.tests.values()]
        self._tried = {data.digest for data in inputs}
        checked = self._validate(inputs, bounds=True)
        self._bounds_hit = {bound for validity in checked for bound in validity.bounds_hit}
        self._ranges = ranges_in(checked)
        self._editor = self._kind.editor(self._validate, inputs)
        self._editor.learn(inputs, random.Random(0))

    def run(self, effort: int, seed: int) -> list[Answer]:
        """Return the oracle's result for every input that the search wanted to keep."""
        # A script of pitfalls has already supplied variety, so at the lowest effort only survivors are looked at.
        answers, frugal = [], self._pitfalls is not None and effort == 1
        for number in range(ROUNDS * effort):
            targets, large = (self._frugal_plan if frugal else self._full_plan)(number % ROUNDS)
            targets.sort(key=lambda fault: (fault.origin == "mutant", len(fault.killers)))
            if targets or large:
                rng = random.Random(digest_of(seed, self._problem.id, number))
                kept = self._round(rng, f"w{seed}x{number}", targets[: TARGETS * effort], large, frugal)
                found = self._oracle.answer(kept)
                self._matrix.add(answer.test for answer in found if answer.test)
                answers += found
                self._too_large = min([self._too_large, *map(_too_large, found)])
        return answers

    def _full_plan(self, round: int) -> tuple[list[Fault], bool]:
        """Return the round's targets, and whether it tries large inputs. Surviving mutants are mostly correct."""
        early = round < ROUNDS // 2
        hard = [fault for fault in self._matrix.faults if len(fault.killers) < WANTED_KILLS and not fault.timed_out]
        return [fault for fault in hard if early or fault.origin != "mutant"], early

    def _frugal_plan(self, round: int) -> tuple[list[Fault], bool]:
        """The model's survivors get one round of small inputs, since the hacker is asked about them next."""
        given = [fault for fault in self._matrix.survivors if fault.origin in ("labelled", "user")]
        if round:
            return given, bool(given) and round < ROUNDS // 2
        misses_a_maximum = any(f"{name}:max" not in self._bounds_hit for name in self._ranges)
        return self._matrix.survivors, bool(given) or misses_a_maximum

    def _round(
        self, rng: random.Random, label: str, targets: list[Fault], with_large: bool, frugal: bool
    ) -> list[CandidateInput]:
        """Make new inputs, try the targets on them, and return those worth keeping."""
        with_small = bool(targets) or not frugal
        generated = self._from_commands(rng, label, targets, large=False) if with_small else []
        self._editor.learn([candidate.input for candidate in generated], rng)
        edited = self._from_edits(rng, targets) if with_small else []
        large = self._from_commands(rng, label, targets, large=True) if with_large else []
        # Shuffle the inputs, because a slow fault is run only on the start of the list.
        small = [*generated, *edited, *(self._from_pitfalls(label) if targets else ())]
        rng.shuffle(small)
        tests, large_tests = self._oracle.guess(small), self._oracle.guess(large)
        kills = list(zip(targets, self._matrix.try_on(targets, tests, WANTED_KILLS), strict=True))
        kept = [test for _, found in kills for test in found]
        if large_tests:
            alive = [fault for fault, found in kills if not found and not fault.killers]
            kept += [test for found in self._matrix.try_on(alive, large_tests, 1) for test in found]
        kept += self._at_new_bounds([*tests, *large_tests])
        if not frugal:
            edited_inputs = {candidate.input for candidate in edited}
            kept += self._spares(tests) + self._oracle.doubted(tests)
            kept += [test for test in tests if test.input in edited_inputs][: self._editor.always_kept]
        chosen = [CandidateInput(test.input, "search", test.detail) for test in kept]
        first_kills = [(fault, found[0]) for fault, found in kills if found and not fault.killers]
        chosen += [self._shrunk(fault, test) for fault, test in first_kills[: SHRINKS // self._divisor]]
        return list({candidate.input: candidate for candidate in chosen}.values())

    def _from_commands(self, rng: random.Random, label: str, targets: list[Fault], large: bool) -> list[CandidateInput]:
        constants = Vocabulary.of((), (fault.program for fault in targets if fault.origin != "mutant")).numbers
        budget = LARGE_COMMANDS // min(self._divisor, 3) if large else COMMANDS // min(self._divisor, 10)

        def varier(generator: Generator) -> Callable[[str], Command]:
            mutator = CommandMutator(rng, generator, self._ranges, constants)
            return mutator.large if large else mutator.small

        seeds, limits = [f"{label}x{n}" for n in range(budget)], TOOL_LIMITS if large else _SMALL
        found = varied_inputs(self._executor, self._problem, varier, seeds, limits)
        return [candidate for candidate in found if self._is_new(candidate.input)]

    def _from_pitfalls(self, label: str) -> list[CandidateInput]:
        drawn = self._pitfalls.draw(self._executor, self._problem, label).valid if self._pitfalls else []
        return [candidate for candidate in drawn[: len(drawn) // self._divisor] if self._is_new(candidate.input)]

    def _from_edits(self, rng: random.Random, targets: list[Fault]) -> list[CandidateInput]:
        programs = [*self._oracle.programs, *(fault.program for fault in targets)]
        # Inputs close to a fault's known killer are likely to kill it too.
        killers = [self._matrix.tests[key].input for fault in targets for key in sorted(fault.killers)]
        edits = self._editor.edit(
            rng, Vocabulary.of(self._ranges.values(), programs), killers, self._tried, self._divisor
        )
        return [CandidateInput(data, "search", detail) for data, detail in edits if self._is_new(data)]

    def _at_new_bounds(self, tests: list[Test]) -> list[Test]:
        """Return the tests that reach a bound for the first time, or are far larger than any test so far."""
        largest, found = max(test.input.size for test in self._matrix.tests.values()), []
        for test, validity in zip(tests, self._validate([test.input for test in tests], bounds=True), strict=True):
            if validity.bounds_hit - self._bounds_hit or (is_large(test) and test.input.size > 2 * largest):
                self._bounds_hit |= validity.bounds_hit
                found.append(test)
        return found

    def _spares(self, tests: list[Test]) -> list[Test]:
        """Return the tests that add the most new features. On a tie, prefer the test with the rarest answer."""
        known = list(self._matrix.tests.values())
        counts, features = Counter(test.answer for test in known), self._kind.features([*known, *tests])
        covered = set[Hashable]().union(*features[: len(known)])
        left, spares = dict(zip(tests, features[len(known) :], strict=True)), []
        for _ in range(min(SPARES // self._divisor, len(left))):
            spare = min(left, key=lambda test: (-len(left[test] - covered), counts[test.answer]))
            covered |= left.pop(spare)
            counts[spare.answer] += 1
            spares.append(spare)
        return spares

    def _shrunk(self, fault: Fault, test: Test) -> CandidateInput:
        def first_killer(inputs: Sequence[Blob]) -> Blob | None:
            valid = [data for data, result in zip(inputs, self._validate(inputs), strict=True) if result.valid]
            tests = self._oracle.guess([CandidateInput(data, "search") for data in valid])
            [found] = self._matrix.try_on([fault], tests, 1, timeouts=False)
            return found[0].input if found else None

        if first_killer([test.input]) is None:  # the kill is a time-out, which a smaller input would not cause
            return CandidateInput(test.input, "search", test.detail)
        smaller = self._editor.shrink(test.input, first_killer)
        return CandidateInput(smaller, "search", f"shrunk against {fault.program.name}")

    def _is_new(self, data: Blob) -> bool:
        new = data.digest not in self._tried
        self._tried.add(data.digest)
        return new and data.size < self._too_large


def varied_inputs(
    executor: Executor,
    problem: Problem,
    varier: Callable[[Generator], Callable[[str], Command]],
    seeds: Sequence[str],
    limits: Limits,
) -> list[CandidateInput]:
    """Return the valid inputs of new commands, about one a seed. `varier` gives what turns a seed into a command."""
    generators, candidates = [generator for generator in problem.generators if generator.commands], []
    for generator in generators:
        commands = tuple(map(varier(generator), seeds[: max(len(seeds) // len(generators), 1)]))
        for result in generate(executor, replace(generator, commands=commands), problem.validators, limits):
            if result.input is not None:
                candidates.append(CandidateInput(result.input, "search", command_text(generator, result.command)))
    return candidates


def _too_large(answer: Answer) -> float:
    """Return a size cap for new inputs: half this input's size if a trusted program timed out on it, to save CPU."""
    timed_out = any(run.verdict is Verdict.TLE for _, run in answer.runs)
    return max(answer.candidate.input.size // 2, MOST_BYTES) if timed_out else math.inf
