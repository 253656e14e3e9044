"""The ways in which the problems are forged. Each has a RUN of its own, and resumes."""

import json
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import hardcase
from benchmarks.common import work_folder
from benchmarks.forge_command import batch_folder, forge_with, open_requests
from benchmarks.forging import forge_stored
from benchmarks.tricky.problems import all_problems, ids_of, source_without_wrong_programs, without_wrong_programs
from hardcase.forging.settings import Settings
from hardcase.problem import Problem
from hardcase.store.folders import RunFolder

PLAIN, PLAIN_5X, DEFAULT, RELEASE, HARDENED = "plain-1x", "plain-5x", "default", "release", "hardened"


@dataclass(frozen=True)
class Row:
    title: str
    settings: Settings = Settings()
    poor_generator: bool = False


ROWS = {
    PLAIN: Row("`--effort 0` at 1x", Settings(effort=0)),
    PLAIN_5X: Row("`--effort 0` at 5x", Settings(effort=0, scale=5)),
    RELEASE: Row("The first release"),
    DEFAULT: Row("Today's forge"),
    "forty": Row("The same with `--max-tests 40`", Settings(max_tests=40)),
    "three": Row("Three commands, `--effort 0`", Settings(effort=0), poor_generator=True),
    "three-search": Row("Three commands, `--harden search`", Settings(harden="search"), True),
    "three-default": Row("Three commands, today's forge", poor_generator=True),
    HARDENED: Row("Today's forge, then `harden` on these programs"),
}


def run_path(half: str, name: str) -> Path:
    return work_folder("tricky") / half / (f"{name}/run" if name == RELEASE else name)


def forge_row(half: str, name: str, jobs: int, release: Path | None) -> int:
    """Return how many requests have no stored reply."""
    row, ids, path = ROWS[name], ids_of(half), run_path(half, name)
    if name == RELEASE:
        assert release
        return _forge_with_release(release, path, ids, jobs)
    if name == HARDENED:
        return _harden(run_path(half, DEFAULT), path, ids, jobs)

    def problem_of(key: str) -> Problem:
        problem = without_wrong_programs(key)
        return _with_three_commands(half, problem) if row.poor_generator else problem

    return forge_stored(path, problem_of, ids, jobs, row.settings)


def _with_three_commands(half: str, problem: Problem) -> Problem:
    """Give the problem the plain row's generators, with only their first three commands."""
    suite = RunFolder(run_path(half, PLAIN)).folder(problem.id).load().suite
    generators = suite.generators if suite else ()
    return replace(problem, generators=tuple(replace(each, commands=each.commands[:3]) for each in generators))


def _forge_with_release(release: Path, path: Path, ids: Sequence[str], jobs: int) -> int:
    source, options = source_without_wrong_programs(), ("--max-tests", str(Settings.max_tests))
    with ThreadPoolExecutor(jobs) as threads:
        list(threads.map(lambda key: forge_with(release, source, path, [key], options), ids))
    return open_requests(path.parent)


def _harden(forged: Path, path: Path, ids: Sequence[str], jobs: int) -> int:
    if not path.exists():
        shutil.copytree(forged, path)
    rollouts = path.parent / "rollouts.jsonl"
    completions = (
        {"problem": key, "completion": f"```{program.language}\n{program.source}\n```"}
        for key in ids
        for program in all_problems()[key].incorrect
    )
    rollouts.write_text("".join(json.dumps(completion) + "\n" for completion in completions))
    result = hardcase.harden(path, rollouts, model="model", batch=batch_folder(path.parent, HARDENED), jobs=jobs)
    return sum(problem.waiting for problem in result.problems)
