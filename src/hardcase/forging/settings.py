"""The settings that shape a suite, and the configuration that a problem is forged with."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from hardcase.judge.options import JudgeOptions
from hardcase.store.record import StoredSettings

MULTIPLIER = "multiplier."
"""The prefix of a time multiplier's name among stored settings, as in `multiplier.python3`."""
Hardening = Literal["both", "search", "model"]


@dataclass(frozen=True)
class Settings:
    """Everything that decides a suite, apart from the problem and the model's replies."""

    scale: int = 1
    effort: int = 1
    seed: int = 0
    max_tests: int = 60
    harden: Hardening = "both"
    calibrate: bool = True
    problem_tokens: int = 500_000


_SETTINGS = TypeAdapter(Settings)


def settings_from(stored: StoredSettings) -> Settings:
    return _SETTINGS.validate_python(stored)


def stored_multipliers(options: JudgeOptions) -> StoredSettings:
    return {f"{MULTIPLIER}{language}": factor for language, factor in options.multipliers}


def multipliers_from(stored: StoredSettings) -> dict[str, float]:
    return {name.removeprefix(MULTIPLIER): float(stored[name]) for name in stored if name.startswith(MULTIPLIER)}


@dataclass(frozen=True)
class ForgeConfig:
    """The configuration that is sent with each problem to the process that forges it."""

    settings: Settings = Settings()
    options: JudgeOptions = field(default_factory=JudgeOptions)
    has_model: bool = False
    ask_early: bool = False
    """Request the tools without waiting for the statement to be screened, because each round of a batch is slow."""
    reply_tokens: int = 4000
    """How many tokens of a budget are reserved for the reply to each open request."""
    journals: Path | None = None
    """A folder that keeps the journals permanently, so that RUNs of the same problems can share them."""
    given: frozenset[str] | None = None
    """The names of the settings that override a stored problem's own. None stands for all."""

    def as_stored(self) -> StoredSettings:
        return {**asdict(self.settings), **stored_multipliers(self.options), "model": self.has_model}

    def for_problem(self, stored: StoredSettings) -> "ForgeConfig":
        """Use a problem's stored settings for those that were not given. Time multipliers stay the same for all."""
        kept = {name: value for name, value in stored.items() if not self._overrides(name)}
        return replace(self, settings=settings_from({**asdict(self.settings), **kept}))

    def changes(self, stored: StoredSettings) -> set[str]:
        """Return the names of the given settings that differ from the stored ones, and `model` if one is added."""
        wanted = self.as_stored()
        neutral = {name: 1.0 for name in (*wanted, *stored) if name.startswith(MULTIPLIER)}
        old, new = {**asdict(Settings()), **neutral, **stored}, {**neutral, **wanted}
        changed = {name for name in new.keys() - {"model"} if self._overrides(name) and new[name] != old[name]}
        return changed | {"model"} if self.has_model and not stored.get("model") else changed

    def _overrides(self, name: str) -> bool:
        return self.given is None or name in self.given
