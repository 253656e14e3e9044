"""`make bench-forge_cost ARGS=RELEASE`: forge the quality benchmark with today's hardcase and a release, side by side.

RELEASE is the release's `hardcase` executable. Both start with no builds. It resumes from build/bench/forge_cost.
"""

import argparse
import json
import statistics
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow.parquet

from benchmarks.common import data_file, store, work_folder
from benchmarks.forge_command import forge_with, open_requests
from benchmarks.forging import records_in, stop_if_waiting
from benchmarks.quality.figures import forged_suites, survivors, total
from benchmarks.quality.problems import FILES, all_problems, problems_of, set_aside
from hardcase.judge.cores import usable_cores
from hardcase.store.folders import RunFolder

_PROBLEMS_A_COMMAND = 3
_NO_TESTS = {"input": [], "output": []}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("--jobs", type=int, default=usable_cores())
    args = parser.parse_args()
    sides, ids = {"release": args.release, "today": None}, list(all_problems())
    source = _samples_only()

    def forge(task: tuple[int, str]) -> None:
        start, side = task
        chosen, work = ids[start : start + _PROBLEMS_A_COMMAND], work_folder(f"forge_cost/{side}")
        folders = [RunFolder(work / "run").folder(key) for key in chosen] if (work / "run").exists() else []
        if not folders or any(not folder.exists() or folder.load().status == "waiting" for folder in folders):
            seconds = forge_with(sides[side], source, work / "run", chosen)
            with (work / "seconds").open("a") as log:
                print(seconds, file=log)

    with ThreadPoolExecutor(args.jobs) as threads:
        list(threads.map(forge, [(start, side) for start in range(0, len(ids), _PROBLEMS_A_COMMAND) for side in sides]))
    for side in sides:
        stop_if_waiting(open_requests(work_folder(f"forge_cost/{side}")), work_folder(f"forge_cost/{side}"))
    store("forge_cost", {side: _figures(work_folder(f"forge_cost/{side}")) for side in sides})


def _samples_only() -> Path:
    path = work_folder("forge_cost") / "source.jsonl"
    if not path.exists():
        rows = pyarrow.parquet.read_table(data_file(FILES["cpp"])).to_pylist()
        rows += map(json.loads, data_file(FILES["python"]).read_bytes().splitlines())
        lines = (json.dumps(row | {"private_tests": _NO_TESTS, "generated_tests": _NO_TESTS}) + "\n" for row in rows)
        path.write_text("".join(lines))
    return path


def _figures(work: Path) -> dict[str, object]:
    records = records_in(work / "run")
    suites, stages = forged_suites(records), sum((Counter(record.cpu_seconds) for record in records), Counter())
    return {
        "cpu": round(sum(map(float, (work / "seconds").read_text().split()))),
        "mean_cpu": {
            data_set: round(statistics.mean(sum(r.cpu_seconds.values()) for r in records if r.problem in ids), 1)
            for data_set, ids in zip(FILES, map(problems_of, FILES), strict=True)
        },
        "share_by_stage": {stage: round(seconds / stages.total(), 3) for stage, seconds in stages.most_common()},
        "statuses": Counter(record.status for record in records),
        "survivors": survivors(suites),
        "all": total(suites, set(all_problems())),
        "set_aside": total(suites, set_aside()),
    }


if __name__ == "__main__":
    main()
