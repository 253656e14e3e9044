"""Bring a problem of the source into its folder, and tell whether it has work left."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hardcase.blob import digest_of
from hardcase.errors import InputError
from hardcase.forge.settings import DEFAULT_HOLDOUT, Order
from hardcase.formats import stored_problem
from hardcase.formats.record import Record, Split
from hardcase.formats.run import ProblemFolder
from hardcase.problem import Problem, Program


def stamp_of(paths: Iterable[Path], *choices: str) -> str:
    """Changes when one of the files does. Empty when there are no files to go by."""
    files = sorted(file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    marks = [f"{file.resolve()} {file.stat().st_size} {file.stat().st_mtime_ns}" for file in files]
    return digest_of(*marks, *choices) if marks else ""


def _fell_short(record: Record) -> bool:
    return record.status == "failed" or any(finding.kind == "tests-cut-short" for finding in record.findings)


def _inherited(split: Split, problem: Problem) -> Split:
    """Tests that come from another RUN were steered by the programs that it saw, so those can never be held out."""
    if problem.held_out is None:
        return split
    seen = {program.digest for program in (*problem.correct, *problem.incorrect)} - problem.held_out
    if seen & set(split.held_out):
        raise InputError(f"{problem.id}: its tests were forged with programs that this RUN holds out. Name a new RUN")
    seen |= set(split.seen)
    held_out = (problem.held_out | set(split.held_out)) - seen
    return replace(split, held_out=tuple(sorted(held_out)), seen=tuple(sorted(seen)))


@dataclass(frozen=True)
class Intake:
    read: Callable[[str], Problem] | None
    """Gives a problem by its id. None when the RUN is its own source."""
    stamp: str = ""
    holdout: float | None = None
    faults: Callable[[str], Sequence[Program]] = lambda _: ()
    ask_again: bool = False
    retry_failed: bool = False

    def wants(self, folder: ProblemFolder) -> bool:
        """A retry that waits for replies, or was interrupted, goes on under the same command."""
        if not (self.retry_failed and folder.exists()):
            return not self.retry_failed
        record = folder.load()
        return bool(record.retries) if record.status == "waiting" else _fell_short(record)

    def admit(self, folder: ProblemFolder, problem_id: str, order: Order) -> Record:
        """The stored record. Its status is `waiting` exactly when the problem is to be forged."""
        stored = record = folder.load() if folder.exists() else None
        if record is None or (self.read and (not self.stamp or record.stamp != self.stamp)):
            record = self._read(folder, problem_id, record, order)
        record = self._with_faults(folder, record)
        # Given twice before any new reply has come, it would only orphan the requests that are out.
        if self.ask_again and any(exchange.asking == record.asking for exchange in record.exchanges):
            record = replace(record, asking=record.asking + 1, status="waiting")
        if self.retry_failed and stored and stored.status != "waiting":
            record = replace(record, retries=record.retries + 1, status="waiting")
        wanted = order.as_stored()
        if record.status == "failed" or record.settings not in (wanted, {**wanted, "model": True}):
            record = replace(record, status="waiting")
        if record != stored:
            reason = "" if record.status == "waiting" else record.reason
            folder.save(record := replace(record, reason=reason))
        return record

    def _read(self, folder: ProblemFolder, problem_id: str, record: Record | None, order: Order) -> Record:
        assert self.read
        problem = self.read(problem_id)
        source = folder.put(stored_problem.encode(problem, folder.put))
        if record is None:
            default = 0.0 if problem.package else DEFAULT_HOLDOUT
            record = Record(
                problem_id, source, Split(order.settings.seed, default if self.holdout is None else self.holdout)
            )
        status = record.status if source == record.source else "waiting"
        split = _inherited(record.split, problem)
        return replace(record, source=source, split=split, title=problem.title, stamp=self.stamp, status=status)

    def _with_faults(self, folder: ProblemFolder, record: Record) -> Record:
        given = self.faults(record.problem)
        known = {program.digest: program for program in folder.user_faults(record)} if given else {}
        new = {program.digest: program for program in given if program.digest not in known}
        if not new:
            return record
        return replace(record, user_faults=folder.put_programs((*known.values(), *new.values())), status="waiting")
