"""The model as agents see it: it answers from stored replies, and records the requests that have no reply yet.

It never calls a model, so an agent is a pure function of the replies, and live, batch and resumed runs work alike.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import TypeVar, cast

from hardcase.blob import digest_of
from hardcase.errors import InputError
from hardcase.llm.protocol import Message, Reply, Request
from hardcase.problem import Problem

T = TypeVar("T")
U = TypeVar("U")

ATTEMPTS = 3
"""How often one request may fail before it is given up."""


class RepliesPending(Exception):
    """The work cannot go on until the open requests are answered."""


class NoReply(Exception):
    """No reply will come. The message says why, and what the user can do."""


@dataclass(frozen=True)
class OpenRequest:
    agent: str
    round: int
    request: Request
    tokens: int
    """The most tokens that the request and its reply are expected to use."""


@dataclass
class ReplayModel:
    problem: Problem
    replies: Mapping[str, Reply] = field(default_factory=dict)
    has_model: bool = True
    asking: int = 0
    retries: int = 0
    token_budget: int | None = None
    reply_tokens: int = 0
    """The token limit of one reply, set aside from the budget before a request is made."""
    lost: Collection[str] = ()
    """The ids of the requests whose stored replies were damaged."""
    prompts: dict[str, str] = field(default_factory=dict)
    """The last message of each request that an agent has made, by id."""
    over_budget: bool = False
    open: dict[str, OpenRequest] = field(default_factory=dict)
    refusal: str = ""
    """Why a request could not be made or answered, although there is a model."""

    def ask(
        self,
        agent: str,
        round: int,
        sample: int,
        subject: str,
        messages: tuple[Message, ...],
        second_model: bool = False,
    ) -> Reply:
        """Return the stored reply. `subject` identifies the programs shown, or the reply being repaired."""
        error, statement = "", " ".join(self.problem.statement.split())
        for attempt in range(ATTEMPTS * (1 + self.retries)):
            # The id omits the prompt's wording, so that replies already paid for stay usable when a prompt changes.
            key = digest_of(self.problem.id, statement, agent, round, sample, subject, self.asking, attempt)
            request = Request(f"{agent}-{round}-{key}", messages, second_model)
            self.prompts[request.id] = messages[-1].content
            reply = self.replies.get(request.id)
            if reply is None:
                self._note(agent, round, request)
                raise RepliesPending
            if not reply.error:
                return reply
            error = reply.error
        self.refusal = f"a request failed {ATTEMPTS} times ({error[:300]}): fix that, then use --retry-failed"
        raise NoReply(self.refusal)

    def has_reply_to(self, *agents: str) -> bool:
        """Tell whether a reply to any of these agents is stored."""
        return any(key.partition("-")[0] in agents for key in self.replies)

    def _note(self, agent: str, round: int, request: Request) -> None:
        if not self.has_model and request.id in self.lost:
            # Continuing without the lost reply would replace the suite with a worse one.
            raise InputError(f"a stored reply was damaged: give --model or --batch, to ask the {agent} request again")
        if not self.has_model:
            raise NoReply("no model was named: give --model, with --base-url or --batch")
        if request.id in self.open:
            return
        cost = request.estimated_tokens + self.reply_tokens
        spent = sum(reply.tokens for reply in self.replies.values())
        promised = sum(question.tokens for question in self.open.values())
        if self.token_budget is None or spent + promised + cost <= self.token_budget:
            self.open[request.id] = OpenRequest(agent, round, request, cost)
        elif not self.open:
            self.over_budget = True
            self.refusal = (
                f"{spent:,} of the problem's {self.token_budget:,} tokens are spent, and the next request may take "
                f"{cost:,}: raise --problem-tokens"
            )
            raise NoReply(self.refusal)


def both(first: Callable[[], T], second: Callable[[], U]) -> tuple[T, U]:
    """Like `side_by_side`, for two steps whose results differ in type."""
    one, other = side_by_side(first, second)
    return cast(T, one), cast(U, other)


def side_by_side(*steps: Callable[[], T]) -> list[T]:
    """Run the steps in turn, skipping past any that waits for a reply, so all their requests are queued at once."""
    results, waiting = [], False
    for step in steps:
        try:
            results.append(step())
        except RepliesPending:
            waiting = True
    if waiting:
        raise RepliesPending
    return results
