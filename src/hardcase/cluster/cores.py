"""Lends each core to one user at a time, among all of hardcase's Ray jobs on a machine."""

import errno
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from hardcase.judge.cores import usable_cores

_RECHECK_SECONDS = 0.005


class CoreAllocator:
    """Ray's `num_cpus` only counts tasks. It does not keep two processes off the same core."""

    def __init__(self) -> None:
        allowed, usable = sorted(os.sched_getaffinity(0)), usable_cores()
        self.pinned = usable == len(allowed)
        """False under a CPU quota, where all containers see the same cores and would all pin to the first ones."""
        self._free = allowed[:usable]
        self._changed = threading.Condition()

    @contextmanager
    def borrow(self) -> Iterator[int]:
        """Wait for a free core. The one that was returned last is preferred, since its worker is warm."""
        with socket.socket(socket.AF_UNIX) as claim:
            with self._changed:
                while (core := next((core for core in self._free if self._claim(claim, core)), None)) is None:
                    self._changed.wait(_RECHECK_SECONDS if self._free else None)
                self._free.remove(core)
            try:
                yield core
            finally:
                claim.close()
                with self._changed:
                    self._free.insert(0, core)
                    self._changed.notify()

    def _claim(self, claim: socket.socket, core: int) -> bool:
        """Try to lock the core. An abstract socket's name needs no file, spans users, and ends with its process."""
        try:
            if self.pinned:
                claim.bind(f"\0hardcase-core-{core}")
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            return False
        return True
