"""Count what the rows' RUNs show, all on the same held-out programs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from benchmarks.forging import counts, records_in, remembering
from benchmarks.quality.problems import all_problems, problems_of, set_aside
from benchmarks.quality.rows import EVERYTHING, PLAIN, ROWS, run_path
from hardcase.findings import FindingKind
from hardcase.judge.jobs import Executor
from hardcase.judge.local import LocalExecutor
from hardcase.problem import Verdict
from hardcase.quality.matrix import size_of
from hardcase.quality.outcomes import judge_labelled
from hardcase.quality.rates import ProgramResult, Rates
from hardcase.quality.rejections import Cause
from hardcase.store.folders import RunFolder
from hardcase.store.record import Record

DATA_SET = "data-set"


@dataclass(frozen=True)
class Measured:
    """One suite of one problem, with its verdicts on the held-out programs."""

    problem: str
    outcomes: Sequence[ProgramResult]
    tests: int
    size: int
    tokens: int = 0


def figures() -> dict[str, object]:
    groups = {
        "all": set(all_problems()),
        "tuning": set(all_problems()) - set_aside(),
        "set_aside": set_aside(),
        **{data_set: set(problems_of(data_set)) for data_set in ("cpp", "python")},
    }
    records = {name: records_in(run_path(name)) for name in ROWS}
    with LocalExecutor() as executor:
        suites = {DATA_SET: _data_set(executor, records[EVERYTHING])}
    suites |= {name: forged_suites(records[name]) for name in ROWS}
    exposed = {
        digest
        for record in records[EVERYTHING]
        for digest, cause in record.quality.causes.items()
        if cause == Cause.EXPOSED
    }
    corrected = {name: [_relabelled(suite, exposed) for suite in of_row] for name, of_row in suites.items()}
    return {
        "titles": {DATA_SET: "The data set's tests", **{name: row.title for name, row in ROWS.items()}},
        "rows": {group: {name: total(suites[name], ids) for name in suites} for group, ids in groups.items()},
        "corrected": {
            group: {name: total(corrected[name], groups[group]) for name in suites} for group in ("all", "set_aside")
        },
        "wrong_labels": list(_wrong_labels(records[EVERYTHING])),
        "survivors": {name: survivors(suites[name]) for name in suites},
        "statuses": {name: Counter(record.status for record in records[name]) for name in (PLAIN, EVERYTHING)},
        "rounds": _rounds(record for record in records[PLAIN] if record.problem in groups["cpp"]),
    }


def forged_suites(records: Iterable[Record]) -> list[Measured]:
    return [
        Measured(
            record.problem,
            [outcome for outcome in record.quality.outcomes if outcome.digest in record.split.held_out],
            len(record.suite.tests),
            sum(test.input.size + test.answer.size for test in record.suite.tests),
            record.tokens,
        )
        for record in records
        if record.suite
    ]


def _data_set(executor: Executor, records: Sequence[Record]) -> list[Measured]:
    measured = []
    for record in (record for record in records if record.suite):
        problem = all_problems()[record.problem]
        sides = (
            list({p.digest: p for p in programs if p.digest in record.split.held_out}.values())
            for programs in (problem.correct, problem.incorrect)
        )
        with remembering(executor, RunFolder(run_path(EVERYTHING)).folder(problem.id)) as caching:
            outcomes = judge_labelled(caching, problem, *sides)
        measured.append(Measured(problem.id, outcomes, len(problem.tests), sum(map(size_of, problem.tests))))
    return measured


def _relabelled(suite: Measured, exposed: Collection[str]) -> Measured:
    """Count the programs that the default suites show to be wrong as wrong programs."""
    return replace(suite, outcomes=[replace(o, correct=o.correct and o.digest not in exposed) for o in suite.outcomes])


def _wrong_labels(records: Iterable[Record]) -> Iterator[dict[str, object]]:
    """Yield the proof against each held-out program that is labelled correct and was shown to be wrong."""
    for record in records:
        proofs = [finding.message for finding in record.findings if finding.kind is FindingKind.PROGRAM_EXPOSED]
        for outcome in record.quality.outcomes:
            if outcome.digest in record.split.held_out and record.quality.causes.get(outcome.digest) == Cause.EXPOSED:
                proof = next(proof for proof in proofs if proof.startswith(f"{outcome.name} "))
                yield {"problem": record.problem, "set_aside": record.problem in set_aside(), "proof": proof}


def total(suites: Sequence[Measured], ids: Collection[str]) -> dict[str, object]:
    suites = [suite for suite in suites if suite.problem in ids]
    rates = [Rates.of(suite.outcomes) for suite in suites]
    pooled = sum(rates, Rates())
    return {
        "tpr": counts(pooled.tpr),
        "tnr": counts(pooled.tnr),
        "both_at_least_0.9": [sum(each.qualifies() for each in rates), len(suites)],
        "tests": sum(suite.tests for suite in suites),
        "bytes": sum(suite.size for suite in suites),
        "judging_cpu": round(sum(outcome.seconds for suite in suites for outcome in suite.outcomes), 1),
        "tokens": sum(suite.tokens for suite in suites),
    }


def survivors(suites: Sequence[Measured]) -> list[str]:
    return [
        f"{suite.problem} {outcome.name}"
        for suite in suites
        for outcome in suite.outcomes
        if not outcome.correct and outcome.verdict is Verdict.AC
    ]


def _rounds(records: Iterable[Record]) -> dict[str, dict[int, int]]:
    """For each agent, how many problems took how many requests."""
    rounds = defaultdict(Counter)
    for record in records:
        for agent, count in Counter(exchange.agent for exchange in record.exchanges).items():
            rounds[agent][count] += 1
    return {agent: dict(sorted(problems.items())) for agent, problems in sorted(rounds.items())}
