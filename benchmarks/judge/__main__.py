"""`python -m benchmarks.judge [ROW...]`. Rows that are named replace only their own stored figures."""

import json
import os
import sys
from contextlib import closing
from itertools import islice
from statistics import median

from benchmarks.common import RESULTS, store
from benchmarks.judge.command import cached_command
from benchmarks.judge.rows import ROWS, Row
from hardcase.judge.local import LocalExecutor

METHOD = (
    "Each round times the judge and then the baseline; after one round to warm up, the figures are the medians over "
    "the rounds, and the ratio is the median of the rounds' ratios. The judge's time is taken in the caller, from "
    "submitting to the result, with all layers of the sandbox on, and includes the comparison."
)


def measure(row: Row, executor: LocalExecutor) -> dict[str, object]:
    with closing(row.measure(executor)) as rounds:
        pairs = list(islice(rounds, 1, 1 + row.rounds))
    ours, baseline = (median(column) for column in zip(*pairs, strict=True))
    ratio = median(a / b for a, b in pairs)
    met = ratio >= row.target if row.at_least else ratio <= row.target
    target = f"{'at least' if row.at_least else 'at most'} {row.target:.3g}"
    print(
        f"{'met   ' if met else 'MISSED'} {ratio:6.3f} ({target})  {ours:.3f} / {baseline:.3f} {row.unit}  {row.work}"
    )
    figures = {"ours": round(ours, 4), "theirs": round(baseline, 4), "unit": row.unit, "ratio": round(ratio, 4)}
    return {"work": row.work, "baseline": row.baseline, **figures, "target": target, "met": met, "rounds": row.rounds}


load = os.getloadavg()[0]
chosen = [row for row in ROWS if row.measure.__name__ in sys.argv[1:] or not sys.argv[1:]]
if len(chosen) < len(sys.argv[1:]):
    sys.exit(f"The rows are {', '.join(row.measure.__name__ for row in ROWS)}.")
with LocalExecutor(jobs=1) as executor:
    rows = [measure(row, executor) for row in chosen]
if len(rows) == len(ROWS):
    store("judge", {"method": METHOD, "load_before": round(load, 2), "rows": rows, "command": cached_command()})
else:
    stored, new = json.loads((RESULTS / "judge.json").read_text()), {row["work"]: row for row in rows}
    store("judge", {**stored, "rows": [new.get(row["work"], row) for row in stored["rows"]]})
