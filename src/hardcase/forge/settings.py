"""What the user asks of the forge."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from hardcase.judge.options import JudgeOptions

DEFAULT_HOLDOUT = 0.3
Hardening = Literal["both", "search", "model"]


@dataclass(frozen=True)
class Settings:
    """All that decides a suite, beside the problem and the replies."""

    scale: int = 1
    effort: int = 1
    seed: int = 0
    max_tests: int = 40
    harden: Hardening = "both"
    calibrate: bool = True
    problem_tokens: int = 500_000


@dataclass(frozen=True)
class Order:
    """Goes with each problem to the process that forges it."""

    settings: Settings = Settings()
    options: JudgeOptions = field(default_factory=JudgeOptions)
    has_model: bool = False
    ask_early: bool = False
    """A round of replies is slow, so ask before the model has said that the problem is fit."""
    reply_tokens: int = 4000
    """Set aside from a budget for each open request."""
    journals: Path | None = None
    """Where to keep the results of runs for good, so that RUNs of the same problems can share them."""

    def as_stored(self) -> dict[str, int | float | str | bool]:
        factors = {f"multiplier.{language}": factor for language, factor in self.options.multipliers}
        return {**asdict(self.settings), **factors, "model": self.has_model}
