"""From what the user typed to the stores that hold the problems."""

from pathlib import Path

from hardcase.errors import InputError
from hardcase.formats.containers.file import File
from hardcase.formats.containers.jsonl import JsonLines
from hardcase.formats.store import Store


def discover(spec: str, layout: str | None) -> list[Store]:
    path = Path(spec)
    if path.is_dir():
        from hardcase.formats.containers.forged import ForgedRun

        return [ForgedRun(path, spec)]
    if not path.exists():
        raise InputError(f"{spec}: no such file or folder")
    file = File.at(path, spec)
    with file.open() as stream:
        if stream.read(4) == b"PAR1":
            from hardcase.formats.containers.parquet import Parquet

            return [Parquet(file, layout)]
    return [JsonLines(file, layout)]
