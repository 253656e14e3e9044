"""Do memory, open files and the time for each run stay flat over 100,000 runs?

`python -m benchmarks.judge_flat [RUNS]`, as root: the spawners hide their open files from anyone else. Fewer runs
store no figures.
"""

import os
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.common import store
from benchmarks.judge import bare, programs
from benchmarks.judge.rows import binary_of, judge
from hardcase.judge.local import LocalExecutor
from hardcase.problem import Program

RUNS, STAGES, TESTS = 100_000, 10, 50
METHOD = (
    "One worker. Every test has a new input; nine in ten run a tiny C++ program, and the rest a Python program that is "
    "new for every 50 tests. Memory and files are summed over the caller, the worker and its sandboxes. Times are "
    "medians over batches of 50 tests, beside bare spawns in the same stage, which show the machine's own drift."
)


def family(pid: int) -> list[Path]:
    children = [
        int(child) for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()
    ]
    return [Path(f"/proc/{pid}"), *(member for child in children for member in family(child))]


def stage(executor: LocalExecutor, runs: int) -> dict[str, float]:
    cpp = Program(programs.TINY_CPP, "cpp")
    command = [str(binary_of(executor, cpp))]
    times: dict[str, list[float]] = {"cpp_ms": [], "python_ms": [], "bare_cpp_ms": []}
    for batch in range(runs // TESTS):
        if batch % 10:
            times["cpp_ms"].append(bare.timed(judge, executor, cpp, programs.sums(TESTS)))
        else:
            times["python_ms"].append(
                bare.timed(judge, executor, Program(programs.new_python(), "python3"), programs.sums(TESTS))
            )
            times["bare_cpp_ms"].append(bare.timed(bare.spawn_many, command, TESTS))
    time.sleep(0.05)
    members = family(os.getpid())
    pages = sum(int((member / "statm").read_text().split()[1]) for member in members)
    return {
        **{name: round(1000 * median(values) / TESTS, 3) for name, values in times.items()},
        "memory_mb": round(pages * os.sysconf("SC_PAGE_SIZE") / 2**20, 1),
        "open_files": sum(len(os.listdir(member / "fd")) for member in members),
        "processes": len(members),
    }


def main() -> None:
    runs, stages = int(sys.argv[1]) if sys.argv[1:] else RUNS, []
    with LocalExecutor(jobs=1) as executor:
        for number in range(1, STAGES + 1):
            stages.append({"runs": number * runs // STAGES, **stage(executor, runs // STAGES)})
            print(stages[-1], flush=True)
    # The worker's stores fill up during the first stage.
    growth = {key: round(stages[-1][key] / stages[1][key], 3) for key in stages[0] if key != "runs"}
    print("last stage over second:", growth)
    if runs >= RUNS:
        store("judge_flat", {"method": METHOD, "runs": runs, "last_stage_over_second": growth, "stages": stages})


if __name__ == "__main__":
    main()
