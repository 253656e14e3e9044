"""Namespaces with only loopback, in which every Ray process of the tests and benchmarks runs."""

import os
import socket
import sys
from pathlib import Path

_MARKS = "HARDCASE_ISOLATED=1 RAY_AUTH_TOKEN=for-the-lab RAY_DEFAULT_OBJECT_STORE_MAX_MEMORY_BYTES=200000000"
"""Given no token, Ray would store one in the user's home."""

ISOLATED = (
    *("unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"),
    # The shell stays, to reap orphans. When it ends, the kernel ends all that is left.
    *("sh", "-c", f'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && {_MARKS} "$@"; exit $?', "sh"),
)
"""Goes before a command."""


def is_isolated() -> bool:
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    return "HARDCASE_ISOLATED" in os.environ and not routes


def isolate() -> None:
    """Starts this program again in the namespaces, unless it is there."""
    if not is_isolated():
        os.execvp(ISOLATED[0], [*ISOLATED, sys.executable, *sys.orig_argv[1:]])


def attempts_to_leave() -> int:
    """How often a process here has aimed at an address other than loopback, as the kernel counts it."""
    names, values = (line.split() for line in Path("/proc/net/snmp").read_text().splitlines()[:2])
    version_6 = dict(line.split() for line in _lines("/proc/net/snmp6"))
    return int(values[names.index("OutNoRoutes")]) + int(version_6.get("Ip6OutNoRoutes", 0))


def listening_addresses() -> set[str]:
    found = set()
    for table, family in (("tcp", socket.AF_INET), ("tcp6", socket.AF_INET6)):
        for _, local, _, state, *_ in map(str.split, _lines(f"/proc/net/{table}")[1:]):
            words = bytes.fromhex(local.partition(":")[0])
            address = b"".join(words[start : start + 4][::-1] for start in range(0, len(words), 4))
            if state == "0A":
                found.add(socket.inet_ntop(family, address).removeprefix("::ffff:"))
    return found


def _lines(path: str) -> list[str]:
    """None on a kernel without IPv6."""
    return Path(path).read_text().splitlines() if os.path.exists(path) else []
