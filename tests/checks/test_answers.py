import pytest
from forging import AS_TEXT, CORRECT, FROM_ZERO, TOOLED
from supervised import python

from hardcase.blob import Blob
from hardcase.checks.answers import Draft, Jury

CRASHES = python("raise SystemExit(1)")


def admit(executor, text, *voters, reserves=()):
    jury = Jury(executor, TOOLED, voters, TOOLED.limits, 1.0, lambda: reserves)
    return jury.admit([Draft(Blob(text), "generator")])[0]


def test_the_majority_gives_the_answer(executor):
    admission = admit(executor, "1\n-5\n", FROM_ZERO, *CORRECT[:2])
    assert (admission.test.answer.text(), admission.dissenters) == ("-5\n", (FROM_ZERO,))


@pytest.mark.parametrize(
    ("text", "voters", "cause"),
    [
        ("1\n5000\n", CORRECT, "invalid"),
        ("1\n-5\n", (FROM_ZERO, CORRECT[0]), "disputed"),
        ("1\n-5\n", (CRASHES, CORRECT[0]), "disputed"),
    ],
)
def test_no_test_without_the_validator_and_a_strict_majority(executor, text, voters, cause):
    admission = admit(executor, text, *voters)
    assert (admission.test, admission.cause) == (None, cause)


def test_reserves_break_a_tie(executor):
    assert admit(executor, "2\n9 10\n", AS_TEXT, CORRECT[0], reserves=CORRECT[1:3]).test.answer.text() == "10\n"
