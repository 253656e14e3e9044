"""Run a model's script of pitfalls: wrong solutions in Python, and functions that draw the inputs of special cases.

The wrong solutions need no build and share a process, so hundreds of inputs can be tried on dozens of them. They only
rank candidate tests: no answer and no verdict comes from the script.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from hardcase.blob import Blob
from hardcase.judge.jobs import Executor, Invocation, RunJob
from hardcase.oracle.protocol import CandidateInput
from hardcase.problem import Problem, Program
from hardcase.tools.protocols import TOOL_LIMITS
from hardcase.tools.validation import validate

T = TypeVar("T")

MOST_BYTES = 4000
"""The size of the largest input that is drawn or tried."""
_MOST_CASES, _MOST_WRONG, _DRAWS = 50, 40, 6
_LIMITS = replace(TOOL_LIMITS, seconds=5.0)
_DRAWN, _FAILED = TypeAdapter(tuple[str, str]), TypeAdapter(list[int])


@dataclass(frozen=True)
class Drawn:
    valid: list[CandidateInput]
    """Each has the name of its case as its detail."""
    complaint: str = ""
    """Why there is no valid input, if that is so."""


@dataclass(frozen=True)
class PitfallScript:
    source: str

    def draw(self, executor: Executor, problem: Problem, seed: str) -> Drawn:
        """Call each case several times, and return the distinct valid inputs."""
        lines, error = self._run(executor, _DRAWN, seed=seed, cases=_MOST_CASES, draws=_DRAWS, most_bytes=MOST_BYTES)
        cases = {Blob(text): name for name, text in reversed(lines)}
        inputs = list(reversed(cases))
        checked = list(zip(inputs, validate(executor, problem.validators, inputs), strict=True))
        if valid := [CandidateInput(data, "pitfall", cases[data]) for data, result in checked if result.valid]:
            return Drawn(valid)
        if not checked:
            return Drawn([], f"The script gives no input. {error}")
        data, result = checked[0]
        return Drawn([], f"All its inputs are invalid. One is:\n{data.excerpt()}\n{result.message}")

    def kills(self, executor: Executor, inputs: Sequence[Blob]) -> dict[Blob, frozenset[int]]:
        """Return, for each small input, the numbers of the wrong solutions that differ from `solve` on it."""
        small = [data for data in inputs if data.size <= MOST_BYTES]
        rows, _ = self._run(executor, _FAILED, inputs=[data.text() for data in small], most_wrong=_MOST_WRONG)
        failed = [set(row) for row in rows[:_MOST_WRONG]]
        return {
            data: frozenset(number for number, row in enumerate(failed) if index in row)
            for index, data in enumerate(small)
        }

    def _run(self, executor: Executor, line: TypeAdapter[T], **request: object) -> tuple[list[T], str]:
        """Return the lines that the driver printed, even if it did not finish, and its error message."""
        call = Invocation(stdin=Blob(json.dumps({"source": self.source, **request})))
        [run] = executor.submit(RunJob(_driver(), (call,), _LIMITS)).result().runs
        lines = []
        for text in run.stdout.read().splitlines()[: _MOST_CASES * _DRAWS]:
            try:
                lines.append(line.validate_json(text))
            except ValidationError:
                break
        return lines, run.stderr[-800:]


@cache
def _driver() -> Program:
    return Program(files(__package__).joinpath("pitfalls_driver.py").read_text(), "python3", "pitfalls")
