"""How programs are run. The same options hold for every task of an executor."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class JudgeOptions:
    uncontained: bool = False
    """Run programs with their limits but outside any sandbox."""
    multipliers: tuple[tuple[str, float], ...] = ()
    """Languages, each with the factor for its time limit."""
    toolchains: tuple[tuple[str, str], ...] = ()
    """Languages, each with its compiler or interpreter. The default is `$HARDCASE_<LANGUAGE>`, then `$PATH`."""
    testlib: Path | None = None
    """The default is `$HARDCASE_TESTLIB`, then the copy in the p2d package."""

    def multiplier(self, language: str) -> float:
        return dict(self.multipliers).get(language, 1.0)
