"""Makes boxes with the layers that this machine has."""

import ctypes
import os
import resource
import signal
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from hardcase.errors import JudgeError
from hardcase.sandbox.box import Box, BoxType
from hardcase.sandbox.layers import Layers, find_layers
from hardcase.sandbox.spawner import spawner

_STACK_BYTES = 2**30
_OPEN_FILES = 2**16
_WARM = Path(__file__).with_name("warm.py")


def prepare_process() -> None:
    """Set the process attributes that runs inherit. This changes the calling process, so only a worker calls it."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.umask(0o077)
    hard = resource.getrlimit(resource.RLIMIT_STACK)[1]
    soft = _STACK_BYTES if hard == resource.RLIM_INFINITY else min(_STACK_BYTES, hard)
    resource.setrlimit(resource.RLIMIT_STACK, (soft, hard))
    # This limit also bounds the descriptors that all of a user's workers together may have on their way to spawners.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(_OPEN_FILES, hard)), hard))
    # With fixed addresses, a program that reads past an array or hashes a pointer does the same each time.
    no_address_randomisation = 0x40000
    ctypes.CDLL(None).personality(no_address_randomisation)


class Host:
    def __init__(self, folder: Path, tools: Path, *, uncontained: bool) -> None:
        """Boxes live in `folder`. The compiled spawner is kept in `tools`."""
        self._folder, self._tools, self._uncontained = folder, tools, uncontained

    @cached_property
    def _spawner(self) -> Path:
        return spawner(self._tools)

    @cached_property
    def layers(self) -> Layers:
        if self._uncontained:
            return Layers()
        found = find_layers(self._spawner)
        if not found.enough:
            lack = f"neither Landlock nor namespaces ({found.why_no_namespaces})" if found.seccomp else "no seccomp"
            raise JudgeError(
                f"programs cannot be contained: this host has {lack}. "
                "`hardcase doctor` says how to fix that; --uncontained runs them with no sandbox"
            )
        return found

    def box(self, kind: BoxType, paths: Iterable[Path], environment: Mapping[str, str]) -> Box:
        return Box(self._folder, self.layers, kind, [str(self._spawner)], [*paths, self._spawner], environment)

    def warm_box(
        self,
        python: Path,
        paths: Iterable[Path],
        environment: Mapping[str, str],
        *,
        modules: Sequence[str],
        packages: Sequence[Path],
    ) -> Box:
        """Return a box whose runs are forks of one interpreter, which has already imported `modules`."""
        library = spawner(self._tools, library=True)
        folders = os.pathsep.join(map(str, packages))
        server = [str(python), "-BSs", "-c", _WARM.read_text(), str(library), " ".join(modules), folders]
        return Box(self._folder, self.layers, BoxType.WARM, server, [*paths, library], environment)
