"""Runs a quick executable on several small tests with one request to the sandbox.

Each test still gets a process of its own. What is saved is the exchange with the sandbox between two tests, which costs
a quarter as much as such a run.
"""

from collections import deque
from itertools import takewhile

from hardcase.blob import Blob
from hardcase.judge.blob_cache import BlobCache
from hardcase.judge.jobs import JudgeJob
from hardcase.judge.runner import LoadedProgram
from hardcase.judge.wire import LARGE
from hardcase.problem import Comparison
from hardcase.sandbox.box import MAX_SERIES, BoxType, ProcessResult

_QUICK_SECONDS = 0.003
_MOST_SECONDS = 0.01
"""A longer run ends its series and is repeated alone. So a test that judging would never have reached costs little."""
_QUICK_RUNS_FOR_EACH = 2
"""A series has one test for this many quick runs in a row before it, since those after a failure may be wasted."""


class StdioSeries:
    def __init__(self, job: JudgeJob, program: LoadedProgram, blobs: BlobCache) -> None:
        self._tests, self._program, self._blobs = job.tests, program, blobs
        # A checker program could run in the same box, which holds the stderr of a series' last run.
        self._suitable = program.box.kind is BoxType.BINARY and isinstance(job.task.checker, Comparison)
        self._ready: deque[tuple[ProcessResult, bytes]] = deque()
        self._quick_runs = 0

    def run(self, index: int) -> tuple[ProcessResult, bytes | None]:
        """Return the run of the job's test, and its stdout unless only the box has that. Ask in order."""
        if not self._ready and len(inputs := self._small_inputs(index, self._quick_runs)) > 1:
            files = self._blobs.files(inputs)
            ahead = index + len(inputs), self._quick_runs + len(inputs)
            self._ready += self._program.run_series(files, _MOST_SECONDS, lambda: self._prefetch(*ahead))
            if len(self._ready) < len(files):  # the count starts again after these runs
                self._quick_runs = -len(self._ready)
        if self._ready:
            run, stdout = self._ready.popleft()
        else:
            stdin = self._blobs.file(self._tests[index].input)
            run, stdout = self._program.run(stdin, meanwhile=lambda: self._prefetch(index + 1, 0)), None
        self._quick_runs = self._quick_runs + 1 if self._suitable and run.seconds < _QUICK_SECONDS else 0
        return run, stdout

    def _small_inputs(self, start: int, quick_runs: int) -> list[Blob]:
        count = max(1, min(quick_runs // _QUICK_RUNS_FOR_EACH, MAX_SERIES))
        small = takewhile(lambda test: test.input.size < LARGE, self._tests[start : start + count])
        return [test.input for test in small]

    def _prefetch(self, start: int, quick_runs: int) -> None:
        self._blobs.prefetch(self._small_inputs(start, quick_runs))
