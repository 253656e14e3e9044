"""The worker of one core. A job reaches it as the driver pickled it, with no other thread on the way."""

from collections.abc import Mapping

from hardcase.blob import Blob
from hardcase.errors import JudgeError
from hardcase.judge.options import JudgeOptions
from hardcase.judge.process import WorkerLostError, WorkerProcess

_ATTEMPTS = 3


class CoreWorker:
    """For one thread at a time. The process ends with the thread that started it, and is replaced if it dies."""

    def __init__(self, options: JudgeOptions, core: int | None) -> None:
        self._options, self._core = options, core
        self._process: WorkerProcess | None = None

    def perform(self, message: bytes, withheld: Mapping[str, Blob]) -> object:
        for _ in range(_ATTEMPTS):
            try:
                process = self._process = self._process or WorkerProcess(self._options, self._core)
            except OSError as error:
                raise JudgeError(f"a worker cannot be started: {error}") from error
            try:
                return process.perform(message, withheld)
            except WorkerLostError as error:
                reason, self._process = str(error), None
                process.close()
        raise JudgeError(f"{reason} ({_ATTEMPTS} times on one job)")
