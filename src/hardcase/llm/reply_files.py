"""Finds a batch's replies by id. Only their places are held in memory."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from hardcase.errors import InputError
from hardcase.llm.completion import error_text, reply_from
from hardcase.llm.protocol import Reply

_NAMED_LINES = 20
"""A file in another format would otherwise get a warning for every line."""


class _Place(NamedTuple):
    path: Path
    offset: int
    worth: int
    tokens: int


class ReplyFiles:
    def __init__(self, paths: Iterable[Path], warn: Callable[[str], None]) -> None:
        self._places: dict[str, _Place] = {}
        for path in paths:
            self._index(path, warn)

    def tokens(self) -> dict[str, int]:
        """What each reply cost, by id."""
        return {request_id: place.tokens for request_id, place in self._places.items()}

    def get(self, request_id: str) -> Reply | None:
        place = self._places.get(request_id)
        if place is None:
            return None
        try:
            with place.path.open("rb") as file:
                file.seek(place.offset)
                reply = _parse(file.readline())
            if reply.id == request_id:
                return reply
        except (FileNotFoundError, ValueError):
            pass
        raise InputError(f"{place.path} changed while it was being read: run the same command again")

    def _index(self, path: Path, warn: Callable[[str], None]) -> None:
        end = damaged = 0
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                offset, end = end, end + len(line)
                if not line.decode("utf-8-sig", "replace").strip():
                    continue
                try:
                    reply = _parse(line)
                except ValueError as error:
                    damaged += 1
                    if damaged <= _NAMED_LINES:
                        warn(f"{path}, line {number}: {error}; skipped, so its request stays open")
                    continue
                worth = 0 if reply.error else 1 if reply.cut_off else 2
                if reply.id not in self._places or worth > self._places[reply.id].worth:
                    self._places[reply.id] = _Place(path, offset, worth, reply.tokens)
        if damaged > _NAMED_LINES:
            warn(f"{path}: {damaged - _NAMED_LINES:,} more lines were skipped; it should hold one batch result a line")


def _parse(line: bytes) -> Reply:
    try:
        result = json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError("not UTF-8") from None
    except (ValueError, RecursionError):
        raise ValueError("not one whole JSON object (damaged or cut off)") from None
    match result:
        case {"custom_id": str(request_id), "error": error} if error:
            return Reply(request_id, "", error=error_text(error))
        case {"custom_id": str(request_id), "response": {"status_code": int(status)} as response} if status != 200:
            said = error_text(response.get("body") or "no message")
            return Reply(request_id, "", error=f"HTTP {status}: {said}")
        case {"custom_id": str(request_id), "response": {"body": dict(completion)}}:
            return reply_from(request_id, completion)
    raise ValueError("not a batch result, which has custom_id, and response.body or error")
