"""Real problems are forged in one process, on two nodes, and on two nodes through the loss of one and of the driver."""

import json
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow.parquet

from benchmarks import replies
from benchmarks.cluster.isolation import attempts_to_leave
from benchmarks.cluster.lab import ADDRESS, QUICK_TO_MISS, Lab
from benchmarks.cluster.mishaps import Forging, forge_through_mishaps, suites_in
from benchmarks.common import data_file, work_folder
from benchmarks.quality.problems import FILES

CHEAP = ("50_A", "723_A", "791_A", "1_A", "1607_B")
_NO_TESTS = {"input": [], "output": []}


def _rows() -> Iterator[dict[str, Any]]:
    for batch in pyarrow.parquet.ParquetFile(data_file(FILES["cpp"])).iter_batches(1):
        yield from batch.to_pylist()
    yield from map(json.loads, data_file(FILES["python"]).read_bytes().splitlines())


def _words(folder: Path, ids: Sequence[str]) -> list[object]:
    """Writes the problems, with only their samples, and the stored replies."""
    source, batch = folder / "source.jsonl", folder / "batch"
    with source.open("w") as file:
        for row in _rows():
            if row["name"].partition(".")[0] in ids:
                print(json.dumps({**row, "private_tests": _NO_TESTS, "generated_tests": _NO_TESTS}), file=file)
    shutil.copytree(Path(replies.__file__).parent, batch, ignore=shutil.ignore_patterns("__*"), dirs_exist_ok=True)
    return [source, "--batch", batch, "--harden", "search"]


def measure(ids: Sequence[str]) -> dict[str, Any]:
    """The RUN of one process is kept in build/bench/cluster/forge: remove that folder after a change to the forge."""
    work = work_folder("cluster/forge")
    Forging([*_words(work, ids), "--jobs", 1], work / f"alone-{len(ids)}").wait()
    alone, found = suites_in(work / f"alone-{len(ids)}"), {}
    with Lab(**QUICK_TO_MISS) as lab:
        words, victim = _words(lab.folder, ids), [lab.add(), lab.add()][-1]
        Forging([*words, "--cluster", ADDRESS], lab.folder / "steady").wait()
        moments = forge_through_mishaps(words, lab.folder / "shaken", victim, after=max(1, len(ids) // 5))
        for name in ("steady", "shaken"):
            found[name] = suites_in(lab.folder / name)
            shutil.rmtree(work / name, ignore_errors=True)
            shutil.copytree(lab.folder / name, work / name)
    differing = {name: [key for key in ids if suites.get(key) != alone[key]] for name, suites in found.items()}
    return {
        "method": f"{', '.join(ids)}, with only their samples; stored model-written replies; default effort with "
        "`--harden search`; a head with no CPUs and two nodes of one CPU, from `ray start`, which see none of the "
        "driver's files; `steady` is undisturbed; in `shaken` one node and then the driver get SIGKILL, and the same "
        "command resumes; the same is the status, the tokens charged, and every test's bytes, origin and place",
        "problems": len(ids),
        "tests": sum(len(suite.tests) for suite in alone.values()),
        "same_as_one_process": {name: len(ids) - len(keys) for name, keys in differing.items()},
        "finished_when": moments._asdict(),
        "attempts_to_leave_loopback": attempts_to_leave(),
        "misses": [f"{key} differs in {name}" for name, keys in differing.items() for key in keys],
    }
