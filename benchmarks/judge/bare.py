"""The baselines: processes with no isolation, no limits and no comparison."""

import os
import subprocess
import sys
import time
from pathlib import Path

ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "PATH": "/usr/bin:/bin"}


def spawn(command: list[str], stdin: int, stdout: int) -> None:
    os.lseek(stdin, 0, os.SEEK_SET)
    actions = [(os.POSIX_SPAWN_DUP2, stdin, 0), (os.POSIX_SPAWN_DUP2, stdout, 1)]
    if os.waitpid(os.posix_spawn(command[0], command, ENVIRONMENT, file_actions=actions), 0)[1]:
        raise RuntimeError(f"{command} failed")


def spawn_many(command: list[str], count: int) -> None:
    stdin, stdout = os.memfd_create("stdin"), os.memfd_create("stdout")
    os.write(stdin, b"2 5\n")
    for _ in range(count):
        spawn(command, stdin, stdout)
    assert os.pread(stdout, 3 * count, 0).split() == [b"7"] * count
    os.close(stdin)
    os.close(stdout)


def in_parallel(command: list[str], count: int, jobs: int) -> None:
    children = []
    for _ in range(jobs):
        if (child := os.fork()) == 0:
            status = 1
            try:
                spawn_many(command, count // jobs)
                status = 0
            finally:
                os._exit(status)
        children.append(child)
    assert not any([os.waitpid(child, 0)[1] for child in children])  # noqa: C419  (all are waited for)


def compile_then_bubblewrap(source: str, tests: list[tuple[bytes, bytes]], folder: Path) -> None:
    (folder / "new.cpp").write_text(source)
    subprocess.run(["g++", "-O2", "new.cpp", "-o", "new"], cwd=folder, check=True)
    command = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", str(folder / "new")]
    for given, answer in tests:
        assert subprocess.run(command, input=given, capture_output=True).stdout.split() == answer.split()


def run_then_cmp(binary: Path, given: Path, answer: Path) -> None:
    output = given.with_suffix(".out")
    with given.open("rb") as stdin, output.open("wb") as stdout:
        spawn([str(binary)], stdin.fileno(), stdout.fileno())
        spawn(["/usr/bin/cmp", str(output), str(answer)], stdin.fileno(), 1)
    output.unlink()


_VERL = """
import json, sys, time
sys.path.append(sys.argv[1])
from prime_code import compute_score
for line in sys.stdin:
    source, tests = json.loads(line)
    started = time.perf_counter()
    assert compute_score(source, tests, continuous=True)[0] is True
    print(time.perf_counter() - started, flush=True)
"""


def start_verl(folder: Path) -> subprocess.Popen[str]:
    """verl's stock code reward, alone in a small process. Its forks cost more in a real trainer."""
    rewards = folder / "verl" / "utils" / "reward_score"
    if not rewards.is_dir():
        sys.exit(f"verl is not in {folder}: run this through `make bench-judge`.")
    command = [sys.executable, "-c", _VERL, str(rewards)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT)


def timed(work, *args) -> float:
    started = time.perf_counter()
    work(*args)
    return time.perf_counter() - started
