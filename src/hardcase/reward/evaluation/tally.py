"""Counts verdicts, and estimates pass@k."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import comb
from statistics import fmean

from hardcase.problem import Verdict


def pass_at(k: int, samples: int, passed: int) -> float:
    """The chance that k of the samples, drawn without replacement, hold a pass: the unbiased estimate."""
    return 1 - comb(samples - passed, k) / comb(samples, k)


@dataclass(frozen=True)
class Tally:
    completions: int
    verdicts: dict[Verdict, int]
    pass_at: dict[int, float | None]
    """The mean over the problems that have at least k judged completions."""
    problems_at: dict[int, int]
    """How many problems those are."""

    @classmethod
    def of(cls, problems: Sequence[Sequence[Verdict]], ks: Iterable[int]) -> "Tally":
        counts = Counter(verdict for verdicts in problems for verdict in verdicts)
        judged = [(len(verdicts) - verdicts.count(Verdict.JE), verdicts.count(Verdict.AC)) for verdicts in problems]
        chances = {k: [pass_at(k, samples, passed) for samples, passed in judged if samples >= k] for k in ks}
        return cls(
            counts.total(),
            {verdict: counts[verdict] for verdict in Verdict},
            {k: fmean(values) if values else None for k, values in chances.items()},
            {k: len(values) for k, values in chances.items()},
        )


@dataclass(frozen=True)
class Change:
    """From a problem's own tests to those of `--tests`, over the completions that both could judge."""

    passed_before: int
    taken_away: int
    gained: int

    @classmethod
    def of(cls, pairs: Iterable[tuple[Verdict, Verdict]]) -> "Change":
        counts = Counter((pair[0] is Verdict.AC, pair[1] is Verdict.AC) for pair in pairs if Verdict.JE not in pair)
        return cls(counts[True, True] + counts[True, False], counts[True, False], counts[False, True])
