"""Finds the part of a completion that is the model's answer: not the prompt, and not the thinking."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from hardcase.errors import InputError

Completion = str | Sequence[Mapping[str, Any]]
"""Text, or chat messages."""


def _tag(pattern: str) -> re.Pattern[str]:
    # A tag between quotes is a string in a program.
    return re.compile(rf"""(?<!["'])(?:{pattern})|(?:{pattern})(?!["'])""")


_OPENING = _tag(r"<think(?:ing)?>|\[THINK\]")
_CLOSING = _tag(r"</think(?:ing)?>|\[/THINK\]")
_END_TOKEN = re.compile(r"(?:<[|\uff5c][^<>\s]{1,40}[|\uff5c]>|</s>|<eos>|<end_of_turn>)\s*")
_WORD = re.compile(r"\S")


def answers_in(completion: Completion, *, thinking: bool = False) -> list[str]:
    """What the model said outside its thinking, one text for each of its turns.

    `thinking` says that the prompt has opened the thinking, so a text that never closes it was cut off inside it.
    """
    if isinstance(completion, str):
        return [_after_thinking(completion, thinking)]
    answers: list[str] = []
    for message in completion if isinstance(completion, Sequence) else [None]:
        if not isinstance(message, Mapping):
            raise InputError(f"a completion must be text or a list of chat messages, not {completion!r:.100}")
        role = message.get("role", "assistant")
        if role == "assistant":
            split_off = bool(message.get("reasoning_content") or message.get("reasoning") or message.get("thinking"))
            answers.append(_after_thinking(_text_of(message.get("content")), thinking and not split_off))
        elif role != "tool":
            answers.clear()  # all before a user's turn is prompt, worked examples too
    return answers


def opens_thinking(prompt: object) -> bool:
    """Whether a prompt that has been through its chat template ends with an opening tag."""
    return isinstance(prompt, str) and prompt.rstrip().endswith(("<think>", "<thinking>", "[THINK]"))


def without_prompt(query: str, prompt: str) -> str:
    """The response in a text that was decoded from the tokens of a prompt and a response.

    Decoding can add a first token and change white space, and the trainer may have cut the prompt's start.
    """
    if query.startswith(prompt):
        return query[len(prompt) :]
    wanted, found = "".join(prompt.split()), "".join(query.split())
    for tail in (wanted[-200:], wanted[-20:]):
        if (start := found.rfind(tail, 0, len(wanted) + 40)) >= 0:
            for count, character in enumerate(_WORD.finditer(query), 1):
                if count == start + len(tail):
                    return query[character.end() :]
    raise InputError("the query does not contain the end of its prompt, so the response cannot be told from the prompt")


def _text_of(content: object) -> str:
    if isinstance(content, list | tuple):
        parts = [part for part in content if isinstance(part, Mapping) and part.get("type") in ("text", "output_text")]
        return "".join(_text_of(part.get("text")) for part in parts)
    return content if isinstance(content, str) else ""


def _after_thinking(text: str, thinking: bool) -> str:
    *thoughts, answer = _CLOSING.split(text)
    if thinking and not thoughts:
        return ""
    answer = _OPENING.split(answer, maxsplit=1)[0]
    end = len(answer)
    for token in reversed(list(_END_TOKEN.finditer(answer))):
        if token.end() != end:
            break
        end = token.start()
    return answer[:end]
