"""Takes the program out of a completion."""

import re
from collections.abc import Iterator

from hardcase.judge.languages import language_named
from hardcase.problem import Program
from hardcase.reward.completion import Completion, answers_in

# Models often end with how to run the program and what it prints. Such blocks are not code.
_NOT_CODE = re.compile(
    r"te?xt|plain(text)?|none|(std)?(in|out)|(in|out)put|example|console|terminal|(ba|z)?sh|shell|cmd|powershell"
    r"|json|ya?ml|csv|markdown|md|math|(la)?tex|mermaid|diff|log|pseudo(code)?"
)
_PRINTS = re.compile(r"\b(?:print\w*\s*\(|write\w*\s*\(|main\s*\(|cout\b)")
_SIGNS = (("cpp", re.compile(r"^#[ \t]*include[ \t]*[<\"]", re.M)), ("java", re.compile(r"\bstatic\s+void\s+main\b")))
_LABEL = re.compile(r"[\w+#]*")


def program_in(completion: Completion, *, thinking: bool = False) -> Program | None:
    """The last code block after the thinking, or None when there is none."""
    blocks = [
        (label, code)
        for answer in answers_in(completion, thinking=thinking)
        for label, code in _blocks(answer)
        if code.strip() and not _NOT_CODE.fullmatch(label)
    ]
    if not blocks:
        return None
    label, code = next(((label, code) for label, code in reversed(blocks) if label or _PRINTS.search(code)), blocks[-1])
    return program_of(code, label)


def program_of(code: str, label: str = "") -> Program:
    """With no label, the code is Python unless it looks like C++ or Java."""
    label = label or next((language for language, sign in _SIGNS if sign.search(code)), "python3")
    return Program(code.encode(errors="replace").decode(), language_named(label[:40]))


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    """Labels and contents. Looser than Markdown, as models are: a fence may follow other text, or never close."""
    fence, label, indent = "", "", 0
    lines: list[str] = []
    for line in text.replace("\r\n", "\n").split("\n"):
        before, marks, after = _split_at_fence(line)
        if not fence:
            if marks and marks[0] not in after and not (before.strip() and " " in after):
                fence, label, indent, lines = marks, _label(after), 0 if before.strip() else len(before), []
        elif not marks.startswith(fence) or (before.strip() and (after or marks[0] == "~")):
            lines.append(line[min(indent, len(line) - len(line.lstrip())) :])
        else:
            yield label, "\n".join([*lines, before[indent:]]).rstrip() + "\n"
            reopened = after and _LABEL.fullmatch(after) and f"{marks}{after}" in line
            fence, label, lines = marks if reopened else "", _label(after), []
    if fence:
        yield label, "\n".join(lines).rstrip() + "\n"


def _split_at_fence(line: str) -> tuple[str, str, str]:
    if match := re.search(r"`{3,}|~{3,}", line):
        return line[: match.start()], match[0], line[match.end() :].strip()
    return line, "", ""


def _label(info: str) -> str:
    match = _LABEL.match(info.lstrip("{. "))
    return match[0].lower() if match else ""
