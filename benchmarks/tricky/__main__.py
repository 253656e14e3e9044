"""`make bench-tricky`. It resumes from build/bench/tricky and quality: remove both to measure anew."""

import argparse
from pathlib import Path

from benchmarks.common import store, work_folder
from benchmarks.forging import stop_if_waiting, use_own_builds
from benchmarks.tricky.figures import figures
from benchmarks.tricky.problems import HALVES
from benchmarks.tricky.rows import DEFAULT, PLAIN, RELEASE, ROWS, forge_row
from hardcase.judge.cores import usable_cores
from hardcase.judge.local import LocalExecutor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=HALVES)
    parser.add_argument("--release", type=Path, help="the `hardcase` executable of the release to compare with")
    parser.add_argument("--row", action="append", choices=list(ROWS), help="only this row, and the two that it needs")
    parser.add_argument("--jobs", type=int, default=usable_cores())
    args = parser.parse_args()
    use_own_builds()
    wanted = {PLAIN, DEFAULT, *(args.row or ROWS)} - (set() if args.release else {RELEASE})
    names = [name for name in ROWS if name in wanted]
    for name in names:
        stop_if_waiting(forge_row(args.half, name, args.jobs, args.release), work_folder("tricky") / args.half)
    with LocalExecutor(args.jobs) as executor:
        store(f"tricky_{args.half}", figures(executor, args.half, names))


if __name__ == "__main__":
    main()
