"""`make bench-quality`. It resumes from build/bench/quality: remove that folder to measure anew."""

import argparse

from benchmarks.common import store, work_folder
from benchmarks.forging import stop_if_waiting, use_own_builds
from benchmarks.quality.figures import figures
from benchmarks.quality.problems import all_problems
from benchmarks.quality.rows import ROWS, forge_row
from hardcase.judge.cores import usable_cores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--row", action="append", choices=list(ROWS), help="forge only this row, and store nothing")
    parser.add_argument("--problem", action="append", help="forge only this problem, and store nothing")
    parser.add_argument("--jobs", type=int, default=usable_cores())
    args = parser.parse_args()
    use_own_builds()
    for name in args.row or ROWS:
        stop_if_waiting(forge_row(name, args.problem or list(all_problems()), args.jobs), work_folder("quality"))
    if not args.row and not args.problem:
        store("quality", figures())


if __name__ == "__main__":
    main()
