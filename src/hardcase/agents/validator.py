"""The validator agent."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from hardcase.agents.constraints import challenge_validator
from hardcase.agents.desk import Desk
from hardcase.agents.loop import Attempt, converse
from hardcase.agents.tool import NO_PROGRAM, program_in, repair, tool_brief
from hardcase.checks.validation import validate
from hardcase.checks.validator_probes import probe_validator, tidied
from hardcase.judge.tasks import Executor
from hardcase.problem import Finding, Validator

Validators = tuple[Validator, ...]


def settle_validators(desk: Desk, executor: Executor) -> Attempt[Validators]:
    """Verify the validators that the problem brings, or have one written."""
    check, brought = partial(_check, desk, executor), desk.problem.validators
    if brought:
        return repair(desk, "validator", brought[0].program, _probe(desk, executor, brought), check)
    return converse(desk, tool_brief("validator", desk.problem), check)


def question_validators(
    desk: Desk, executor: Executor, settled: Attempt[Validators], evidence: Sequence[str]
) -> Attempt[Validators]:
    """Show inputs that correct programs cannot agree on. The model may stand by the validator: they are no proof."""
    assert settled.value
    doubts = tuple(Finding("validator-doubted", "error", text) for text in evidence)
    doubted = replace(settled, findings=settled.findings + doubts)
    revised = repair(desk, "validator", settled.value[0].program, doubted, partial(_check, desk, executor))
    return revised if revised.value and len(revised.objections) <= len(settled.objections) else settled


def _check(desk: Desk, executor: Executor, reply: str) -> Attempt[Validators]:
    program = program_in(reply, "validator.cpp")
    if program is None:
        return Attempt(complaint=NO_PROGRAM)
    attempt = _probe(desk, executor, (Validator(program),))
    samples = [data for test in desk.problem.samples for data in (test.input, tidied(test.input))]
    if attempt.value and samples and not any(v.valid for v in validate(executor, attempt.value, samples)):
        return replace(attempt, value=None)
    return attempt


def _probe(desk: Desk, executor: Executor, validators: Validators) -> Attempt[Validators]:
    findings = probe_validator(
        executor, validators, desk.problem.trusted_tests, desk.problem.statement, desk.problem.tests
    )
    if any(finding.kind == "validator-compile" for finding in findings):
        return Attempt(findings=tuple(findings))
    if not any(finding.level == "error" for finding in findings):
        findings += challenge_validator(desk, executor, validators)
    return Attempt(validators, findings=tuple(findings))
