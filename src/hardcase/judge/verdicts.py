"""The one rule for when judging stops, and for what a program's verdict is."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hardcase.problem import Verdict


def overall_verdict(verdicts: Iterable[Verdict]) -> Verdict:
    """Return the first failure. It is `JE` only if no test shows the program to be wrong, and `AC` if none fails."""
    failures = (verdict for verdict in dict.fromkeys(verdicts) if verdict is not Verdict.AC)
    return min(failures, key=lambda verdict: verdict is Verdict.JE, default=Verdict.AC)


class StopRule(NamedTuple):
    """Judging stops after this many failed tests, or this many time-outs. None sets no limit."""

    failures: int | None = None
    timeouts: int | None = None

    def after(self, verdicts: Sequence[Verdict]) -> "StopRule | None":
        """Return the rule for the tests that follow these verdicts, or None if judging stops here."""
        used = len(verdicts) - verdicts.count(Verdict.AC), verdicts.count(Verdict.TLE)
        left = [None if most is None else max(most, 1) - count for most, count in zip(self, used, strict=True)]
        return None if any(count is not None and count <= 0 for count in left) else StopRule(*left)

    def tests_run(self, verdicts: Sequence[Verdict]) -> int:
        """Return how many of the tests with these verdicts run before judging stops."""
        rule: StopRule | None = self
        for count, verdict in enumerate(verdicts, start=1):
            if verdict is not Verdict.AC and rule and (rule := rule.after([verdict])) is None:
                return count
        return len(verdicts)
