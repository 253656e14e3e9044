"""What the forge needs to know about a kind of problem. Every stage reaches a kind through this protocol."""

import random
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal, Protocol

from hardcase.blob import Blob
from hardcase.findings import Finding
from hardcase.kinds.vocabulary import Vocabulary
from hardcase.problem import Checker, Generator, Problem, Test, Validator
from hardcase.tools.protocols import Validity

Validate = Callable[[Sequence[Blob]], list[Validity]]
"""Runs the problem's validators, and returns one result for each input."""


class UnusableReply(Exception):
    """A model's reply lacks what was asked for. The message goes back to the model."""


class Expectation(Enum):
    """What a checker should say about an altered answer."""

    RIGHT = auto()
    WRONG = auto()
    """The output is wrong even if the problem has many right answers."""
    MALFORMED = auto()
    """The output is wrong unless any length is allowed. A checker is blamed only if it accepts this on every test."""
    DIFFERENT = auto()
    """The output is wrong if the problem has only one right answer."""


@dataclass(frozen=True)
class Alteration:
    what: str
    """Completes the sentence "The checker accepts ..."."""
    text: str
    expected: Expectation


class InputEditor(Protocol):
    """Makes new inputs from known ones, for one problem's search."""

    @property
    def always_kept(self) -> int:
        """How many edited inputs of each round are worth keeping even if they kill nothing."""

    def learn(self, inputs: Sequence[Blob], rng: random.Random) -> None:
        """Add valid inputs to the corpus that edits start from."""

    def edit(
        self, rng: random.Random, vocabulary: Vocabulary, killers: Sequence[Blob], tried: set[str], divisor: int
    ) -> list[tuple[Blob, str]]:
        """Return valid inputs, each with a few words on how it was made.

        Some are edits of `killers`. `tried` holds the digests of inputs to avoid, and `divisor` divides the budget.
        """

    def pack(self, inputs: Sequence[Blob]) -> list[Blob]:
        """Return a few valid inputs that hold the cases of all these, or none if an input cannot hold several."""

    def shrink(self, data: Blob, first_killer: Callable[[Sequence[Blob]], Blob | None]) -> Blob:
        """Shrink a killing input. `first_killer` returns the first given input that is valid and still kills."""


class Kind(Protocol):
    """The operations specific to one kind of problem. The `read_` methods parse a reply, or raise `UnusableReply`."""

    @property
    def prompts_package(self) -> str:
        """The package whose `prompts` folder has this kind's templates."""

    @property
    def solution_languages(self) -> tuple[str, ...]:
        """The languages in which the model may write a solution."""

    @property
    def screened_by_model(self) -> bool:
        """Whether to ask the model if the statement is complete."""

    @property
    def has_main_program(self) -> bool:
        """Whether a solution runs from its top level. If not, any definition may be called, so all are mutated."""

    @property
    def has_pitfalls(self) -> bool:
        """Whether the model can be asked for a script of pitfalls."""

    @property
    def case_format(self) -> Literal["text", "json"]:
        """How to turn the values returned by a model's test-case script into text."""

    def prepare(self, problem: Problem) -> Problem:
        """Return the problem with the limits and the policy that forging starts from."""

    def may_need_checker(self, problem: Problem) -> bool:
        """Whether to ask the model to choose a checker up front, before there is evidence that one is needed."""

    def is_vague(self, problem: Problem) -> bool:
        """Whether it is unclear which inputs are allowed. If so, an input is used only if all programs agree on it."""

    def read_validator(self, reply: str) -> Validator: ...

    def read_generator(self, reply: str) -> Generator:
        """Parse a generator. It has no commands if the reply gives none."""

    def read_checker(self, reply: str, problem: Problem) -> Checker: ...

    def read_input(self, text: str) -> Blob:
        """Convert an input as a model writes it to the bytes of a test."""

    def tidy(self, data: Blob) -> Blob:
        """Return the input without the harmless damage that data sets do, such as spaces at the ends of lines."""

    def probe_validator(self, validate: Validate, valid: Sequence[Blob], statement: str) -> list[Finding]:
        """Damage some of the valid inputs, and report the damage that the validators accept."""

    def alter_answer(self, answer: Blob, others: Sequence[Blob], statement: str) -> Iterable[Alteration]:
        """Return outputs to try a checker with. `others` are the answers of other tests."""

    def features(self, tests: Sequence[Test]) -> list[frozenset[Hashable]]:
        """Return the traits of each test's input. Selection prefers tests that add new traits to a suite."""

    def editor(self, validate: Validate, inputs: Sequence[Blob]) -> InputEditor:
        """Return an editor for one search. `inputs` are the valid inputs known so far."""
