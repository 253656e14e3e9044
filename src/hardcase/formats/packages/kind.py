"""What a layout of folders declares."""

from collections.abc import Callable
from dataclasses import dataclass

from hardcase.formats.packages.tree import Tree
from hardcase.problem import Problem


@dataclass(frozen=True)
class Kind:
    recognises: Callable[[Tree], bool]
    read: Callable[[Tree], Problem]
    identify: Callable[[Tree], str] = lambda tree: tree.root.name
