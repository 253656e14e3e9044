"""A head and worker nodes, each from `ray start`. A worker sees neither the driver's files nor another's builds."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from benchmarks.cluster.isolation import is_isolated
from benchmarks.cluster.usage import command_of, family
from benchmarks.common import work_folder
from hardcase.judge.cache import cache_folder

ADDRESS = "127.0.0.1:6379"
QUIET = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0", "RAY_AUTH_MODE": "token"}
"""For every process that joins. With clusters on, each would look up its route to a public address."""
QUICK_TO_MISS = {
    "RAY_health_check_initial_delay_ms": "0",
    "RAY_health_check_period_ms": "300",
    "RAY_health_check_failure_threshold": "3",
}
"""For the head. By default it takes Ray a quarter of a minute to give a node up."""

# `ray start --address` insists that clusters are on, so they are on in its process alone, and with the address known.
# The API server is left out, since it would ask the cloud's metadata addresses what it runs on.
_RAY = """
import sys
sys.modules["ray.serve"] = None  # its commands are most of the time that `ray` takes to load
from ray._private import node, ray_constants, services
from ray.scripts.scripts import main
ray_constants.ENABLE_RAY_CLUSTER = True
services.node_ip_address_from_perspective = lambda address=None: "127.0.0.1"
node.Node.start_api_server = lambda *args, **options: None
main()
"""
_OWN_FILES = 'mount -t tmpfs none "$1" && mount --bind "$2" "$3" && shift 3 && exec "$@"'
_COMMON = ("--block", "--num-gpus=0", '--resources={"TPU": 0}', "--include-log-monitor=false")
_ANY_PORTS = ("--min-worker-port=0", "--max-worker-port=0", "--dashboard-agent-listen-port=0")


def wait_until(condition: Callable[[], object], seconds: float = 600) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s in vain")
        time.sleep(0.1)


class Node:
    def __init__(self, command: list[str], environment: dict[str, str], log: Path) -> None:
        with log.open("w") as file:
            self._process = subprocess.Popen(command, env=environment, stdout=file, stderr=file)
        # Two nodes that start at once on one machine choose the same names for their sockets.
        wait_until(lambda: "Ray runtime started" in log.read_text() or not self.alive)
        if not self.alive:
            raise RuntimeError(f"`ray start` failed: {log.read_text()}")

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def is_judging(self) -> bool:
        """Whether a task holds one of its CPUs. Ray names a process after the task that it is in."""
        return bool(self.pids("ray::judging"))

    def pids(self, named: str = "") -> list[int]:
        """Of its processes with that text in their command."""
        return [pid for pid in family(self._process.pid) if named in command_of(pid)]

    def kill(self) -> None:
        for pid in self.pids() if self.alive else ():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self._process.wait()


class Lab:
    """The head has no CPUs. `folder` is for the driver's files."""

    def __init__(self, **head_environment: str) -> None:
        if not is_isolated():
            raise RuntimeError("Ray is started only in a network namespace of its own: see `isolation`")
        self._temporary = tempfile.TemporaryDirectory(prefix="lab")  # short, since it holds Unix sockets
        self._root = Path(self._temporary.name)
        self.folder = self._root / "driver"
        self.folder.mkdir()
        os.environ.update(QUIET, RAY_TMPDIR=str(self._root))
        self._nodes: list[Node] = []
        head = ["--head", "--port=6379", "--num-cpus=0", "--no-monitor", "--disable-usage-stats"]
        self._start([], head, head_environment)

    def add(self, cores: int = 1, **environment: str) -> Node:
        builds, usual = work_folder(f"cluster/builds-{len(self._nodes)}"), cache_folder() / "programs"
        usual.mkdir(parents=True, exist_ok=True)
        apart = ["unshare", "--mount", "sh", "-c", _OWN_FILES, "sh", str(self.folder), str(builds), str(usual)]
        scratch = tempfile.mkdtemp(dir=self._root)
        return self._start(apart, [f"--address={ADDRESS}", f"--num-cpus={cores}"], {"TMPDIR": scratch, **environment})

    def _start(self, prefix: list[str], arguments: list[str], environment: dict[str, str]) -> Node:
        command = [*prefix, sys.executable, "-uc", _RAY, "start", *_COMMON, *_ANY_PORTS, *arguments]
        self._nodes.append(Node(command, {**os.environ, **environment}, self._root / f"node-{len(self._nodes)}.log"))
        return self._nodes[-1]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for node in reversed(self._nodes):
            node.kill()
        self._temporary.cleanup()
