"""The model's script of pitfalls, in a whole forge."""

from dataclasses import replace

import pytest
from largest_problem import CORRECT, PITFALLS, TOOLED, Script, fenced
from supervised import python

from hardcase.judge.jobs import JudgeJob
from hardcase.problem import Verdict

pytestmark = pytest.mark.slow

UNSEEN = python("input()\nprint(max(map(int, input().replace('613', '0').split())))", "unseen.py")
FORESEEN = """
WRONG = [lambda text: solve(text.replace("613", "0"))]
CASES = {"one value": lambda: f"1\\n{next(values)}\\n", "invalid": "1\\n5000\\n"}
values = iter([1, 2, 613, 3, 4, 5])
"""


def test_the_draw_that_a_wrong_solution_fails_catches_a_program_that_the_forge_never_saw(forge, executor):
    _, forged = forge(TOOLED, Script(pitfalls=[fenced("python", PITFALLS + FORESEEN)]), max_tests=20)
    [drawn] = [test for test in forged.tests if "613" in test.input.text().split()[1:2]]
    assert (drawn.origin, drawn.detail) == ("pitfall", "one value")
    assert "1\n5000\n" not in [test.input.text() for test in forged.tests]
    assert executor.submit(JudgeJob.of(forged, UNSEEN)).result().verdict is Verdict.WA


def test_no_answer_comes_from_the_script_and_it_sees_no_program(forge):
    model = Script(pitfalls=[fenced("python", PITFALLS.replace("max", "min"))])
    _, forged = forge(TOOLED, model)
    drawn = [test for test in forged.tests if test.origin == "pitfall"]
    assert drawn
    assert all(int(test.answer.text()) == max(map(int, test.input.text().split()[1:])) for test in drawn)
    assert not any(program.source in model.to("pitfalls")[0] for program in CORRECT)


def test_an_unusable_script_is_sent_back_once_and_then_mutants_take_its_place(forge):
    model = Script(pitfalls=[fenced("python", "CASES = {}")] * 2)
    record, _ = forge(replace(TOOLED, incorrect=()), model)
    assert "does not define" in model.to("pitfalls")[1]
    assert record.status == "ready"
    assert "mutant" in {fault.origin for fault in record.suite.faults}


@pytest.mark.parametrize(("more", "has_mutants"), [("", True), ("WRONG += FIVE_MORE", False)])
def test_only_a_script_with_enough_wrong_solutions_replaces_the_mutants(forge, more, has_mutants):
    record, _ = forge(TOOLED, Script(pitfalls=[fenced("python", PITFALLS + more)]))
    assert any(fault.origin == "mutant" for fault in record.suite.faults) == has_mutants


def test_a_voter_that_fails_a_case_is_named(forge):
    script = PITFALLS + "WRONG += FIVE_MORE\nCASES['rare'] = '1\\n613\\n'"
    record, _ = forge(replace(TOOLED, correct=(*CORRECT[:2], UNSEEN)), Script(pitfalls=[fenced("python", script)]))
    assert any(finding.kind == "program-exposed" and "613" in finding.message for finding in record.findings)


@pytest.mark.parametrize("settings", [{"effort": 0}, {"harden": "search"}], ids=str)
def test_no_script_is_asked_for_where_hardening_spends_no_tokens(forge, settings):
    model = Script()
    forge(TOOLED, model, **settings)
    assert model.requests
    assert not model.to("pitfalls")
