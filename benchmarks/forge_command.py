"""Run the `forge` command of today's hardcase or of a release, on the stored replies."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.replies import reply_files

_WAITING = 3
"""The exit status of a forge that needs more replies."""


def forge_with(release: Path | None, source: Path, run: Path, ids: Sequence[str], options: Sequence[str] = ()) -> float:
    """Forge with one job, and return the CPU seconds of all its processes.

    `release` is the `hardcase` executable of another version. The build cache is `builds` beside the RUN, and the
    requests with no stored reply are left in `batch` beside it.
    """
    batch = batch_folder(run.parent, ids[0])
    command = [str(release)] if release else [sys.executable, "-m", "hardcase"]
    command += ["forge", str(source), "-o", str(run), "--jobs", "1", *options]
    command += ["--model", "model", "--batch", str(batch), *(word for key in ids for word in ("--problem", key))]
    caches = {"HARDCASE_CACHE": str(run.parent / "builds"), "HARDCASE_CACHE_MB": "20480"}
    process = subprocess.Popen(command, env=os.environ | caches | ({"PYTHONPATH": ""} if release else {}))
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1, _WAITING):
        sys.exit(f"{command[0]} ended with status {process.returncode}")
    return usage.ru_utime + usage.ru_stime


def batch_folder(work: Path, name: str) -> Path:
    """Return a folder for `--batch` that holds the stored replies."""
    batch = work / "batch" / name
    batch.mkdir(parents=True, exist_ok=True)
    for replies in reply_files():
        if not (batch / replies.name).exists():
            (batch / replies.name).symlink_to(replies)
    return batch


def open_requests(work: Path) -> int:
    return sum(len(path.read_bytes().splitlines()) for path in work.glob("batch/*/requests*.jsonl"))
