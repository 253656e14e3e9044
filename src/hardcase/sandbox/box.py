"""A long-lived sandbox that runs one process at a time."""

import os
import shutil
import socket
import struct
import subprocess
import tempfile
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from hardcase.errors import JudgeError
from hardcase.sandbox.folders import check_names, empty, write_files
from hardcase.sandbox.layers import Layers, readable, wrapper
from hardcase.text import decode, encode

# These mirror native/spawner.h.
_SETUP, _REQUEST, _RESULT = struct.Struct("4i"), struct.Struct("d3q2d2i"), struct.Struct("d3q4i")
_RUNNING = 8
MAX_SERIES, _SERIES_OUTPUT = 32, 1024
MAX_ARGUMENT_BYTES, MAX_ARGUMENTS = 60_000, 4000

STAGE = "../program"
"""Where a run finds the staged files, from its working folder."""
PASSED = ("/proc/self/fd/3", "/proc/self/fd/4", "/proc/self/fd/5")
"""Where a run finds the files that were passed to it."""

_ENVIRONMENT = {"PATH": "/usr/bin:/bin", "HOME": ".", "TMPDIR": "."}
_CHUNK = 2**18


class BoxType(IntEnum):
    PROGRAM = 0
    """Runs may start threads, but not processes."""
    WARM = 1
    """Like `PROGRAM`, but each run is a fork of a Python interpreter that has loaded the spawner."""
    TOOL = 2
    """Runs may start processes."""
    BINARY = 3
    """Like `PROGRAM`, for executables that need no files of their own."""


class Ending(IntEnum):
    """Anything but `EXITED` is a limit that the run broke."""

    EXITED = 0
    TIME = 1
    IDLE = 2
    MEMORY = 3
    OUTPUT = 4
    FILES = 5
    THREADS = 6


_ENDINGS = tuple(Ending)


class Bounds(NamedTuple):
    seconds: float
    memory_bytes: int
    output_bytes: int
    address_space_bytes: int = 0
    grace_seconds: float = 0.0
    """Extra CPU time past `seconds`. If there is any, `Box.run` calls `may_continue` during the run."""
    sleep_seconds: float = 0.0
    """If it is set, a run ends as `IDLE` after sleeping this long. Otherwise it may sleep a second past `seconds`."""


class ProcessResult(NamedTuple):
    ending: Ending
    status: int
    """The exit status, or minus the signal."""
    seconds: float
    memory_bytes: int

    @property
    def failed(self) -> bool:
        return bool(self.ending or self.status)


class BoxLostError(JudgeError):
    """The spawner died or could not start a process. Trying again in a new box may work."""


