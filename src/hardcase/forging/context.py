"""What every stage is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from hardcase.agents.loop import ROUNDS, Attempt
from hardcase.agents.replay import ReplayModel
from hardcase.findings import Finding
from hardcase.forging.settings import ForgeConfig, Settings
from hardcase.judge.jobs import Executor
from hardcase.problem import Status

T = TypeVar("T")


@dataclass(frozen=True)
class Context:
    config: ForgeConfig
    model: ReplayModel
    executor: Executor
    """Runs a program on an input once, and answers repeats from a cache."""
    second_executor: Executor
    """Has a cache of its own. It tells whether a program gives the same verdict twice."""

    @property
    def settings(self) -> Settings:
        return self.config.settings

    @property
    def can_ask(self) -> bool:
        """Whether model-written solutions can be had: there is a model, or an earlier forge stored some."""
        return self.config.has_model or self.model.has_reply_to("solution", "brute")


@dataclass(frozen=True)
class StageResult(Generic[T]):
    value: T
    findings: Sequence[Finding] = ()


class NoSuite(Exception):
    """A stage found that the problem cannot get a suite."""

    def __init__(self, status: Status, reason: str, findings: Sequence[Finding] = ()) -> None:
        self.status, self.reason, self.findings = status, reason, findings


def result_of(context: Context, tool: str, attempt: Attempt[T]) -> StageResult[T]:
    """Return an agent's best attempt, or raise `NoSuite` if it has nothing usable."""
    if attempt.value is None:
        raise no_usable(context, tool, attempt.objections, attempt.findings)
    return StageResult(attempt.value, attempt.findings)


def no_usable(context: Context, tool: str, objections: Sequence[str], findings: Sequence[Finding] = ()) -> NoSuite:
    evidence = " ".join(" ".join(objections[:2]).split())[:400]
    if not context.config.has_model or context.model.refusal:
        return NoSuite("failed", f"no usable {tool}: {evidence}", findings)
    advice = f"the model wrote no usable {tool} in {ROUNDS} rounds: name a stronger one, with --ask-again"
    return NoSuite("failed", f"{advice}. What was wrong last: {evidence}", findings)
