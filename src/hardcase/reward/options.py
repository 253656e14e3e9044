"""The user's choices about rewards."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hardcase.errors import InputError
from hardcase.reward.custom_extractor import Extractor
from hardcase.reward.extract import extract
from hardcase.reward.shapes import Shape, dense

OnError = Literal["lowest", "raise"]


@dataclass(frozen=True)
class RewardOptions:
    shape: Shape = dense
    max_timeouts: int = 3
    """After this many time-outs, the remaining tests count as failed. After the first, the time limit is shorter.
    With 0, all tests run with the whole limit.
    """
    sample_rule: bool = True
    """Where a suite has other tests, passing only the samples counts as passing none."""
    thinking: bool = False
    """The chat template opens the thinking, so a completion that never closes it has no answer."""
    on_error: OnError = "lowest"
    cache: bool = True
    log: Path | None = None
    """A JSON Lines file to which each program that passed every test is appended."""
    extractor: Extractor = extract

    def __post_init__(self) -> None:
        if self.on_error not in ("lowest", "raise"):
            raise InputError(f"on_error is {self.on_error!r}: use 'lowest' or 'raise'")
        if self.max_timeouts < 0:
            raise InputError(f"max_timeouts is {self.max_timeouts}: give a count, or 0 for no limit")
