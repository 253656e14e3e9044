"""The ids of a source, read only as far as they are needed, and the way from an id to its problem."""

import itertools
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from hardcase.errors import InputError
from hardcase.formats.store import Entry, Store, Unreadable
from hardcase.problem import Problem

Complain = Callable[[str, str | None], None]
"""Takes the message about a bad row, and its id when it has one."""


class Index:
    """Safe to use from several threads."""

    def __init__(self, name: str, stores: Sequence[Store], complain: Complain) -> None:
        self.name, self._stores, self._complain = name, stores, complain
        self._lock = threading.RLock()
        self._ids: list[str] = []
        self._entries: dict[str, Entry] = {}
        self._active: Store | None = None
        self._complete = False
        self._scan = self._scanned()

        early: list[Unreadable] = []
        for found in self._scan:
            if isinstance(found, Entry):
                self._scan = itertools.chain(early, [found], self._scan)
                return
            early.append(found)
        if not early:
            raise InputError(f"{name} holds no problems")
        raise InputError(
            early[0].message + (f" (and {len(early) - 1:,} more that cannot be read)" if early[1:] else "")
        )

    def __iter__(self) -> Iterator[str]:
        for place in itertools.count():
            with self._lock:
                while place == len(self._ids) and not self._complete:
                    self._advance()
                if place == len(self._ids):
                    return
            yield self._ids[place]

    def count(self) -> int | None:
        """Before the whole source is read, bad rows count too."""
        if self._complete:
            return len(self._ids)
        total = 0
        for store in self._stores:
            try:
                count = store.count()
            except (InputError, OSError):
                continue  # the scan names it
            if count is None:
                return None
            total += count
        return total

    def find(self, problem_id: str) -> Entry | None:
        with self._lock:
            while problem_id not in self._entries and not self._complete:
                self._advance()
            return self._entries.get(problem_id)

    def load(self, problem_id: str) -> Problem:
        entry = self._entries[problem_id]
        with self._lock:
            if self._active not in (None, entry.store):
                self._active.release()
            self._active = entry.store
            try:
                problem = entry.store.load(entry)
            except (InputError, OSError) as error:
                raise InputError(f"{entry.where} ({entry.id}): {error}") from None
        return problem if problem.id == problem_id else replace(problem, id=problem_id)

    def _scanned(self) -> Iterator[Entry | Unreadable]:
        for store in self._stores:
            try:
                yield from store.entries()
            except (InputError, OSError) as error:
                yield Unreadable(str(error))

    def _advance(self) -> None:
        found = next(self._scan, None)
        if found is None:
            self._complete = True
        elif isinstance(found, Unreadable):
            self._complain(found.message, None)
        else:
            self._add(found)

    def _add(self, entry: Entry) -> None:
        key, first = entry.id, self._entries.get(entry.id)
        if first and first.site and entry.site and first.site.lower() != entry.site.lower():
            key = f"{entry.site}:{entry.id}"  # two sites may use one id
            first = self._entries.get(key)
        if first:
            self._complain(f"{entry.where} ({entry.id}): repeated id, first seen at {first.where}", key)
        else:
            self._entries[key] = entry
            self._ids.append(key)
