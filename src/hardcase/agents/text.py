"""Prompts going out, and fenced blocks coming back."""

import re
from dataclasses import dataclass
from functools import cache

import jinja2

_BLOCK = re.compile(
    r"^[ \t]*(?P<fence>`{3,})[ \t]*(?P<tag>[^\s`]*)[^\n`]*\n(?P<body>.*?)^[ \t]*(?P=fence)`*[ \t]*$",
    re.DOTALL | re.MULTILINE,
)
CPP_TAGS = ("cpp", "c++", "cc", "cxx")


@dataclass(frozen=True)
class Block:
    tag: str
    body: str


def blocks(reply: str, *tags: str) -> list[Block]:
    """The reply's closed fenced blocks, in order: those with one of the tags, or all."""
    found = [Block(match["tag"].lower(), match["body"]) for match in _BLOCK.finditer(reply.replace("\r\n", "\n"))]
    return [block for block in found if not tags or block.tag in tags]


def last_block(reply: str, *tags: str) -> str | None:
    found = blocks(reply, *tags)
    return found[-1].body if found else None


def fence(text: str, tag: str = "") -> str:
    """A block that the text cannot close from inside."""
    ticks = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    body = text.removesuffix("\n")
    return f"{ticks}{tag}\n{body}\n{ticks}"


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("hardcase.agents", "prompts")
    environment = jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["fence"] = fence
    return environment


def render(name: str, **values: object) -> str:
    """The template `prompts/NAME.txt`, filled in."""
    return _templates().get_template(f"{name}.txt").render(values).strip()
