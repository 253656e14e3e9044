"""Files that live in memory."""

import fcntl
import os
from pathlib import Path

_SEALS = fcntl.F_SEAL_SEAL | fcntl.F_SEAL_SHRINK | fcntl.F_SEAL_GROW | fcntl.F_SEAL_WRITE


def sealed(data: bytes | Path) -> int:
    """A descriptor for a copy. Unsealed, a run could reopen it through /proc and change it for the next."""
    file = os.memfd_create("data", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING)
    try:
        if isinstance(data, Path):
            with data.open("rb", buffering=0) as source:
                while os.sendfile(file, source.fileno(), None, 2**30):
                    pass
        else:
            written = os.write(file, data)
            while written < len(data):
                written += os.write(file, memoryview(data)[written:])
        fcntl.fcntl(file, fcntl.F_ADD_SEALS, _SEALS)
    except OSError:
        os.close(file)
        raise
    return file
