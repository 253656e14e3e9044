"""Does `audit` give the same verdicts beside busy loops? `python -m benchmarks.judge_busy [idle|busy]` runs one half.

Each problem's outcomes are kept in the work folder, so it resumes. Delete them to measure again.
"""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

import hardcase
from benchmarks.common import data_file, store, work_folder
from hardcase.checks.audit import audit_problem
from hardcase.judge.local import LocalExecutor

SOURCE = "codecontests-5.parquet"
LOOPS = {"idle": 0, "busy": 2}
_SPIN = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): pass"


@contextmanager
def busy_loops(count: int) -> Iterator[None]:
    # Each has a session, as each run has: the scheduler may share the cores between sessions.
    command = [sys.executable, "-c", _SPIN, str(os.getpid())]
    loops = [subprocess.Popen(command, start_new_session=True) for _ in range(count)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def audit(half: str) -> list[dict]:
    results = []
    with LocalExecutor() as executor, busy_loops(LOOPS[half]):
        for problem in hardcase.load(data_file(SOURCE)):
            path = work_folder("judge_busy") / f"{half}-{problem.id}.json"
            if not path.exists():
                started = time.monotonic()
                outcomes = [asdict(outcome) for outcome in audit_problem(executor, problem).outcomes]
                facts = {"seconds": round(time.monotonic() - started), "load": round(os.getloadavg()[0], 1)}
                path.with_suffix(".partial").write_text(
                    json.dumps({"problem": problem.id, **facts, "outcomes": outcomes})
                )
                path.with_suffix(".partial").replace(path)
                print(half, problem.id, facts, flush=True)
            results.append(json.loads(path.read_text()))
    return results


def main() -> None:
    halves = {half: audit(half) for half in sys.argv[1:] or LOOPS}
    if len(halves) < len(LOOPS):
        return
    idle, busy = ([outcome for result in halves[half] for outcome in result["outcomes"]] for half in LOOPS)
    changed = [
        {"program": a["name"], "idle": [a["verdict"], a["test"]], "busy": [b["verdict"], b["test"]]}
        for a, b in zip(idle, busy, strict=True)
        if a["verdict"] != b["verdict"]
    ]
    figures = {
        "method": f"The audit of {SOURCE}, once with no load of its own and once beside two busy loops.",
        "programs": len(idle),
        "skipped_for_want_of_a_toolchain": sum(outcome["verdict"] is None for outcome in idle),
        "verdicts_of_correct": Counter(outcome["verdict"] for outcome in idle if outcome["correct"]),
        "verdicts_of_incorrect": Counter(outcome["verdict"] for outcome in idle if not outcome["correct"]),
        "changed_verdicts": changed,
        "load_after_each_problem": {half: [result["load"] for result in results] for half, results in halves.items()},
    }
    print(json.dumps(figures, indent=1))
    store("judge_busy", figures)


if __name__ == "__main__":
    main()
