"""A SOURCE: anything that holds problems, streamed or looked up by id."""

import difflib
import heapq
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from hardcase.blob import digest_of
from hardcase.errors import InputError
from hardcase.formats.discover import discover, local_paths
from hardcase.formats.index import Index
from hardcase.formats.join import Partners, joined
from hardcase.problem import Problem


def _to_stderr(message: str) -> None:
    print(message, file=sys.stderr)


class Source:
    """Iterating gives the chosen problems in the source's order. A bad row is named, counted and skipped."""

    def __init__(
        self,
        spec: str,
        layout: str | None,
        tests: str | None,
        ids: Iterable[str],
        sample: int | None,
        seed: int,
        warn: Callable[[str], None],
    ) -> None:
        self._warn, self._wanted = warn, dict.fromkeys(ids)
        self.paths = local_paths(spec) + (local_paths(tests) if tests else [])
        """The files and folders on this machine that were named."""
        self._bad: set[str] = set()
        self._index = Index(spec, discover(spec, layout, warn), self._complain)
        self._partners = Partners(Index(tests, discover(tests, None, warn), self._complain)) if tests else None
        self._chosen: dict[str, None] | None = None
        """None stands for all, which are then found as they are read."""
        self._total: int | None = None
        if self._wanted:
            self._choose_wanted()
        elif self._partners:
            self._choose_joined(self._partners)
        if sample is not None:
            pool = self.ids()
            drawn = set(heapq.nsmallest(sample, pool, key=lambda key: digest_of(seed, key)))
            self._chosen = dict.fromkeys(key for key in pool if key in drawn)

    @property
    def bad_rows(self) -> int:
        return len(self._bad)

    @cached_property
    def total(self) -> int | None:
        """Problems in the whole source. None when it would take long to find out."""
        return self._index.count() if self._total is None else self._total

    @property
    def count(self) -> int | None:
        """Problems chosen."""
        return self.total if self._chosen is None else len(self._chosen)

    def ids(self) -> list[str]:
        return list(self._index if self._chosen is None else self._chosen)

    def get(self, problem_id: str) -> Problem:
        """Reads that problem alone. Safe to call from several threads."""
        entry = self._index.find(problem_id) if self._chosen is None or problem_id in self._chosen else None
        if entry is None:
            raise InputError(f"{self._index.name} has no problem {problem_id!r}")
        problem = self._index.load(problem_id)
        if self._partners and (partner := self._partners.of(entry)):
            problem = joined(problem, self._partners.index.load(partner))
        longest = max((test.answer.size for test in problem.tests), default=0)
        if 2 * longest > problem.limits.output_bytes and not problem.package:
            problem = replace(problem, limits=replace(problem.limits, output_bytes=2 * longest))
        return problem

    def __iter__(self) -> Iterator[Problem]:
        for problem_id in self._index if self._chosen is None else self._chosen:
            try:
                problem = self.get(problem_id)
            except InputError as error:
                self._complain(str(error), None)
            else:
                yield problem
                del problem  # not held while the next one is read

    def _complain(self, message: str, problem_id: str | None) -> None:
        if message not in self._bad and (problem_id is None or not self._wanted or problem_id in self._wanted):
            self._bad.add(message)
            self._warn(f"{message}; skipped")

    def _choose_wanted(self) -> None:
        for problem_id in self._wanted:
            entry = self._index.find(problem_id)
            if entry is None:
                known = list(self._index)
                near = difflib.get_close_matches(problem_id, known, cutoff=0.5) or known[:3]
                raise InputError(f"{self._index.name} has no problem {problem_id!r}; it has {', '.join(near)}, ...")
            if self._partners and not self._partners.of(entry):
                raise InputError(f"{self._partners.index.name} has no tests for problem {problem_id!r}")
        # Where ids are cheap to read, read them all: one that is wanted may be there twice.
        self._chosen = {}
        for problem_id in self._index:
            if problem_id in self._wanted:
                self._chosen[problem_id] = None
            if len(self._chosen) == len(self._wanted) and self.total is None:
                break

    def _choose_joined(self, partners: Partners) -> None:
        found = {key: partners.of(entry) for key in self._index if (entry := self._index.find(key))}
        self._chosen = dict.fromkeys(key for key, partner in found.items() if partner)
        self._total = len(self._chosen)
        name, other = self._index.name, partners.index.name
        if not self._chosen:
            raise InputError(
                f"no problem of {name} has a partner in {other}, by site and id: "
                f"the first ids are {next(iter(found))!r} and {next(iter(partners.index))!r}"
            )
        self._warn(
            f"Joined {self._total:,} problems. No partner: {len(found) - self._total:,} of {len(found):,} in {name} "
            f"(left out), {partners.count - len({found[key] for key in self._chosen}):,} of {partners.count:,} "
            f"in {other}."
        )


def require_tests(problem: Problem) -> None:
    if problem.unfit or not problem.tests:
        reason = problem.unfit or "it has no tests; forge it, or take tests from a second source"
        raise InputError(f"problem {problem.id} cannot be judged: {reason}")


def open_source(
    spec: str | os.PathLike[str],
    *,
    layout: str | None = None,
    tests: str | os.PathLike[str] | None = None,
    ids: Iterable[str] | None = (),
    sample: int | None = None,
    seed: int = 0,
    warn: Callable[[str], None] = _to_stderr,
) -> Source:
    """Raises `InputError` when nothing in it can be read, or when it lacks one of `ids`."""
    return Source(os.fspath(spec), layout, os.fspath(tests) if tests else None, ids or (), sample, seed, warn)
