"""The wall-clock time of the whole `hardcase judge` command, on a C++ program that is in the build cache."""

import json
import subprocess
import sys
from functools import partial
from statistics import median

import pyarrow
import pyarrow.parquet

from benchmarks.common import work_folder
from benchmarks.judge import programs
from benchmarks.judge.bare import timed

TARGET_SECONDS, ROUNDS = 0.5, 9


def cached_command() -> dict[str, object]:
    folder, tests, none = work_folder("judge"), programs.sums(40), {"input": [], "output": []}
    texts = {"input": [test.input.text() for test in tests], "output": [test.answer.text() for test in tests]}
    row = {"name": "sum", "description": "", "public_tests": texts, "private_tests": none, "generated_tests": none}
    (folder / "sum.jsonl").write_text(json.dumps(row))
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row]), folder / "sum.parquet")
    (folder / "sum.cpp").write_text(programs.new_cpp())

    def seconds_of(*arguments: str) -> float:
        run = partial(subprocess.run, [sys.executable, *arguments], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        run()
        return round(median(timed(run) for _ in range(ROUNDS)), 3)

    seconds = {name: seconds_of("-m", "hardcase", "judge", f"sum.{name}", "sum.cpp") for name in ("jsonl", "parquet")}
    imports = seconds_of("-c", "import typer, pyarrow.parquet")
    work, met = "hardcase judge on a cached C++ program and 40 tests", max(seconds.values()) < TARGET_SECONDS
    print(f"{'met   ' if met else 'MISSED'} {seconds} (under {TARGET_SECONDS} s)  {work}")
    return {"work": work, "seconds": seconds, "import_seconds": imports, "target": TARGET_SECONDS, "met": met}
