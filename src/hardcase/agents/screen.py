"""Ask whether a statement says enough for tests to be written from it."""

from hardcase.agents.desk import Desk
from hardcase.agents.loop import Attempt, Brief, converse
from hardcase.agents.text import last_block, render
from hardcase.problem import Finding, Problem

_UNFIT = {
    "ranges": ("statement-ranges", "the statement gives no data ranges"),
    "unclear": ("statement-unclear", "the statement's requirements are unclear"),
    "image": ("statement-image", "the statement needs an image"),
    "interactive": ("statement-interactive", "it cannot be judged on a fixed input"),
}


def brief(problem: Problem) -> Brief:
    return Brief("screen", render("screen", problem=problem))


def screen_statement(desk: Desk) -> Finding | None:
    """An error drops the problem. With no usable reply it stays: only a clear word drops it."""
    attempt = converse(desk, brief(desk.problem), _read, rounds=2)
    return attempt.value[0] if attempt.value else None


def _read(reply: str) -> Attempt[tuple[Finding, ...]]:
    word, *rest = (last_block(reply, "screen") or "").split() or [""]
    word, reason = word.strip("`:.,").lower(), " ".join(rest)[:500]
    if word == "fit":
        return Attempt((Finding("statement-vague", "note", reason),) if reason else ())
    if word in _UNFIT and reason:
        kind, what = _UNFIT[word]
        return Attempt((Finding(kind, "error", f"{what}: {reason}"),))
    return Attempt(complaint=f"Give one ```screen block: fit, or one of {', '.join(_UNFIT)} with what is missing.")
