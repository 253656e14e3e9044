"""Where benchmarks find their data, keep their work and store their figures."""

import json
import os
import platform
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("HARDCASE_DATA", ROOT.parent / "shared" / "data"))
RESULTS = ROOT / "benchmarks" / "results"


def data_file(name: str) -> Path:
    path = DATA / name
    if not path.exists():
        sys.exit(f"{path} is missing. Set HARDCASE_DATA to the folder that holds the benchmark data.")
    return path


def work_folder(name: str) -> Path:
    """What a benchmark leaves here lets it resume."""
    path = ROOT / "build" / "bench" / name
    path.mkdir(parents=True, exist_ok=True)
    return path


def store(name: str, figures: dict[str, object]) -> None:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    cpu = next((line.split(":")[1].strip() for line in lines if line.startswith("model name")), "unknown CPU")
    machine = f"{len(os.sched_getaffinity(0))} cores, {cpu}, {platform.machine()}, Python {platform.python_version()}"
    (RESULTS / f"{name}.json").write_text(json.dumps({"machine": machine, **figures}, indent=1) + "\n")
