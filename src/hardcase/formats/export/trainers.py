"""Rows for verl and TRL: a prompt and the problem's id. The tests stay with the reward."""

import pyarrow as pa

from hardcase.formats.export.target import LeftOut, Note, RowTarget
from hardcase.formats.statement import statement_with_samples
from hardcase.problem import Problem

INSTRUCTION = (
    "Solve this problem with a complete program that reads standard input and writes standard output. "
    "Use Python 3 or C++. End your reply with the program in one fenced code block that names its language."
)
_MESSAGES = pa.list_(pa.struct([("role", pa.string()), ("content", pa.string())]))


def _prompt(problem: Problem) -> list[dict[str, str]]:
    if not problem.statement.strip():
        raise LeftOut("no statement")
    return [{"role": "user", "content": f"{statement_with_samples(problem).strip()}\n\n{INSTRUCTION}"}]


def _verl(problem: Problem, note: Note) -> dict[str, object]:
    return {
        "data_source": "hardcase",
        "prompt": _prompt(problem),
        "ability": "code",
        "reward_model": {"style": "rule", "ground_truth": problem.id},
        "extra_info": {"problem": problem.id},
    }


def _trl(problem: Problem, note: Note) -> dict[str, object]:
    return {"prompt": _prompt(problem), "problem": problem.id}


VERL = RowTarget(
    pa.schema(
        [
            ("data_source", pa.string()),
            ("prompt", _MESSAGES),
            ("ability", pa.string()),
            ("reward_model", pa.struct([("style", pa.string()), ("ground_truth", pa.string())])),
            ("extra_info", pa.struct([("problem", pa.string())])),
        ]
    ),
    _verl,
)
TRL = RowTarget(pa.schema([("prompt", _MESSAGES), ("problem", pa.string())]), _trl)
