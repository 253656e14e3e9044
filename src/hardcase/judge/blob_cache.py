"""A worker's cache of test data, so that a suite which is judged again is not copied again."""

import os
import resource
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress

from hardcase.blob import Blob
from hardcase.errors import InputError
from hardcase.judge.wire import LARGE, WithheldBlob
from hardcase.problem import MEGABYTE
from hardcase.sandbox.memory import CachedFile, DescriptorCache, sealed

_CAPACITY = 256 * MEGABYTE
_IN_USE = 3
"""This many entries always fit, whatever their size: a test's input, its answer and the next input."""


class BlobCache:
    def __init__(self, fetch: Callable[[str], bytes]) -> None:
        """`fetch` takes a blob's digest and gets its content from the executor."""
        self._fetch = fetch
        # The least weight of an entry bounds the number of open files.
        self._least_weight = _CAPACITY // min(512, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 2)
        self._entries: DescriptorCache[bytes] = DescriptorCache(_CAPACITY)

    def file(self, blob: Blob) -> int:
        """Return a sealed descriptor for the blob. The cache owns it, so the caller must not close it."""
        descriptor = self._entry(blob, as_file=True).descriptor
        assert descriptor is not None
        return descriptor

    def files(self, blobs: Sequence[Blob]) -> list[int]:
        """Like `file`, for as many of the first small blobs as can be open at once. That is at least one."""
        files: list[int] = []
        for blob in blobs[: _CAPACITY // max(self._least_weight, LARGE)]:
            try:
                files.append(self.file(blob))
            except (InputError, OSError):  # judging may stop before it needs this one
                if not files:
                    raise
                break
        return files

    def prefetch(self, blobs: Iterable[Blob]) -> None:
        """Make the files for small blobs ahead of time. Errors are ignored, since the blobs may never be needed."""
        with suppress(InputError, OSError):
            for blob in blobs:
                if blob.size < LARGE:
                    self._entry(blob, as_file=True)

    def data(self, blob: Blob) -> bytes:
        in_memory = blob.path is None and type(blob) is Blob
        return blob.read() if in_memory else self._entry(blob, as_file=False).value

    def _entry(self, blob: Blob, as_file: bool) -> CachedFile[bytes]:
        key = as_file, _identity(blob)
        if (entry := self._entries.get(key)) is None:
            weight = min(max(blob.size, self._least_weight), _CAPACITY // _IN_USE)
            descriptor, data = (self._seal(blob), b"") if as_file else (None, self._read(blob))
            entry = self._entries.add(key, CachedFile(descriptor, data, weight))
        return entry

    def _seal(self, blob: Blob) -> int:
        if blob.path is not None and not blob.compressed:
            with suppress(OSError):  # `Blob.read` will raise a clearer error
                return sealed(blob.path)
        return sealed(self._read(blob))

    def _read(self, blob: Blob) -> bytes:
        return self._fetch(blob.digest) if isinstance(blob, WithheldBlob) else blob.read()


def _identity(blob: Blob) -> Hashable:
    """Return a key for the blob's content without computing its digest."""
    if blob.path is not None:
        with suppress(OSError):  # `Blob.read` will raise a clearer error
            about = os.stat(blob.path)
            return about.st_dev, about.st_ino, about.st_ctime_ns, about.st_size, blob.path
    return blob.digest if isinstance(blob, WithheldBlob) else blob.read()
