"""Faults planted mechanically in a testlib validator or checker.

All the chosen plants of one program go into one source, where an argument switches one of them on, so that it is
compiled once.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from hardcase.blob import digest_of

_FIRST_BOUND = {"readInt": 0, "readInteger": 0, "readLong": 0, "readDouble": 0, "readReal": 0, "readStrictDouble": 0,
                "readStrictReal": 0, "readInts": 1, "readLongs": 1}  # fmt: skip
_FLIPS = {"<": (">=", "<="), "<=": (">", "<"), ">": ("<=", ">="), ">=": ("<", ">"), "==": ("!=",),
          "!=": ("==", "<", ">")}  # fmt: skip
_REJECTS = re.compile(r"\bquitf?\(\s*_(wa|pe|fail)\b")
_SWITCH = """#include <cstdlib>
#include <cstring>
static int planted = -1;
static void take_plant(int& argc, char** argv) {
    for (int i = 1; i < argc; i++)
        if (!std::strncmp(argv[i], "--plant=", 8)) {
            planted = std::atoi(argv[i] + 8);
            for (argc--; i <= argc; i++) argv[i] = argv[i + 1];
        }
}
"""


@dataclass(frozen=True)
class Plant:
    kind: str
    start: int
    end: int
    text: str
    """Takes the place of the expression between those bytes."""
    line: str
    """The source's line, with the change marked."""

    @property
    def id(self) -> str:
        return digest_of(self.kind, self.start, self.line)[:10]


def _walk(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        yield from _walk(child)


def _nodes(source: bytes) -> list[Node]:
    return list(_walk(Parser(Language(tree_sitter_cpp.language())).parse(source).root_node))


def _text(node: Node | None) -> str:
    return node.text.decode() if node else ""


def candidates(source: str, checker: bool) -> list[Plant]:
    data = source.encode()
    plants = []
    for node in _nodes(data):
        for kind, target, text in _changes(node, checker):
            start, end = target.start_byte, target.end_byte
            before, after = data[:start].rpartition(b"\n")[2].decode(), data[end:].partition(b"\n")[0].decode()
            line = f"{before}[[{_text(target)} => {text}]]{after}"
            plants.append(Plant(kind, start, end, text, " ".join(line.split())))
    return list({plant.id: plant for plant in plants}.values())


def _changes(node: Node, checker: bool) -> Iterator[tuple[str, Node, str]]:
    if node.type == "binary_expression":
        yield from _of_comparison(node)
    if node.type == "if_statement":
        condition = node.child_by_field_name("condition").child_by_field_name("value")
        for branch, harmless in (("consequence", "false"), ("alternative", "true")):
            if _only_rejects(node.child_by_field_name(branch)):
                yield from _of_check(condition, harmless)
    if node.type != "call_expression":
        return
    stream, _, name = _text(node.child_by_field_name("function")).rpartition(".")
    args = [arg for arg in node.child_by_field_name("arguments").named_children if arg.type != "comment"]
    if name in ("ensure", "ensuref") and args:
        yield from _of_check(args[0], "true")
    elif name in _FIRST_BOUND and len(args) >= _FIRST_BOUND[name] + 2:
        for arg, outwards in zip(args[_FIRST_BOUND[name] :], (-1, 1), strict=False):
            # A checker sees only valid inputs, so a wider bound on one changes nothing.
            if not (checker and stream == "inf"):
                yield "widened bound", arg, f"({_text(arg)}) + ({outwards})"
            yield "narrowed bound", arg, f"({_text(arg)}) - ({outwards})"
    elif name in ("readToken", "readWord", "readLine", "readString") and args and args[0].type == "string_literal":
        pattern = _text(args[0])
        for match in re.finditer(r"\{(\d+), ?(\d+)\}", pattern):
            low, high = int(match[1]), int(match[2])
            bounds = [("narrowed", low + 1, high), ("narrowed", low, high - 1)] if low < high else []
            for kind, *ends in bounds + ([] if checker and stream == "inf" else [("widened", low, high + 1)]):
                yield (
                    f"{kind} bound",
                    args[0],
                    f"{pattern[: match.start()]}{{{ends[0]},{ends[1]}}}{pattern[match.end() :]}",
                )


def _only_rejects(node: Node | None) -> bool:
    if node and node.type in ("compound_statement", "else_clause"):
        return len(node.named_children) == 1 and _only_rejects(node.named_children[0])
    return bool(node and node.type == "expression_statement" and _REJECTS.search(_text(node)))


def _parts(node: Node) -> tuple[str, ...]:
    return tuple(_text(node.child_by_field_name(field)) for field in ("left", "operator", "right"))


def _of_check(condition: Node, harmless: str) -> Iterator[tuple[str, Node, str]]:
    # The condition is still evaluated, since it may read from a stream.
    yield "dropped check", condition, f"((void)({_text(condition)}), {harmless})"
    if _parts(condition)[1] == ("&&" if harmless == "true" else "||"):
        for side in ("left", "right"):
            yield from _of_check(condition.child_by_field_name(side), harmless)


def _of_comparison(node: Node) -> Iterator[tuple[str, Node, str]]:
    left, operator, right = _parts(node)
    # Most faults in a loop's condition are easy to catch, so they are counted apart.
    in_loop = node.parent.type == "for_statement"
    kind = "loop's bound" if in_loop else "flipped comparison"
    for flipped in _FLIPS.get(operator, ()):
        yield kind, node, f"{left} {flipped} {right}"
    if in_loop and operator == "<":
        yield kind, node, f"{left} + 1 < {right}"


def bundle(source: str, plants: Sequence[Plant]) -> str:
    """With the argument `--plant=N`, the program has the fault `plants[N]`. Without it, it has none."""
    data = source.encode()
    main = next(
        node
        for node in _nodes(data)
        if node.type == "function_definition" and re.match(r"main\b", _text(node.child_by_field_name("declarator")))
    )
    parameters = main.child_by_field_name("declarator").child_by_field_name("parameters")
    names = [_text(node) for node in _walk(parameters) if node.type == "identifier"]
    insertions = [(main.child_by_field_name("body").start_byte + 1, 0, f"take_plant({', '.join(names)});")]
    # Of plants that begin at one place, the longest opens first.
    for number, plant in enumerate(plants):
        insertions.append((plant.start, -plant.end, f"(planted == {number} ? ({plant.text}) : ("))
        insertions.append((plant.end, -len(data) - 1, "))"))
    for offset, _, text in sorted(insertions, reverse=True):
        data = data[:offset] + text.encode() + data[offset:]
    return _SWITCH + data.decode()
