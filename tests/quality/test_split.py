from dataclasses import replace

import pytest
from supervised import python

from hardcase.problem import Problem
from hardcase.quality.rates import Rate
from hardcase.quality.split import hold_out, in_use


def distinct(n, tail=""):
    return python(" ".join(f"word{n}x{place}" for place in range(30)) + tail)


PAIRED = Problem("p", "", correct=tuple(map(distinct, range(10))), incorrect=tuple(distinct(n, "!") for n in range(10)))


@pytest.mark.parametrize("seed", range(5))
def test_near_copies_stay_on_one_side_across_labels(seed):
    held = hold_out(PAIRED, 0.3, seed, {})
    assert len(held) == 6
    assert [p.digest in held for p in PAIRED.correct] == [p.digest in held for p in PAIRED.incorrect]


def test_three_correct_programs_stay_available():
    held = hold_out(PAIRED, 1.0, 0, {})
    assert sum(program.digest not in held for program in PAIRED.correct) == 3


def test_new_programs_change_no_earlier_side():
    held = hold_out(PAIRED, 0.3, 0, {})
    settled = {p.digest: p.digest in held for p in (*PAIRED.correct, *PAIRED.incorrect)}
    grown = replace(PAIRED, correct=tuple(map(distinct, range(30))))
    assert hold_out(grown, 0.3, 1, settled) & settled.keys() == held


def test_at_most_a_hundred_are_used_whatever_their_order():
    programs = [distinct(n) for n in range(130)]
    assert len(in_use(programs * 2)) == 100
    assert in_use(programs) == in_use(programs[::-1])


def test_the_interval_is_wilsons():
    assert Rate(8, 10).interval == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert Rate().value is None
