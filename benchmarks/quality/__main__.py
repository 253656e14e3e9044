"""Forge the problems in each way, and store the figures."""

import argparse

from benchmarks.quality.problems import all_problems, problems_of
from benchmarks.quality.rows import ROWS, forge_row
from hardcase.judge.cores import usable_cores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--row", action="append", choices=list(ROWS), help="forge only this row, and store nothing")
    parser.add_argument("--problem", action="append")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=usable_cores())
    args = parser.parse_args()
    for name in args.row or ROWS:
        ids = args.problem or list(problems_of("cpp") if ROWS[name].cold else all_problems())
        forge_row(name, args.seed, ids, args.jobs)


if __name__ == "__main__":
    main()
