"""What forged validators and checkers say about public tests, and about rejected correct programs."""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from benchmarks.supervision.replay import replay
from hardcase.agents.validator import settle_validators
from hardcase.checks.rejections import Cause, explain, known_valid, rejected
from hardcase.checks.validation import validate
from hardcase.checks.validator_probes import tidied
from hardcase.formats.run import RunFolder
from hardcase.problem import Problem, Verdict
from hardcase.quality.outcomes import judge_labelled
from hardcase.quality.split import in_use


def with_validators(executor, models, problem: Problem, forged: Mapping[str, Problem]) -> Problem:
    """A problem that screening dropped has no suite, so its validator is written here, from its samples alone."""
    if problem.id in forged:
        return replace(problem, validators=forged[problem.id].validators)
    attempt = replay(models, replace(problem, tests=problem.samples), lambda desk: settle_validators(desk, executor))
    return replace(problem, validators=attempt.value if attempt and attempt.value else ())


def validity(executor, problems: list[Problem], origin: str) -> dict:
    total, refused, untidy, examples = 0, Counter(), 0, {}
    for problem in [problem for problem in problems if problem.validators]:
        tests = [test for test in problem.tests if test.origin == origin]
        results = validate(executor, problem.validators, [test.input for test in tests])
        bad = [(test, result) for test, result in zip(tests, results, strict=True) if not result.valid]
        total += len(tests)
        if bad:
            refused[problem.id] = len(bad)
            untidy += sum(r.valid for r in validate(executor, problem.validators, [tidied(t.input) for t, _ in bad]))
            examples[problem.id] = bad[0][1].message[:150]
    return {
        "problems": sum(bool(problem.validators) for problem in problems),
        "tests": total,
        "rejected": refused.total(),
        "rejected_share": round(refused.total() / total, 4) if total else None,
        "rejected_only_for_white_space": untidy,
        "by_problem": {key: {"rejected": count, "first_message": examples[key]} for key, count in refused.items()},
    }


def audit_lines(source: Path, folder: Path) -> list[dict]:
    path = folder / f"audit-{source.stem}.jsonl"
    if not path.exists():
        command = [sys.executable, "-m", "hardcase", "audit", str(source), "--json"]
        path.write_bytes(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return [json.loads(line) for line in path.read_text().splitlines()]


def own_rejections(executor, lines: list[dict], problems: list[Problem], forged: Mapping[str, Problem]) -> dict:
    """Why the data set rejects correct programs: each is judged again on its valid tests, by the forged checker."""
    by_problem = {}
    for line, problem in zip(lines, problems, strict=True):
        stops = {outcome["digest"]: outcome["test"] for outcome in line["misjudged"] if outcome["correct"]}
        if not stops:
            continue
        results = validate(executor, problem.validators, [test.input for test in problem.tests])
        invalid = {test.name for test, result in zip(problem.tests, results, strict=True) if not result.valid}
        valid = known_valid(problem, invalid)
        fair = replace(problem, tests=valid, checker=forged.get(problem.id, problem).checker)
        outcomes = judge_labelled(executor, fair, in_use(problem.correct), ())
        why, _ = explain(executor, fair, outcomes, ())
        invalid -= {test.name for test in valid}
        by_problem[problem.id] = Counter(
            why.get(digest) or (Cause.INVALID_TEST if test in invalid else "many right answers")
            for digest, test in stops.items()
        )
    return {
        "correct": {key: sum(line["correct"][key] for line in lines) for key in ("total", "accepted")},
        "incorrect": {key: sum(line["incorrect"][key] for line in lines) for key in ("total", "rejected")},
        "skipped": sum(line["skipped"] for line in lines),
        "rejected_by_cause": sum(by_problem.values(), Counter()),
        "by_problem": by_problem,
    }


def forged_rejections(executor, run: RunFolder) -> dict:
    """Every correct program, seen or held out, that a suite of the RUN rejects."""
    judged, programs = 0, []
    for folder in run.folders():
        record = folder.load()
        outcomes = record.quality.outcomes
        judged += sum(outcome.correct and outcome.rated for outcome in outcomes)
        if record.suite and rejected(outcomes):
            why, _ = explain(executor, folder.forged(record), outcomes, ())
            programs += [
                {"problem": record.problem, "program": o.name, "verdict": Verdict(o.verdict), "cause": why[o.digest]}
                for o in rejected(outcomes)
            ]
    causes = Counter(program["cause"] for program in programs)
    return {"correct_programs": judged, "rejected": len(programs), "by_cause": causes, "programs": programs}
