"""RobustTests rows, in the columns and the encoding of its card."""

import pyarrow as pa

from hardcase.formats.export.target import Note, RowTarget, note_lost_checker, text_of
from hardcase.formats.pickles import pack
from hardcase.problem import Problem

_PACKED = pa.list_(pa.string())
SCHEMA = pa.schema(
    [("source", pa.string()), ("id", pa.string()), ("testcase", pa.struct([("inputs", _PACKED), ("outputs", _PACKED)]))]
)


def row(problem: Problem, note: Note) -> dict[str, object]:
    note_lost_checker(problem, note)
    inputs = [pack(text_of(test.input)) for test in problem.tests]
    outputs = [pack(text_of(test.answer)) for test in problem.tests]
    return {"source": problem.site, "id": problem.id, "testcase": {"inputs": inputs, "outputs": outputs}}


TARGET = RowTarget(SCHEMA, row)