class Box:
    """A sandbox. A run's output, and the files that it left in `scratch`, can be read until the next run starts."""

    def __init__(
        self,
        parent: Path,
        layers: Layers,
        kind: BoxType,
        server: Sequence[str],
        paths: Iterable[Path],
        environment: Mapping[str, str],
    ) -> None:
        """`server` is the spawner's command. It and its runs may read `paths`, besides the system's folders."""
        self.kind = kind
        self._folder = Path(tempfile.mkdtemp(prefix="box-", dir=parent))
        self.scratch, self._stage = self._folder / "scratch", self._folder / "program"
        self.scratch.mkdir()
        self._stage.mkdir()
        self._staged: Mapping[str, bytes] = {}
        self._stdout_size = self._stderr_size = 0
        self._dirty = True

        visible = readable([*paths, self._stage])
        start = wrapper(layers.bubblewrap, visible, self.scratch) if layers.bubblewrap else []
        self._stdout, self._stderr = os.memfd_create("stdout"), os.memfd_create("stderr")
        self._channel, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        setup = _SETUP.pack(kind, layers.seccomp, layers.landlock, bool(layers.bubblewrap))
        self._channel.send(setup + b"".join(os.fsencode(path) + b"\0" for path in visible))
        # A warm interpreter makes sys.stdin now, so this must be the kind of file that its runs will get.
        with theirs, open(os.memfd_create("stdin"), "rb") as stdin:
            self._process = subprocess.Popen(
                [*start, *server, str(theirs.fileno())],
                stdin=stdin,
                stdout=self._stdout,
                stderr=self._stderr,
                cwd=self.scratch,
                env={**_ENVIRONMENT, **environment},
                pass_fds=[theirs.fileno()],
                process_group=0,
            )
        if not self._receive():
            reason = decode(os.pread(self._stderr, 2000, 0)).strip()
            self.close()
            raise BoxLostError(f"the sandbox did not start: {reason or 'it was killed'}; see `hardcase doctor`")

    def stage(self, files: Mapping[str, bytes]) -> None:
        """Make these, and no others, the read-only files under `STAGE`."""
        if files != self._staged:
            empty(self._stage)
            self._staged = {}
            write_files(self._stage, files)
            self._staged = files

    def run(
        self,
        command: Sequence[str],
        stdin: int,
        bounds: Bounds,
        image: int | None = None,
        passed: Sequence[int] = (),
        meanwhile: Callable[[], object] | None = None,
        *,
        files: Mapping[str, bytes] | None = None,
        may_continue: Callable[[float, int], bool] | None = None,
    ) -> ProcessResult:
        """Run a command, with only `files` in its working folder. `stdin`, `image` and `passed` are descriptors.

        `image` holds the executable, or code for a warm interpreter. Without it, the command starts with a path.
        `meanwhile` is called once while the process runs. `may_continue` is called at even steps of CPU time, with that
        time and the run's core. If it returns False, the run ends as `TIME`.
        """
        self._send(command, (stdin, *passed), bounds, image, files)
        return self._result(command, self._await_reply(meanwhile, may_continue))

    def run_series(
        self, command: Sequence[str], inputs: Sequence[int], bounds: Bounds, image: int, meanwhile: Callable[[], object]
    ) -> list[tuple[ProcessResult, bytes]]:
        """Run a command on up to `MAX_SERIES` inputs in turn, with one request. Return each run's result and stdout.

        Each run is a process of its own, as with `run`. The series ends early after a run that fails, uses its working
        folder or prints much. A warm box cannot do this.
        """
        self._send(command, inputs, bounds, image, more_inputs=len(inputs) - 1)
        reply = self._await_reply(meanwhile, None, len(inputs) * (_RESULT.size + _SERIES_OUTPUT))
        runs, at = [], _RESULT.size
        while at < len(reply):
            seconds, memory, size = _RESULT.unpack_from(reply, at)[:3]
            at += _RESULT.size + size
            runs.append((ProcessResult(Ending.EXITED, 0, seconds, memory), reply[at - size : at]))
        return [*runs, (self._result(command, reply), self.stdout())]

    def read_file(self, name: str) -> bytes | None:
        """Return a file from the last run's working folder. Runs cannot make links, so it cannot lead outside."""
        path = self.scratch / name
        if not os.path.isfile(path):
            return None
        path.chmod(0o600)  # the run may have made it unreadable
        return path.read_bytes()

    def stdout(self) -> bytes:
        return os.pread(self._stdout, self._stdout_size, 0)

    def printed(self, expected: bytes) -> bool:
        """Return whether stdout is exactly this. It is read in chunks, which stay in the processor's cache."""
        return len(expected) == self._stdout_size and all(
            expected.startswith(os.pread(self._stdout, min(_CHUNK, len(expected)), at), at)
            for at in range(0, len(expected), _CHUNK)
        )

    def printed_file(self, expected: Path) -> bool:
        """Return whether stdout equals the file, without holding all of either in memory."""
        with expected.open("rb", buffering=0) as file:
            return os.fstat(file.fileno()).st_size == self._stdout_size and all(
                file.read(_CHUNK) == os.pread(self._stdout, _CHUNK, at) for at in range(0, self._stdout_size, _CHUNK)
            )

    def stderr(self, limit: int = 4000) -> str:
        """Return the last run's stderr, or only its start and its end if it is longer than the limit."""
        if self._stderr_size <= limit:
            return decode(os.pread(self._stderr, limit, 0)) if self._stderr_size else ""
        ends = (os.pread(self._stderr, limit // 2, at) for at in (0, self._stderr_size - limit // 2))
        return decode(b"\n...\n".join(ends))

    def close(self) -> None:
        """Close the box. The spawner notices within 10 ms, and ends any run in progress."""
        self._channel.close()
        self._process.wait()
        os.close(self._stdout)
        os.close(self._stderr)
        with suppress(OSError):
            empty(self.scratch)
        shutil.rmtree(self._folder, ignore_errors=True)

    def _send(
        self,
        command: Sequence[str],
        given: Sequence[int],
        bounds: Bounds,
        image: int | None,
        files: Mapping[str, bytes] | None = None,
        more_inputs: int = 0,
    ) -> None:
        """`given` is stdin, then the passed files or the further inputs."""
        if self._dirty:
            empty(self.scratch)
        self._dirty = True
        self._stdout_size = self._stderr_size = 0
        if files:
            check_names(files)
            write_files(self.scratch, files)
        request = _REQUEST.pack(*bounds, image is not None, more_inputs) + encode("\0".join(command) + "\0")
        descriptors = array("i", given if image is None else (given[0], image, *given[1:]))
        try:
            self._channel.sendmsg([request], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, descriptors)])
        except ConnectionError as error:
            raise BoxLostError("the sandbox's spawner died") from error

    def _await_reply(
        self,
        meanwhile: Callable[[], object] | None,
        may_continue: Callable[[float, int], bool] | None,
        size: int = _RESULT.size,
    ) -> bytes:
        try:
            if meanwhile:
                meanwhile()
            return self._await_end(may_continue, size)
        except BoxLostError:
            raise
        except Exception:
            self._await_end(lambda *_: False, size)  # or the next run would be given this one's result
            raise

    def _result(self, command: Sequence[str], reply: bytes) -> ProcessResult:
        fields = _RESULT.unpack_from(reply)
        seconds, memory, self._stdout_size, self._stderr_size, ending, status, self._dirty, _ = fields
        if ending >= len(_ENDINGS):
            raise BoxLostError(f"the sandbox cannot start {command[0]}: {os.strerror(status)}")
        return ProcessResult(_ENDINGS[ending], status, seconds, memory)

    def _await_end(self, may_continue: Callable[[float, int], bool] | None, size: int) -> bytes:
        while reply := self._receive(size):
            seconds, _, _, _, ending, _, _, core = _RESULT.unpack_from(reply)
            if ending != _RUNNING:
                return reply
            if may_continue and not may_continue(seconds, core):
                may_continue = None
                with suppress(ConnectionError):
                    self._channel.send(b"\0")
        raise BoxLostError("the sandbox's spawner died during a run")

    def _receive(self, size: int = _RESULT.size) -> bytes:
        try:
            return self._channel.recv(size)
        except ConnectionError:
            return b""
