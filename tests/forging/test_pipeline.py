"""Whole problems, through the driver, in this process."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from largest_problem import AS_TEXT, BARE, CORRECT, FROM_ZERO, RARE, RARE_INPUT, SAMPLE, TOOLED, Script, fenced
from supervised import PROBLEM, python, validator

from hardcase.blob import Blob
from hardcase.judge.jobs import JudgeJob
from hardcase.llm.protocol import Reply
from hardcase.problem import Program, Test, Verdict
from hardcase.tools.validation import validate

pytestmark = pytest.mark.slow

REFUSED = [Reply("", "", error="HTTP 500")] * 3


def verdict(executor, problem, program):
    return executor.submit(JudgeJob.of(problem, program)).result().verdict


def inputs(problem):
    return [test.input.text() for test in problem.tests]


def test_search_kills_what_the_generator_misses(forge, executor):
    record, plain = forge(TOOLED, effort=0)
    assert verdict(executor, plain, FROM_ZERO) is Verdict.AC
    assert "program-survives" in {finding.kind for finding in record.findings}

    record, hardened = forge(TOOLED, max_tests=12)
    assert record.status == "ready"
    assert verdict(executor, hardened, FROM_ZERO) is Verdict.WA
    assert len(hardened.tests) <= 12
    assert {fault.origin for fault in record.suite.faults} == {"labelled", "mutant"}
    assert SAMPLE.input in [test.input for test in hardened.tests]
    assert all(v.valid for v in validate(executor, TOOLED.validators, [test.input for test in hardened.tests]))
    for test in hardened.tests:
        assert int(test.answer.text()) == max(map(int, test.input.text().split()[1:]))


def test_each_scale_contains_the_one_before(forge):
    one, three = (set(inputs(forge(TOOLED, into=str(scale), effort=0, scale=scale)[1])) for scale in (1, 3))
    assert one < three


def test_the_hacker_gets_what_search_leaves_and_hears_why_it_missed(forge, executor):
    model = Script(hacker=[fenced("input", "1\n5000") + fenced("input", "1\n4")])
    _, forged = forge(replace(BARE, incorrect=(FROM_ZERO, RARE)), model)
    first, second = model.to("hacker")
    assert "crc32" in first
    assert "violates the range" in second
    assert "Both printed" in second
    assert RARE_INPUT in inputs(forged)
    assert verdict(executor, forged, RARE) is Verdict.WA


def test_held_out_programs_steer_nothing(forge):
    seen = replace(BARE, correct=CORRECT[:3], incorrect=(AS_TEXT,))
    both = replace(
        BARE,
        incorrect=(AS_TEXT, RARE),
        assessment=replace(BARE.assessment, held_out=frozenset({CORRECT[3].digest, RARE.digest})),
    )
    model = Script()
    record, forged = forge(both, model, faults=[RARE])
    assert inputs(forged) == inputs(forge(seen, Script(), into="without")[1])
    shown = "".join(message.content for request in model.requests for message in request.messages)
    assert "crc32" not in shown
    assert CORRECT[3].source not in shown
    assert (str(record.quality.held_out.tpr), str(record.quality.held_out.tnr)) == ("1.000 (1/1)", "0.000 (0/1)")


def test_stored_tests_are_candidates_like_any_other(forge):
    invalid = Test("invalid", Blob("1\n9999\n"), Blob("9999\n"))
    misjudged = Test("misjudged", Blob("2\n-3 -4\n"), Blob("0\n"))
    record, forged = forge(replace(TOOLED, tests=(SAMPLE, invalid, misjudged)), effort=0)
    answers = {test.name: test.answer.text() for test in forged.tests}
    assert "invalid" not in answers
    assert answers["misjudged"] == "-3\n"
    assert (record.quality.own_tests, record.quality.own_invalid) == (3, 1)


def test_going_on_with_new_faults_loses_no_kill(forge, executor):
    lone = python("n = int(input())\nprint(max(map(int, input().split())) - (n == 37))", "rollout")
    _, before = forge(TOOLED, max_tests=3)
    assert verdict(executor, before, lone) is Verdict.AC
    record, after = forge(TOOLED, max_tests=3, faults=[lone, CORRECT[0]])
    assert {verdict(executor, after, program) for program in (lone, FROM_ZERO, AS_TEXT)} == {Verdict.WA}
    assert record.status == "ready", "a user's program that nothing kills may be correct"


def test_with_no_labelled_wrong_programs_the_rate_is_synthetic(forge):
    record, _ = forge(replace(TOOLED, incorrect=()), holdout=0.3)
    assert record.quality.held_out.tnr.value is None
    assert record.quality.synthetic.total > 0


@pytest.mark.parametrize(
    ("problem", "status", "reason"),
    [
        (BARE, "failed", "name a model"),
        (replace(TOOLED, statement=""), "dropped", "statement"),
        (replace(TOOLED, correct=(python("raise SystemExit(3)"),)), "dropped", "no usable correct program"),
        (replace(TOOLED, unsupported="interactive problem"), "dropped", "interactive"),
    ],
)
def test_a_problem_with_no_suite_has_a_reason(forge, problem, status, reason):
    record, _ = forge(problem)
    assert (record.status, record.suite) == (status, None)
    assert reason in record.reason


def test_a_dropped_statement_costs_one_request(forge):
    model = Script(screen=[fenced("screen", "ranges n has no bound")])
    assert forge(BARE, model)[0].status == "dropped"
    assert len(model.requests) == 1


def test_budgets_stop_cleanly_and_the_run_goes_on(forge):
    model = Script()
    record, _ = forge(BARE, model, effort=0, tokens=700)
    assert record.status == "waiting"
    assert 0 < record.tokens <= 700
    record, _ = forge(BARE, model, effort=0, problem_tokens=record.tokens + 10)
    assert record.status == "failed"
    assert "--problem-tokens" in record.reason
    assert forge(BARE, model, effort=0)[0].status == "ready"
    assert len({request.id for request in model.requests}) == len(model.requests)


def test_ask_again_asks_under_new_ids(forge):
    first, second = Script(), Script()
    forge(BARE, first, effort=0)
    forge(BARE, second, effort=0)
    assert not second.requests
    assert forge(BARE, second, effort=0, ask_again=True)[0].status == "ready"
    assert len(second.requests) == len(first.requests)
    assert not {request.id for request in first.requests} & {request.id for request in second.requests}


def test_a_retry_that_waits_for_a_batch_goes_on_under_the_same_command(forge):
    assert forge(BARE, Script(validator=REFUSED), effort=0)[0].status == "failed"
    assert forge(BARE, SimpleNamespace(ask=lambda _: None), effort=0, retry_failed=True)[0].status == "waiting"
    record, _ = forge(BARE, Script(), effort=0, retry_failed=True)
    assert (record.status, record.retries) == ("ready", 1)


def test_a_retry_reaches_a_suite_that_failed_requests_cut_short(forge):
    record, _ = forge(TOOLED, Script(constraints=REFUSED), effort=0)
    assert record.status == "ready"
    assert any("--retry-failed" in finding.message for finding in record.findings)
    model = Script()
    record, _ = forge(TOOLED, model, effort=0, retry_failed=True)
    assert len(model.to("constraints")) == 1
    assert "tests-cut-short" not in {finding.kind for finding in record.findings}
    assert forge(TOOLED, model, effort=0, retry_failed=True) == (None, None)


def test_tests_that_held_out_programs_steered_cannot_join_a_run(forge, capsys):
    held_out = frozenset({FROM_ZERO.digest})
    forge(replace(TOOLED, assessment=replace(TOOLED.assessment, held_out=held_out)), holdout=0.5, effort=0)
    newcomers = tuple(python(f"print({' * '.join(name * 9)})") for name in "uvwxyz")
    record, _ = forge(
        replace(
            TOOLED, incorrect=(*TOOLED.incorrect, *newcomers), assessment=replace(TOOLED.assessment, held_out=held_out)
        ),
        effort=0,
    )
    assert record.split.held_out == (FROM_ZERO.digest,)
    assert forge(
        replace(TOOLED, assessment=replace(TOOLED.assessment, held_out=frozenset({AS_TEXT.digest}))), effort=0
    ) == (None, None)
    assert "Name a new RUN" in capsys.readouterr().out


def test_a_test_that_crashes_the_validator_is_not_counted_as_invalid(forge):
    crashes = validator("(text != '10\\n' or __import__('os').abort()) and text[:-1].isdigit() and int(text) < 1001")
    record, forged = forge(replace(PROBLEM, validators=(crashes,)), effort=0)
    assert "10\n" not in inputs(forged)
    assert (record.quality.own_tests, record.quality.own_invalid) == (6, 0)


def test_faults_of_the_user_that_cannot_be_used_are_named(forge):
    faults = [Program("fn main() {}", "rust", "log.jsonl:1"), AS_TEXT, CORRECT[0]]
    record, _ = forge(replace(TOOLED, incorrect=()), faults=faults, harden="model")
    [note] = [finding.message for finding in record.findings if finding.kind == "program-skipped"]
    assert "1 of the 3" in note and "log.jsonl:1" in note
