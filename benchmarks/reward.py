"""Completions a second, on real programs: verl's stock reward, ours in process, and ours over HTTP.

All use every core and the same tests, and cache nothing. All but `dense` stop at the first failure. They take turns on
each slice of the programs, so that a change in the machine's load meets them alike. The last slice holds the endless
programs, so that the figures can be given with and without them.
"""

import argparse
import json
import math
import multiprocessing
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks import reward_verl
from benchmarks.common import data_file, store, work_folder
from benchmarks.serving import serving

SOURCE = "codeforces-python-30.jsonl"
ENDLESS_SHARE = 0.02
ENDLESS = "while True:\n    pass\n"
SLICES = 4
TARGETS = {"binary": 3.0, "dense": 1.5}
"""The least speed on the whole mix, as a multiple of verl's."""
LEAST_HTTP_SHARE = 0.85

Result = tuple[bool, str, float]
"""Whether a program passed, why not, and the seconds that it took."""
Turn = tuple[float, list[Result]]
"""The seconds that a side took for a slice, and its results."""


class Item(NamedTuple):
    problem: str
    name: str
    code: str
    correct: bool
    tests: dict[str, list[str]]
    seconds: float


def read_items() -> list[Item]:
    from hardcase.readers.source import open_source  # not at the top: verl's workers import this module

    items = []
    for problem in open_source(data_file(SOURCE)):
        tests = {"inputs": [t.input.text() for t in problem.tests], "outputs": [t.answer.text() for t in problem.tests]}
        for correct, programs in ((True, problem.correct), (False, problem.incorrect)):
            items += [Item(problem.id, p.name, p.source, correct, tests, problem.limits.seconds) for p in programs]
    random.Random(0).shuffle(items)
    return items


def measure(slices: list[list[Item]], saved: Path) -> Iterator[dict[str, Turn]]:
    """Each side's turn on each slice. Slices that are in the folder `saved` are not run again."""
    from hardcase.judge.cores import usable_cores
    from hardcase.trainers import Reward

    with (
        ProcessPoolExecutor(usable_cores(), multiprocessing.get_context("spawn"), reward_verl.start) as pool,
        Reward(data_file(SOURCE), shape="binary", cache=False) as local,
        Reward(data_file(SOURCE), shape="dense", cache=False) as dense,
        serving(data_file(SOURCE), "--shape", "binary", "--no-cache") as (url, _),
        Reward(url) as remote,
    ):

        def ours(reward: Reward, some: list[Item]) -> list[Result]:
            scores = reward.score_all([one.problem for one in some], [f"```python\n{one.code}\n```" for one in some])
            return [(score.verdict == "AC", score.verdict.value, score.seconds) for score in scores]

        sides = {
            "verl": lambda some: list(pool.map(reward_verl.passes, [i.code for i in some], [i.tests for i in some])),
            "in_process": lambda some: ours(local, some),
            "dense": lambda some: ours(dense, some),
            "http": lambda some: ours(remote, some),
        }
        one_of_each = {item.problem: item._replace(code="print()") for some in slices for item in some}
        for side in sides.values():
            side(list(one_of_each.values()))  # starts the workers, and loads the suites as verl's tests are loaded
        for number, some in enumerate(slices, 1):
            path = saved / f"{number}.json"
            if not path.exists():
                turns = {}
                for name, side in sides.items():
                    if name == "http" and some is slices[-1]:
                        continue  # waiting for time-outs would hide what HTTP costs
                    started = time.perf_counter()
                    results = side(some)
                    turns[name] = time.perf_counter() - started, results
                path.write_text(json.dumps(turns))
            yield json.loads(path.read_text())
            print(f"slice {number} of {len(slices)}", file=sys.stderr)


