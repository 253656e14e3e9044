"""Add tests for the mistakes that programs are likely to make, whether or not a known fault makes them."""

import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from hardcase.agents.pitfalls import FIRST_SEED, write_pitfalls
from hardcase.blob import Blob, digest_of
from hardcase.faults.pitfalls import MOST_BYTES
from hardcase.faults.search import varied_inputs
from hardcase.forging.context import Context, StageResult
from hardcase.forging.stages.calibration import Answered
from hardcase.forging.stages.inputs import base_command
from hardcase.kinds.table import kind_of
from hardcase.oracle.protocol import CandidateInput
from hardcase.problem import Command, Limits, Problem
from hardcase.quality.matrix import budget_divisor, is_large
from hardcase.quality.variety import Trait, most_varied_first
from hardcase.tools.command_mutation import CommandMutator
from hardcase.tools.protocols import TOOL_LIMITS, ranges_in
from hardcase.tools.validation import validate

_COMMANDS = 60
"""How many varied commands of the generators compete with the script's cases, for each level of effort."""
_SMALL = replace(TOOL_LIMITS, seconds=2.0, output_bytes=MOST_BYTES)
_MOST_PACKED = 3
_FEWEST_WRONG = 5


def wants_pitfalls(context: Context, problem: Problem) -> bool:
    return bool(context.settings.effort) and context.settings.harden != "search" and kind_of(problem).has_pitfalls


def add_pitfalls(context: Context, answered: Answered) -> StageResult[Answered]:
    """Try many inputs on the script's wrong solutions, and have the oracle answer those that add most variety."""
    executor, problem, settings = context.executor, answered.problem, context.settings
    script = write_pitfalls(context.model, executor, problem) if wants_pitfalls(context, problem) else None
    if script is None:
        return StageResult(answered)
    seeds = [FIRST_SEED, *(digest_of(settings.seed, level) for level in range(1, settings.effort))]
    drawn = [candidate for seed in seeds for candidate in script.draw(executor, problem, seed).valid]
    known = [test.input for test in answered.tests]
    small = _varied(context, problem, known, lambda mutator: mutator.small, _COMMANDS * settings.effort, _SMALL)
    pool = {candidate.input: candidate for candidate in (*drawn, *small)}
    pool = {data: candidate for data, candidate in pool.items() if data not in known}
    kills = script.kills(executor, [*known, *pool])
    cases = {candidate.input: candidate.detail for candidate in drawn}
    traits = {data: _traits(data, kills, cases) for data in (*known, *pool)}

    candidates = list(pool.values())
    room = settings.max_tests - len({base_command(test) for test in answered.tests if not is_large(test)})
    room = max(room, settings.max_tests // 4) // min(answered.divisor, 2)  # each test of a slow problem costs more
    order = most_varied_first([traits[data] for data in pool], (traits[data] for data in known))
    chosen = [candidates[index] for index in islice(order, room)]
    editor = kind_of(problem).editor(partial(validate, executor, problem.validators), known)
    packed = editor.pack(list(cases))
    if packed:
        chosen += _varied(context, problem, known, lambda mutator: mutator.most_cases, 1, TOOL_LIMITS)
    for number, data in enumerate(packed[:_MOST_PACKED]):
        chosen.append(CandidateInput(data, "pitfall", "packed: many cases"))
        traits[data] = frozenset({("packed", number)})
    chosen += _doubted(answered, candidates)
    answers = answered.oracle.answer(list({candidate.input: candidate for candidate in chosen}.values()))
    tests = (*answered.tests, *(answer.test for answer in answers if answer.test))
    # A script whose wrong solutions tell the inputs apart too little is no substitute for mutants and a full search.
    failures = Counter(number for row in kills.values() for number in row)
    is_sound = sum(count < len(kills) for count in failures.values()) >= _FEWEST_WRONG
    return StageResult(
        replace(
            answered, tests=tests, pitfalls=script if is_sound else None, pitfall_answers=tuple(answers), traits=traits
        )
    )


def _doubted(answered: Answered, candidates: Sequence[CandidateInput]) -> list[CandidateInput]:
    """Return some of the inputs on which the voters differ. They are compared on fewer if any of them is slow."""
    oracle, small = answered.oracle, [a for a in answered.answers if a.candidate.input.size <= MOST_BYTES]
    if len(oracle.programs) < 2:
        return []
    times = ([run.seconds for a in small for program, run in a.runs if program == voter] for voter in oracle.programs)
    guesses = oracle.guess(candidates[: len(candidates) // max(map(budget_divisor, times))])
    return [CandidateInput(test.input, test.origin, test.detail) for test in oracle.doubted(guesses)]


def _traits(data: Blob, kills: Mapping[Blob, frozenset[int]], cases: Mapping[Blob, str]) -> frozenset[Trait]:
    case: list[Trait] = [("case", cases[data])] if data in cases else []
    return frozenset([*case, *(("wrong solution", number) for number in kills.get(data, ()))])


def _varied(
    context: Context,
    problem: Problem,
    known: Sequence[Blob],
    style: Callable[[CommandMutator], Callable[[str], Command]],
    count: int,
    limits: Limits,
) -> list[CandidateInput]:
    """Return the inputs of about `count` new commands of the generators. `style` picks how they are made."""
    seed, small = context.settings.seed, [data for data in known if data.size <= MOST_BYTES]
    rng = random.Random(digest_of(seed, problem.id, "pitfalls"))
    ranges = ranges_in(validate(context.executor, problem.validators, small, bounds=True))
    seeds = [f"p{seed}x{number}" for number in range(count)]
    found = varied_inputs(
        context.executor, problem, lambda each: style(CommandMutator(rng, each, ranges)), seeds, limits
    )
    return [replace(candidate, origin="pitfall") for candidate in found]
