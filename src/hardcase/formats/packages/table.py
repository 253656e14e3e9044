"""The layouts of folders, in the order in which they are tried, and the store of one such folder."""

import importlib
from collections.abc import Callable, Iterator
from pathlib import Path

from hardcase.errors import InputError
from hardcase.formats.packages.kind import Kind
from hardcase.formats.packages.tree import Tree
from hardcase.formats.store import Entry
from hardcase.problem import Problem

KINDS = {"icpc": "icpc", "polygon": "polygon", "apps": "apps", "folder": "plain"}
"""The module of each. They load only when a source is a folder."""


class Package:
    def __init__(self, kind: Kind, tree: Tree, name: str) -> None:
        self._kind, self._tree, self._name = kind, tree, name

    def count(self) -> int:
        return 1

    def entries(self) -> Iterator[Entry]:
        try:
            problem_id = self._kind.identify(self._tree)
        except InputError as error:
            raise InputError(f"{self._name}: {error}") from None
        yield Entry(problem_id.encode(errors="replace").decode(), self._name, self)

    def load(self, entry: Entry) -> Problem:
        return self._kind.read(self._tree)

    def release(self) -> None:
        pass


def package_at(path: Path, name: str, layout: str | None, warn: Callable[[str], None]) -> Package | None:
    tree = Tree(path, name, warn)
    for key, module in KINDS.items():
        kind: Kind = importlib.import_module(f"{__package__}.{module}").KIND
        try:
            if layout in (None, key) and kind.recognises(tree):
                return Package(kind, tree, name)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    return None
