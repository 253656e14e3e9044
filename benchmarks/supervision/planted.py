"""Plant faults in a RUN's validators and checkers, and see which of them the probes catch."""

import json
import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.quality.problems import set_aside
from benchmarks.supervision.plants import Plant, bundle, candidates
from benchmarks.supervision.replay import Remembering, replay
from hardcase.agents.constraints import challenge_validator
from hardcase.agents.requirements import challenge_checker
from hardcase.blob import digest_of
from hardcase.checks.checker_probes import probe_checker
from hardcase.checks.screening import usable_programs
from hardcase.checks.validator_probes import probe_validator
from hardcase.cli.display import warn
from hardcase.problem import CustomChecker, Finding, Problem
from hardcase.quality.split import in_use

HARMLESS = Path(__file__).with_name("harmless.toml")
CORRECT_PROGRAMS = 5
VALIDATOR_PLANTS_ONE_IN = 5


def _tool(part: str, problem: Problem):
    if part == "validator":
        return problem.validators[0]
    return problem.checker if isinstance(problem.checker, CustomChecker) else None


def _with_tool(part: str, problem: Problem, tool) -> Problem:
    return replace(problem, validators=(tool,)) if part == "validator" else replace(problem, checker=tool)


def _drawn(part: str, problem: Problem, plant: Plant) -> bool:
    """Custom checkers are few, and so are the validators' checks, so all of those are used."""
    if part == "checker" or plant.kind == "dropped check":
        return True
    return int(digest_of(problem.id, plant.id), 16) % VALIDATOR_PLANTS_ONE_IN == 0


def _errors(findings: Sequence[Finding] | None) -> list[str] | None:
    return None if findings is None else [f"{f.kind}: {f.message}" for f in findings if f.level == "error"]


def _probe(executor, models, part: str, problem: Problem, known: Sequence[str] = ()) -> dict:
    """The errors found without a model, and then with one (None while a reply is missing), as the forge finds them."""
    if part == "validator":
        alone = _errors(probe_validator(executor, problem.validators, problem.samples, problem.statement))
    else:
        alone = _errors(probe_checker(executor, problem, problem.correct))
    alone = [error for error in alone if error not in known]
    if alone:
        return {"alone": alone, "with_model": alone}

    def challenge(desk):
        if part == "validator":
            return challenge_validator(desk, executor, problem.validators)
        return challenge_checker(desk, executor, problem, problem.correct)

    return {"alone": [], "with_model": _errors(replay(models, problem, challenge))}


def _evidence(errors: Sequence[str] | None) -> set[str]:
    """Without the referee's wording, which differs from one request to the next."""
    return {error.partition("\n")[2] for error in errors or ()}


def _rows(executor, models, part: str, problem: Problem, plants: Sequence[Plant]) -> list[dict]:
    executor = Remembering(executor)
    if part == "checker":
        seen = [program for program in in_use(problem.correct) if program.digest not in (problem.held_out or ())]
        problem = replace(problem, correct=tuple(usable_programs(executor, problem, seen, CORRECT_PROGRAMS)))
    tool = _tool(part, problem)
    if plants:
        tool = replace(tool, program=replace(tool.program, source=bundle(tool.program.source, plants)))
    unchanged = _probe(executor, models, part, _with_tool(part, problem, tool))
    if any(error.startswith(f"{part}-compile") for error in unchanged["alone"]):
        raise SystemExit(f"{problem.id}: {unchanged['alone'][0]}")
    rows = [{"problem": problem.id, "plant": None, **unchanged}]
    for number, plant in enumerate(plants):
        faulty = _with_tool(part, problem, replace(tool, args=(*tool.args, f"--plant={number}")))
        found = _probe(executor, models, part, faulty, unchanged["alone"])
        if found["with_model"] and _evidence(found["with_model"]) <= _evidence(unchanged["with_model"]):
            found["with_model"] = found["alone"]  # the unchanged program gets the same, so the plant was not caught
        rows.append({"problem": problem.id, "plant": plant.id, "kind": plant.kind, "line": plant.line, **found})
    return rows


def measure(executor, models, part: str, problems: Sequence[Problem], folder: Path) -> dict:
    problems = [problem for problem in problems if _tool(part, problem)]
    rows, possible = [], 0
    for problem in problems:
        pool = candidates(_tool(part, problem).program.source, part == "checker")
        plants = [plant for plant in pool if _drawn(part, problem, plant)]
        possible += len(pool)
        key = digest_of(_tool(part, problem).program.digest, *(plant.id for plant in plants))
        path = folder / f"{part}-{problem.id}-{key[:10]}.json"
        done = json.loads(path.read_text()) if path.exists() else []
        if not done or any(row["with_model"] is None for row in done):
            warn(f"{part} of {problem.id}: {len(plants)} plants")
            done = _rows(executor, models, part, problem, plants)
            path.write_text(json.dumps(done, indent=1))
        rows += done
    aside = _figures([row for row in rows if row["problem"] in set_aside()])
    counts = {key: aside[key] for key in ("faults", "caught_without_model", "caught_with_model")}
    return {"programs": len(problems), "possible_plants": possible, **_figures(rows), "set_aside": counts}


def _figures(rows: Sequence[dict]) -> dict:
    harmless = tomllib.loads(HARMLESS.read_text())
    planted = [row for row in rows if row["plant"]]
    left_out = [row for row in planted if row["plant"] in harmless.get(row["problem"], {}) and not row["with_model"]]
    faults = [row for row in planted if row not in left_out]
    unchanged = [row for row in rows if not row["plant"]]
    caught = {key: Counter(row["kind"] for row in faults if row[key]) for key in ("alone", "with_model")}
    return {
        "planted": len(planted),
        "left_out_as_harmless": len(left_out),
        "faults": len(faults),
        "caught_without_model": caught["alone"].total(),
        "caught_with_model": caught["with_model"].total(),
        "unanswered_and_counted_as_missed": sum(row["with_model"] is None for row in faults),
        "by_kind": {
            kind: {"faults": count, "without_model": caught["alone"][kind], "with_model": caught["with_model"][kind]}
            for kind, count in sorted(Counter(row["kind"] for row in faults).items())
        },
        "unchanged_flagged": {row["problem"]: row["with_model"][0][:300] for row in unchanged if row["with_model"]},
        "unchanged_unanswered": sum(row["with_model"] is None for row in unchanged),
        "missed": [f"{row['problem']} {row['plant']}: {row['line']}" for row in faults if row["with_model"] == []],
    }
