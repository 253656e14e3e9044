"""Export only the tests that forge added, each with the wrong programs that it kills, for a setter to adopt."""

from pathlib import Path

from hardcase.errors import InputError
from hardcase.exports.names import new_folder, safe_name
from hardcase.exports.target import RAISED_LIMIT, ExportContext, FolderTarget, LeftOut
from hardcase.problem import CustomChecker, Problem
from hardcase.store.record import StoredFault, StoredSuite


def write(problem: Problem, parent: Path, context: ExportContext) -> int:
    stored = context.run_folder(problem)
    if stored is None:
        raise InputError("--to new-tests needs a RUN as its source: `hardcase forge SOURCE -o RUN` makes one")
    record = stored.load()
    suite = record.suite
    assert suite is not None
    original = stored.original(record)
    own = {test.input.digest for test in original.tests}
    made = ("generator", "pitfall", "search", "hacker")
    added = [index for index, test in enumerate(suite.tests) if test.origin in made and test.input.digest not in own]
    if not added:
        raise LeftOut("forge added no tests")
    if suite.limits.seconds > original.limits.seconds:
        context.cannot_hold(RAISED_LIMIT)
    if isinstance(suite.checker, CustomChecker) and not isinstance(original.checker, CustomChecker):
        context.cannot_hold("the checker that forge added")
    folder = new_folder(parent, safe_name(problem.id), problem.id)
    for number, index in enumerate(added, 1):
        test, stem = suite.tests[index], f"forged-{number:0{max(3, len(str(len(added))))}}"
        (folder / f"{stem}.in").write_bytes(stored.blob(test.input).read())
        (folder / f"{stem}.ans").write_bytes(stored.blob(test.answer).read())
        (folder / f"{stem}.desc").write_text(_description(suite, index, set(added)), "utf-8")
    return len(added)


def _description(suite: StoredSuite, index: int, added: set[int]) -> str:
    def is_new(fault: StoredFault) -> bool:
        return all(other in added for other, mark in enumerate(fault.row) if mark == "x")

    test = suite.tests[index]
    killed = [fault for fault in suite.faults if fault.row[index : index + 1] == "x"]
    lines = [f"Made by: {test.origin} {test.detail}".strip()]
    for heading, new in (("Kills, though they pass the problem's own tests", True), ("Also kills", False)):
        if names := [f"  {fault.name} ({fault.origin})" for fault in killed if is_new(fault) == new]:
            lines += [f"{heading if new or len(lines) > 1 else 'Kills'}:", *names]
    return "\n".join(lines if killed else [*lines, "Kills no known wrong program."]) + "\n"


TARGET = FolderTarget(write)
