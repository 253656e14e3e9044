"""From what the user typed to the stores that hold the problems."""

import glob
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from hardcase.errors import InputError
from hardcase.formats import caps
from hardcase.formats.containers.file import File, holds_rows, store_of
from hardcase.formats.containers.hub_name import hub_name
from hardcase.formats.layouts.table import LAYOUTS
from hardcase.formats.packages.table import KINDS, package_at
from hardcase.formats.packages.tree import natural_order
from hardcase.formats.row import Row, parse_json
from hardcase.formats.store import Broken, Store


def local_paths(spec: str) -> list[Path]:
    path = os.path.expanduser(spec)
    if os.path.lexists(path):
        return [Path(path)]
    return [Path(found) for found in sorted(glob.glob(path, recursive=True), key=natural_order)]


def discover(spec: str, layout: str | None, warn: Callable[[str], None]) -> list[Store]:
    if layout is not None and layout not in LAYOUTS and layout not in KINDS:
        raise InputError(f"--layout {layout}: unknown layout. Choose from {', '.join(LAYOUTS | KINDS)}")
    if paths := local_paths(spec):
        search = _Search(layout, warn)
        stores = [store for path in paths for store in search.at(path, str(path))]
        if not stores:
            raise InputError(
                f"{spec} holds no problems: no Parquet, JSON Lines, Arrow or zip file, and no package "
                "(problem.yaml, problem.xml, question.txt, or .in files)"
            )
        return stores
    if name := hub_name(spec):
        from hardcase.formats.containers.hub import hub_files

        return [store_of(file, layout) for file in hub_files(name)]
    if spec.startswith(("http://", "https://")):
        raise InputError(f"{spec}: a URL is not read; download the file, or name a data set on the hub as owner/name")
    raise InputError(f"{spec}: {'nothing matches' if glob.has_magic(spec) else 'no such file or folder'}")


@dataclass(frozen=True)
class _Search:
    layout: str | None
    warn: Callable[[str], None]
    depth: int = 0
    archives: int = 0
    """How many archives this place lies in."""
    allowance: caps.Allowance = field(default_factory=caps.Allowance)

    def at(self, path: Path, name: str) -> Iterator[Store]:
        """What cannot be opened becomes a store that says so, so that its neighbours are still read."""
        try:
            if path.is_dir():
                yield from self._folder(path, name)
            elif path.is_file():
                yield from self._file(path, name)
            else:
                raise InputError(f"{name} is not a plain file or a folder; save the rows to a file first")
        except InputError as error:
            yield Broken(str(error))
        except OSError as error:
            yield Broken(f"{name}: {error.strerror}")

    def _file(self, path: Path, name: str) -> Iterator[Store]:
        with path.open("rb") as file:
            start = file.read(4)
        if path.name in ("problem.yaml", "problem.xml"):
            yield from self._folder(path.parent, os.path.dirname(name) or ".")
        elif not start.startswith(b"PK"):
            yield store_of(File.at(path, name), self.layout)
        elif self.archives == caps.ARCHIVES:
            raise InputError(f"{name}: archives are nested more than {caps.ARCHIVES} deep")
        else:
            from hardcase.formats.containers.archive import unpack

            allowance = self.allowance if self.archives else caps.Allowance()
            inside = replace(self, archives=self.archives + 1, allowance=allowance)
            yield from inside._folder(unpack(path, name, allowance), name)

    def _folder(self, path: Path, name: str) -> Iterator[Store]:
        if self.depth > caps.DEPTH:
            raise InputError(f"{name}: folders are nested more than {caps.DEPTH} deep")
        if package := package_at(path, name, self.layout, self.warn):
            yield package
            return
        from hardcase.formats.run import is_run

        if is_run(path):
            from hardcase.formats.containers.forged import ForgedRun

            yield ForgedRun(path, name)
            return
        deeper = replace(self, depth=self.depth + 1)
        for child in _children(path, name):
            if _leads_outside(child):
                yield Broken(f"{name}/{child.name} is a link that leads outside its folder; name its target itself")
            elif not (child.is_symlink() and child.is_dir()):  # its target is read under its own name
                yield from deeper.at(child, f"{name}/{child.name}")


def _children(path: Path, name: str) -> list[Path]:
    children = [path / child for child in sorted(os.listdir(path), key=natural_order) if child[0] != "."]
    if (path / "state.json").is_file() and (path / "dataset_info.json").is_file():
        # `save_to_disk` lists its shards. Other Arrow files beside them are caches of `map` and `filter`.
        state = Row(parse_json((path / "state.json").read_bytes(), f"{name}/state.json"))
        shards = {shard.text("filename") for shard in state.rows("_data_files")}
        if missing := shards - {child.name for child in children}:
            raise InputError(f"{name}: the shard {min(missing)} is missing")
        return [child for child in children if child.name in shards]
    return [
        child
        for child in children
        if child.name != "__MACOSX" and (child.is_dir() or holds_rows(child.name) or child.suffix.lower() == ".zip")
    ]


def _leads_outside(path: Path) -> bool:
    """The hub's download cache links each file of `snapshots/` to `blobs/` beside it, which is not outside."""
    if not path.is_symlink():
        return False
    folder, target = path.parent.resolve(), Path(os.path.realpath(path))
    cached = target.parent.name == "blobs" and folder.is_relative_to(target.parent.parent / "snapshots")
    return not cached and not target.is_relative_to(folder)
