"""What a process and its descendants use, as the kernel counts it."""

import os
from pathlib import Path

from benchmarks.load import children


def family(pid: int) -> list[int]:
    """Parents come before their children."""
    return [pid, *(member for child in children(pid) for member in family(child))]


def command_of(pid: int) -> str:
    return _read(pid, "cmdline").replace("\0", " ")


def cpu_seconds(pid: int) -> float:
    """With that of its descendants, living or waited for."""
    ticks = (_read(member, "stat").rpartition(")")[2].split()[11:15] for member in family(pid))
    return sum(int(count) for four in ticks for count in four) / os.sysconf("SC_CLK_TCK")


def _read(pid: int, name: str) -> str:
    try:
        return Path(f"/proc/{pid}/{name}").read_text()
    except OSError:
        return ""
