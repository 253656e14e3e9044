"""Read what may be partly damaged, and say what was left out."""

from collections.abc import Callable, Iterator, Sequence

from hardcase.errors import InputError
from hardcase.formats.record import Record
from hardcase.formats.run import RunFolder
from hardcase.report.stored import Stored

Skip = Callable[[InputError], None]
"""Is told of each problem that cannot be read."""


def records_of(run: RunFolder, ids: Sequence[str], skip: Skip) -> Iterator[Record]:
    """Those with the ids, or all. It takes no lock: a forge replaces each record whole."""
    if ids:
        yield from (Stored.find(run, problem).record for problem in dict.fromkeys(ids))
        return
    for folder in run.folders():
        try:
            yield folder.load()
        except InputError as error:
            skip(error)
