"""The build cache: compiled programs by content, and the tools that all builds share. Many processes use it at once."""

import fcntl
import os
import shutil
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hardcase.errors import JudgeError
from hardcase.sandbox.box import BoxLostError

_SHARDS = 64
_SMALLEST = 2**16
"""What an entry counts as at least, which also bounds their number."""
_HOUR = 3600


def cache_folder() -> Path:
    named = os.environ.get("HARDCASE_CACHE")
    return Path(named or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "hardcase")).resolve()


def _capacity() -> int:
    text = os.environ.get("HARDCASE_CACHE_MB") or "5120"
    if not text.isdecimal():
        raise JudgeError(f"HARDCASE_CACHE_MB is {text!r}: set it to a whole number of megabytes")
    return int(text) * 2**20


class Cache:
    """Keys are hexadecimal digests. Entries appear by rename, so a kill in mid-write leaves none that is partial."""

    def __init__(self) -> None:
        self._root, capacity = cache_folder(), _capacity()
        self._room_for_tools = capacity // 5
        self._room_in_shard = (capacity - self._room_for_tools) // _SHARDS
        self.tools = self._root / "tools"
        """Compilers may read this folder. No run may read the rest."""
        try:
            self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.tools.mkdir(exist_ok=True)
            # Never closed: that would drop every lock that this process holds on the file.
            self._locks = os.open(self._root / "locks", os.O_RDWR | os.O_CREAT, 0o600)
            self._tools_held = os.open(self.tools, os.O_PATH)
        except OSError as error:
            raise JudgeError(
                f"the build cache cannot be made: {error}. Set HARDCASE_CACHE to another folder"
            ) from error

    def check(self) -> None:
        """A box keeps the folder that it was given, so its compiler would miss its headers and blame the program."""
        try:
            same = os.path.samestat(os.fstat(self._tools_held), self.tools.stat())
        except FileNotFoundError:
            same = False
        if not same:
            raise BoxLostError("the build cache was deleted while it was in use")

    def get(self, key: str) -> bytes | None:
        path = self._path(key)
        try:
            data = path.read_bytes()
            os.utime(path)
        except FileNotFoundError:
            return None
        return data[4:] if data[:4] == _checksum(memoryview(data)[4:]) and len(data) > 4 else None

    def put(self, key: str, data: bytes) -> None:
        path = self._path(key)
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{key}.{os.urandom(8).hex()}.partial")
        try:
            partial.write_bytes(_checksum(data) + data)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        self._trim(path.parent)

    @contextmanager
    def lock(self, key: str) -> Iterator[None]:
        """So that two processes do not build the same thing. The kernel frees it when its holder dies."""
        place = int(key[:12], 16)
        with suppress(OSError):  # a file system without locks costs only repeated work
            fcntl.lockf(self._locks, fcntl.LOCK_EX, 1, place)
        try:
            yield
        finally:
            with suppress(OSError):
                fcntl.lockf(self._locks, fcntl.LOCK_UN, 1, place)

    def tool(self, key: str, make: Callable[[Path], None]) -> Path:
        """A folder that `make` fills once."""
        folder = self.tools / key
        if not folder.is_dir():
            with self.lock(key):
                if not folder.is_dir():
                    self._make_tool(folder, make)
        os.utime(folder)
        return folder

    def _make_tool(self, folder: Path, make: Callable[[Path], None]) -> None:
        partial = Path(tempfile.mkdtemp(suffix=".partial", dir=self.tools))
        try:
            make(partial)
            if not folder.is_dir():
                partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
        self._trim_tools()

    def _trim_tools(self) -> None:
        """One that was used in the last hour stays, whatever the room: a compiler may be reading it."""
        entries = []
        for folder in filter(Path.is_dir, self.tools.iterdir()):
            with suppress(FileNotFoundError):
                entries.append((folder.stat().st_mtime, sum(file.stat().st_size for file in folder.iterdir()), folder))
        room = self._room_for_tools
        for used, size, folder in sorted(entries, reverse=True):
            room -= size
            if (room < 0 or folder.suffix) and time.time() - used > _HOUR:
                with suppress(OSError):  # renamed first, so that no one finds half of it
                    shutil.rmtree(folder.rename(self.tools / f"{os.urandom(8).hex()}.partial"))

    def _path(self, key: str) -> Path:
        return self._root / "programs" / f"{int(key[:2], 16) % _SHARDS:02}" / key

    def _trim(self, shard: Path) -> None:
        """Each shard keeps its share of the capacity, so no write has to look at the whole cache."""
        entries = []
        for path in shard.iterdir():
            with suppress(FileNotFoundError):
                about = path.stat()
                if not path.suffix or time.time() - about.st_mtime > _HOUR:
                    entries.append((about.st_mtime, max(about.st_size, _SMALLEST), path))
        room = self._room_in_shard
        for _, size, path in sorted(entries, reverse=True):
            room -= size
            if room < 0 or path.suffix:
                path.unlink(missing_ok=True)


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(4)
