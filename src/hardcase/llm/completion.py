"""Turns the JSON that a server sends, a chat completion or an error, into a `Reply`."""

import json
import re
from dataclasses import replace

from hardcase.llm.protocol import Reply

_ERROR_LENGTH = 500


def reply_from(request_id: str, completion: object) -> Reply:
    """Anything that is no chat completion becomes a reply with an error."""
    match completion:
        case {"choices": [{"message": dict(message)} as choice, *_], **rest}:
            reply = Reply(
                request_id,
                _without_thinking(_text(message.get("content"))),
                cut_off=choice.get("finish_reason") == "length",
                prompt_tokens=_tokens(completion, "prompt_tokens"),
                completion_tokens=_tokens(completion, "completion_tokens"),
                model=_text(rest.get("model")),
            )
            if (ending := choice.get("finish_reason")) in ("content_filter", "abort", "error"):
                return replace(reply, text="", error=f"the server ended the reply early ({ending})")
            return reply
    return Reply(request_id, "", error=f"the server sent no chat completion: {error_text(completion)}")


def error_text(error: object) -> str:
    """A server's complaint in one short line, wherever it put the words."""
    match error:
        case {"error": inner} | {"message": inner} | {"detail": inner} if inner:
            return error_text(inner)
        case {"message": inner} if inner:
            return error_text(inner)
    text = error if isinstance(error, str) else json.dumps(error)
    return " ".join(encodable(text).split())[:_ERROR_LENGTH]


def encodable(text: str) -> str:
    """JSON can carry half of a surrogate pair, which no file or socket can."""
    return text.encode(errors="replace").decode()


def _text(content: object) -> str:
    match content:
        case str():
            return encodable(content)
        case list():
            return "".join(map(_text, content))
        case {"type": "text", "text": text}:
            return _text(text)
    return ""


def _without_thinking(content: str) -> str:
    """Thinking in a field of its own is never read. A chat template may have put the opening tag in the prompt."""
    text = content.rpartition("</think>")[2].strip()
    return "" if text.startswith("<think>") else text


def _tokens(completion: object, kind: str) -> int:
    match completion:
        case {"usage": dict(usage)} if count := re.fullmatch(r"(\d{1,12})(\.0)?", str(usage.get(kind))):
            return int(count[1])
    return 0
