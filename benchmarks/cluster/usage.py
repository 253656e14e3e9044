"""What a process and its descendants use, as the kernel counts it."""

import os
from collections import defaultdict
from pathlib import Path


def family(pid: int) -> list[int]:
    """Parents come before their children."""
    # By each process's parent, since the kernel lists children by thread, and Ray has hundreds.
    children = defaultdict(list)
    for other in map(int, filter(str.isdecimal, os.listdir("/proc"))):
        if fields := _stat(other):
            children[int(fields[1])].append(other)
    members = [pid]
    for member in members:
        members += children[member]
    return members


def command_of(pid: int) -> str:
    return _read(pid, "cmdline").replace("\0", " ")


def cpu_seconds(pid: int) -> float:
    """With that of its descendants, living or waited for."""
    ticks = (_stat(member)[11:15] for member in family(pid))
    return sum(int(count) for four in ticks for count in four) / os.sysconf("SC_CLK_TCK")


def machine_cpu_seconds() -> float:
    """Of all processes, including those outside this namespace."""
    user, nice, system = map(int, Path("/proc/stat").read_text().split(maxsplit=4)[1:4])
    return (user + nice + system) / os.sysconf("SC_CLK_TCK")


def _stat(pid: int) -> list[str]:
    """The fields after its name."""
    return _read(pid, "stat").rpartition(")")[2].split()


def _read(pid: int, name: str) -> str:
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except OSError:
        return ""
