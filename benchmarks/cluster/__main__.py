"""`make bench-cluster` runs every part, and `make bench-cluster ARGS=speed` runs one. Each stores its own figures."""

import argparse
import json
import os
import sys
from functools import partial

from benchmarks.cluster import same_tests, scale, serve, speed
from benchmarks.cluster.isolation import isolate
from benchmarks.cluster.lab import QUIET
from benchmarks.common import store
from benchmarks.quality.problems import all_problems


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="*", help="speed, forge, serve or scale")
    parser.add_argument("--all-problems", action="store_true", help="forge all of bench-quality's, which takes hours")
    args = parser.parse_args()
    ids = list(all_problems()) if args.all_problems else same_tests.CHEAP
    parts = {
        "speed": speed.measure,
        "forge": partial(same_tests.measure, ids),
        "serve": serve.measure,
        "scale": scale.measure,
    }
    if unknown := set(args.part) - parts.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    isolate()
    os.environ.update(QUIET)
    misses = []
    for name in args.part or parts:
        figures = parts[name]()
        print(json.dumps(figures, indent=1), flush=True)
        store(f"cluster_{name}", figures)
        misses += [f"{name}: {miss}" for miss in figures["misses"]]
    sys.exit("\n".join(misses) or 0)


if __name__ == "__main__":
    main()
