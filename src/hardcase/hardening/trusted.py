"""Restore the oracle that a suite was forged with, so that new tests rest on the same evidence."""

from dataclasses import replace

from hardcase.agents.pitfalls import AGENT, write_pitfalls
from hardcase.errors import InputError
from hardcase.findings import FindingKind, errors_in
from hardcase.forging.context import Context
from hardcase.forging.stages.answering import headroom_of, oracle_of
from hardcase.forging.stages.calibration import Answered
from hardcase.forging.stages.panel import Panel
from hardcase.forging.stages.screening import ranked
from hardcase.judge.jobs import RunJob
from hardcase.kinds.table import kind_of
from hardcase.problem import Problem, Verdict
from hardcase.quality.matrix import budget_divisor, is_large
from hardcase.store.record import Record

_TIMED_TESTS = 10
_UNRELIABLE_ANSWERS = (FindingKind.TESTS_WRONG_ANSWER, FindingKind.TESTS_UNVERIFIED, FindingKind.STATEMENT_UNCLEAR)


def require_reliable(record: Record) -> None:
    """Raise `InputError` unless the problem has a suite whose tools and answers can be trusted with new inputs."""
    if record.suite is None or record.status not in ("ready", "weak"):
        raise InputError(f"its status is {record.status}")
    if record.outdated:
        raise InputError("an earlier release forged it: run `hardcase forge RUN -o RUN` first")
    if not record.suite.validators:
        raise InputError("it has no validator")
    for finding in errors_in(record.findings):
        if finding.kind.startswith(("validator-", "checker-")) or finding.kind in _UNRELIABLE_ANSWERS:
            raise InputError(f"it has the error {finding.kind}, so new tests could reject right programs")


def trusted_programs(record: Record, forged: Problem) -> Panel:
    """Return the model's trusted programs, and the correct programs that pass the suite and are not held out."""
    assert record.suite
    passing = {outcome.digest for outcome in record.quality.outcomes if outcome.verdict is Verdict.AC}
    usable = passing - set(record.split.held_out)
    return Panel.restored(record.suite.panel, ranked([p for p in forged.correct if p.digest in usable]))


def answered_from(context: Context, forged: Problem, panel: Panel, original: Problem) -> Answered:
    """Return what the forge's hardening stage starts from. Its problem has no labelled program but the trusted ones."""
    problem = replace(forged, correct=panel.programs, incorrect=())
    oracle = oracle_of(context, problem, panel, panel.programs)
    if oracle is None:
        raise InputError("none of its correct programs passes the suite here, so new inputs cannot be answered")
    headroom = headroom_of(kind_of(original).prepare(original))
    oracle = replace(oracle, allowed_seconds=problem.limits.seconds / headroom)
    small = [test.input for test in problem.tests if not is_large(test)][:_TIMED_TESTS]
    runs = context.executor.submit(RunJob.of(problem.task, oracle.programs[0], small)).result().runs
    is_stored = context.model.has_reply_to(AGENT) and not context.config.has_model
    script = write_pitfalls(context.model, context.executor, problem) if is_stored else None
    return Answered(problem, problem.tests, oracle, budget_divisor([run.seconds for run in runs]), pitfalls=script)
