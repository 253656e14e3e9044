"""A RUN folder as a source: each problem with the suite that was forged for it."""

from collections.abc import Iterator
from pathlib import Path

from hardcase.errors import InputError
from hardcase.formats.run import RunFolder
from hardcase.formats.store import Entry, Unreadable
from hardcase.problem import Problem


class ForgedRun:
    def __init__(self, path: Path, name: str) -> None:
        self._run, self._name = RunFolder(path), name
        self._folders = list(self._run.folders())

    def count(self) -> int:
        return len(self._folders)

    def entries(self) -> Iterator[Entry | Unreadable]:
        for place, folder in enumerate(self._folders):
            try:
                yield Entry(folder.load().problem, self._name, self, place)
            except InputError as error:
                yield Unreadable(str(error))

    def load(self, entry: Entry) -> Problem:
        folder = self._folders[entry.place]
        return folder.forged(folder.load())

    def release(self) -> None:
        pass
