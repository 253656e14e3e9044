"""Put a problem's open requests to the model, within the run's budget, and store each reply as it comes."""

import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, as_completed
from dataclasses import replace
from functools import partial
from typing import TypeVar

from hardcase.agents.desk import Question
from hardcase.blob import Blob
from hardcase.formats.record import Exchange
from hardcase.formats.run import ProblemFolder
from hardcase.llm.protocol import CHARACTERS_A_TOKEN, Model, Reply

T = TypeVar("T")


def in_background(step: Callable[[], T]) -> Future[T]:
    """In a thread that does not hold the program open: a reply may take an hour, and Ctrl-C must not."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(step())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


class Asker:
    """One for a run, and safe from many threads."""

    def __init__(
        self, model: Model, concurrency: int, tokens_left: int | None, paid: Mapping[str, int] | None = None
    ) -> None:
        """`paid` has the tokens of the replies that are at hand. They are already taken from `tokens_left`."""
        self.concurrency = concurrency
        self.out_of_tokens = False
        self._model, self._left, self._paid = model, tokens_left, paid or {}
        self._in_flight = 0
        self._changed = threading.Condition()

    def ask(self, folder: ProblemFolder, questions: Sequence[Question]) -> bool:
        """Whether any reply came."""
        pending = {in_background(partial(self._ask, question)): question for question in questions}
        record, answered = folder.load(), False
        for future in as_completed(pending):
            if reply := future.result():
                exchange = _exchange(folder, pending[future], reply, record.asking)
                record, answered = replace(record, exchanges=(*record.exchanges, exchange)), True
                folder.save(record)
        return answered

    def _ask(self, question: Question) -> Reply | None:
        def affordable() -> bool:
            return self._left is None or question.request.id in self._paid or question.tokens <= self._left

        with self._changed:
            # Replies in flight may cost less than was set aside for them.
            self._changed.wait_for(lambda: not self._in_flight or (self._in_flight < self.concurrency and affordable()))
            if not affordable():
                self.out_of_tokens = True
                return None
            self._spend(question.tokens, 1)
        cost = question.tokens
        try:
            reply = self._model.ask(question.request)
            if reply:
                reply = _counted(question, reply)
                cost = reply.tokens - self._paid.get(reply.id, 0)
            return reply
        finally:
            with self._changed:
                self._spend(cost - question.tokens, -1)
                self._changed.notify_all()

    def _spend(self, tokens: int, requests: int) -> None:
        self._in_flight += requests
        if self._left is not None:
            self._left -= tokens


def _counted(question: Question, reply: Reply) -> Reply:
    """A server that reports no usage must not escape the budgets."""
    if reply.error or reply.tokens:
        return reply
    written = len(reply.text) // CHARACTERS_A_TOKEN
    return replace(reply, prompt_tokens=question.request.estimated_tokens, completion_tokens=written)


def _exchange(folder: ProblemFolder, question: Question, reply: Reply, asking: int) -> Exchange:
    prompt, text = folder.put(Blob(question.request.messages[-1].content)), folder.put(Blob(reply.text))
    usage = reply.prompt_tokens, reply.completion_tokens
    return Exchange(
        question.request.id,
        question.agent,
        question.round,
        prompt,
        text,
        reply.cut_off,
        reply.error,
        *usage,
        reply.model,
        asking,
    )