def passes_plainly(item: Item) -> bool:
    """A third opinion that shares no code with either side: a fresh interpreter for each test, and equal words."""
    with tempfile.TemporaryDirectory() as folder:
        for given, answer in zip(item.tests["inputs"], item.tests["outputs"], strict=True):
            command = [sys.executable, "-I", "-c", item.code]
            try:
                done = subprocess.run(
                    command, input=given.encode(), capture_output=True, cwd=folder, timeout=item.seconds
                )
            except subprocess.TimeoutExpired:
                return False
            if done.returncode or done.stdout.split() != answer.encode().split():
                return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, help="only this many, and store nothing")
    limit = parser.parse_args().programs
    items = read_items()[:limit]
    saved = work_folder(f"reward-{len(items)}")
    in_mix = math.ceil(len(items) * ENDLESS_SHARE)
    endless = [item._replace(code=ENDLESS, correct=False) for item in items[:in_mix]]
    size = math.ceil(len(items) / SLICES)
    *slices, last = measure([*(items[start : start + size] for start in range(0, len(items), size)), endless], saved)
    seconds = {side: sum(turns[side][0] for turns in slices) for side in slices[0]}
    mix = {side: seconds[side] + last[side][0] for side in last}
    verdicts = {side: [result for turns in slices for result in turns[side][1]] for side in seconds}
    differences = [
        {
            "program": f"{item.problem} {item.name}",
            "label": "correct" if item.correct else "incorrect",
            "hardcase": ours[1],
            "verl": "passes" if theirs[0] else theirs[1],
            "program_seconds": round(ours[2], 2),
            "label_agrees_with": "hardcase" if item.correct == ours[0] else "verl",
            "plain_run_agrees_with": "hardcase" if passes_plainly(item) == ours[0] else "verl",
        }
        for item, ours, theirs in zip(items, verdicts["in_process"], verdicts["verl"], strict=True)
        if ours[0] != theirs[0]
    ]
    figures = {
        "method": f"{SOURCE}; every core; stop at the first failure, but for dense; no result cache; "
        "hardcase has each problem's limits, "
        f"and verl {reward_verl.VERSION} (prime_code, first pass only, uncontained) its own "
        f"{reward_verl.SECONDS} s; the HTTP client shares the server's cores; "
        "a label is the Codeforces judge's verdict",
        "completions": len(items),
        "completions_a_second": {name: round(len(items) / spent, 1) for name, spent in seconds.items()},
        "in_process_over_verl": round(seconds["verl"] / seconds["in_process"], 2),
        "http_over_in_process": round(seconds["in_process"] / seconds["http"], 3),
        "mix": {
            "right": sum(item.correct for item in items),
            "wrong": sum(not item.correct for item in items),
            "endless": in_mix,
            "seconds": {side: [round(seconds[side], 1), round(last[side][0], 1)] for side in mix},
            "completions_a_second": {side: round((len(items) + in_mix) / mix[side], 1) for side in mix},
            "over_verl": {
                shape: {
                    "all": round(mix["verl"] / mix[side], 2),
                    "without_endless": round(seconds["verl"] / seconds[side], 2),
                    "endless_only": round(last["verl"][0] / last[side][0], 2),
                    "target": TARGETS[shape],
                }
                for shape, side in {"binary": "in_process", "dense": "dense"}.items()
            },
        },
        "verdicts": Counter(verdict for _, verdict, _ in verdicts["in_process"]),
        "http_verdicts_that_differ": sum(
            a[1] != b[1] for a, b in zip(verdicts["in_process"], verdicts["http"], strict=True)
        ),
        "verl_verdicts_that_differ": len(differences),
        "label_agrees_with": Counter(one["label_agrees_with"] for one in differences),
        "plain_run_agrees_with": Counter(one["plain_run_agrees_with"] for one in differences),
        "differences": differences,
    }
    print(json.dumps(figures, indent=1))
    if limit is None:
        store("reward", figures)
    shutil.rmtree(saved)
    too_slow = any(ratio["all"] < ratio["target"] for ratio in figures["mix"]["over_verl"].values())
    if too_slow or figures["http_over_in_process"] < LEAST_HTTP_SHARE:
        sys.exit("a target was missed")


if __name__ == "__main__":
    main()
