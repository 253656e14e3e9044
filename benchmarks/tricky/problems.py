"""The problems, their two halves, and the source that the forge gets."""

import json
from functools import cache
from pathlib import Path

from benchmarks.common import data_file, work_folder
from hardcase.blob import digest_of
from hardcase.problem import Problem
from hardcase.readers.source import open_source
from hardcase.store.durable import write_atomically

HALVES = ("tuning", "set_aside")
_FILE = "trickybugs.jsonl"
_EMPTY_PROGRAM = {"language": [3], "solution": ["pass\n"]}
"""It fails every test, so it steers nothing. With no wrong program, the forge would spend CPU on a synthetic TNR."""


@cache
def all_problems() -> dict[str, Problem]:
    return {problem.id: problem for problem in open_source(str(data_file(_FILE)))}


def ids_of(half: str) -> list[str]:
    """Every second problem, by hash. Nothing is tuned on the set-aside half."""
    return sorted(all_problems(), key=digest_of)[HALVES.index(half) :: 2]


@cache
def source_without_wrong_programs() -> Path:
    path = work_folder("tricky") / "source.jsonl"
    if not path.exists():
        rows = map(json.loads, data_file(_FILE).read_bytes().splitlines())
        lines = (json.dumps(row | {"incorrect_solutions": _EMPTY_PROGRAM}) + "\n" for row in rows)
        write_atomically(path, "".join(lines).encode())
    return path


@cache
def _given() -> dict[str, Problem]:
    return {problem.id: problem for problem in open_source(str(source_without_wrong_programs()))}


def without_wrong_programs(key: str) -> Problem:
    return _given()[key]
