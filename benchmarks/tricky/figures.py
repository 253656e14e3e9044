"""Judge the wrong programs on each row's suites, and count."""

import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.forging import records_in, remembering
from benchmarks.tricky.problems import all_problems, ids_of
from benchmarks.tricky.rows import DEFAULT, PLAIN_5X, ROWS, run_path
from hardcase.judge.jobs import Executor, JudgeJob
from hardcase.problem import Problem, Program, Test, Verdict
from hardcase.quality.matrix import size_of
from hardcase.store.folders import RunFolder

_ARGUMENTS = tomllib.loads(Path(__file__).with_name("only_on_invalid_inputs.toml").read_text())
_MOST_TIMEOUTS = 2
_ORIGINS = ("generator", "pitfall", "search", "hacker")


@dataclass(frozen=True)
class Outcome:
    name: str
    killer: Test | None = None
    """The smallest test on which the program crashes or gives a wrong answer."""
    too_slow: bool = False
    origins: frozenset[str] = frozenset()
    """The origins of the tests that kill it."""


def figures(executor: Executor, half: str, names: Sequence[str]) -> dict[str, object]:
    outcomes: dict[str, list[Outcome]] = {name: [] for name in names}
    for key in ids_of(half):
        problem = all_problems()[key]
        with remembering(executor, RunFolder(run_path(half, DEFAULT)).folder(key)) as caching:
            programs = [p for p in problem.incorrect if _judged(caching, problem, p, problem.tests) == (None, False)]
            for name in names:
                folder = RunFolder(run_path(half, name)).folder(key)
                forged = folder.forged(record) if (record := folder.load()).suite else replace(problem, tests=())
                outcomes[name] += [_outcome(caching, forged, program, name == DEFAULT) for program in programs]
    left_out = {o.name for o in outcomes[DEFAULT] if o.name in _ARGUMENTS}
    if refuted := left_out & {o.name for of_row in outcomes.values() for o in of_row if o.killer}:
        raise RuntimeError(f"a suite catches {refuted}, so an argument or a validator is wrong")
    missed_by_5x = {outcome.name for outcome in outcomes.get(PLAIN_5X, ()) if not outcome.killer}
    return {
        "problems": len(ids_of(half)),
        "labelled": sum(len(all_problems()[key].incorrect) for key in ids_of(half)),
        "only_on_invalid_inputs": sorted(left_out),
        "rows": {name: _row(half, name, outcomes[name], missed_by_5x) for name in names},
        "by_origin": {origin: _of_origin(half, origin, outcomes[DEFAULT]) for origin in _ORIGINS},
        "killers": {outcome.name: _described(outcome.killer) for outcome in outcomes[DEFAULT] if outcome.killer},
        "tokens_by_agent": sum(
            (
                Counter({exchange.agent: exchange.prompt_tokens + exchange.completion_tokens})
                for record in records_in(run_path(half, DEFAULT))
                for exchange in record.exchanges
            ),
            Counter(),
        ),
    }


def _judged(executor: Executor, problem: Problem, program: Program, tests: Sequence[Test]) -> tuple[Test | None, bool]:
    """Return the smallest test that shows the program to be wrong, and whether it broke a limit before that."""
    left, timeouts = sorted(tests, key=size_of), 0
    while left and timeouts < _MOST_TIMEOUTS:
        judgement = executor.submit(JudgeJob.of(problem, program, left)).result()
        if judgement.verdict in (Verdict.WA, Verdict.RE):
            return left[len(judgement.tests) - 1], bool(timeouts)
        if judgement.verdict is Verdict.JE:
            raise RuntimeError(f"the judge failed on {problem.id} {program.name}")
        timeouts += judgement.verdict is not Verdict.AC
        left = left[len(judgement.tests) :]
    return None, bool(timeouts)


def _outcome(executor: Executor, forged: Problem, program: Program, by_origin: bool) -> Outcome:
    killer, too_slow = _judged(executor, forged, program, forged.tests)
    origins = frozenset(
        origin
        for origin in (_ORIGINS if killer and by_origin else ())
        if _judged(executor, forged, program, [test for test in forged.tests if test.origin == origin])[0]
    )
    return Outcome(f"{forged.id} {program.name}", killer, too_slow and not killer, origins)


def _row(half: str, name: str, outcomes: Sequence[Outcome], missed_by_5x: set[str]) -> dict[str, object]:
    records = records_in(run_path(half, name))
    suites = [record.suite.tests for record in records if record.suite]
    weak = {record.problem for record in records if record.weak}
    killers = [outcome.killer for outcome in outcomes if outcome.killer]
    return {
        "title": ROWS[name].title,
        "caught": [len(killers), len(outcomes)],
        "only_too_slow": [outcome.name for outcome in outcomes if outcome.too_slow],
        "passing": [outcome.name for outcome in outcomes if not outcome.killer and not outcome.too_slow],
        "of_those_5x_misses": [sum(o.name in missed_by_5x for o in outcomes if o.killer), len(missed_by_5x)],
        "killers_with_evidence": Counter(evidence for test in killers for evidence in test.evidence),
        "caught_by_weak_suites": sum(o.name.split()[0] in weak for o in outcomes if o.killer),
        "statuses": Counter(record.status for record in records),
        "tests": sum(map(len, suites)),
        "most_tests": max(map(len, suites)),
        "bytes": sum(test.input.size + test.answer.size for tests in suites for test in tests),
        "tokens": sum(record.tokens for record in records),
    }


def _of_origin(half: str, origin: str, outcomes: Sequence[Outcome]) -> dict[str, int]:
    suites = [record.suite for record in records_in(run_path(half, DEFAULT)) if record.suite]
    return {
        "tests": sum(test.origin == origin for suite in suites for test in suite.tests),
        "caught": sum(origin in outcome.origins for outcome in outcomes),
        "alone": sum(outcome.origins == {origin} for outcome in outcomes),
    }


def _described(test: Test) -> dict[str, object]:
    return {"input": test.input.excerpt(), "answer": test.answer.excerpt(), "evidence": test.evidence}
