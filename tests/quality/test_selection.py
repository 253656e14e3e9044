from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from hardcase.blob import Blob
from hardcase.kinds.stdio.orderings import orderings
from hardcase.problem import Test
from hardcase.quality.clusters import medoids_in_turn
from hardcase.quality.selection import SPARE_BYTES, Candidate, select
from hardcase.quality.variety import most_varied_first


def candidate(name, kills=(), size=0, answer=None, **more):
    return Candidate(Test(name, Blob(name + " " * size), Blob(answer or name)), frozenset(kills), **more)


def names(selection):
    return [test.name for test in selection.tests]


@given(st.lists(st.frozensets(st.integers(0, 15), max_size=4), min_size=1, max_size=25), st.integers(1, 12))
def test_no_kill_is_lost_and_only_the_cover_passes_the_cap(columns, cap):
    candidates = [candidate(str(place), kills, required=place == 0) for place, kills in enumerate(columns)]
    selection = select(candidates, cap)
    assert set().union(*(columns[int(name)] for name in names(selection))) == set().union(*columns)
    assert "0" in names(selection)
    assert len(set(names(selection))) == len(selection.tests) == max(selection.cover, min(cap, len(columns)))


def test_the_cover_prefers_cheap_tests():
    assert names(select([candidate("dear", [1], 10**6), candidate("cheap", [1])], 1)) == ["cheap"]


def test_bounds_come_before_variety():
    candidates = [candidate("kills", [1]), candidate("plain"), candidate("bound", bounds=frozenset({"n:max"}))]
    assert names(select(candidates, 2)) == ["kills", "bound"]


def test_every_small_command_of_the_generator_stays_in_the_suite():
    traits = [frozenset({("case", number)}) for number in range(5)]
    candidates = [candidate(f"case {number}", [1], traits=each) for number, each in enumerate(traits)]
    candidates += [candidate(f"command {number}", shape=str(number)) for number in range(3)]
    assert {"command 0", "command 1", "command 2"} < set(names(select(candidates, 4)))


def test_a_large_test_must_earn_its_size():
    candidates = [
        candidate("small", [1]),
        candidate("kills", [2], SPARE_BYTES),
        candidate("bound", size=SPARE_BYTES, bounds=frozenset({"n:max"})),
        candidate("the same bound", size=2 * SPARE_BYTES, bounds=frozenset({"n:max"}), shape="random"),
        candidate("second killer", [1], SPARE_BYTES),
    ]
    assert set(names(select(candidates, 60))) == {"small", "kills", "bound"}


def test_a_suite_has_a_large_test_even_if_the_validator_reports_no_bounds():
    sizes = {"small": 0, "large": 2 * SPARE_BYTES, "larger": 3 * SPARE_BYTES}
    assert set(names(select([candidate(name, size=size) for name, size in sizes.items()], 60))) == {"small", "large"}


def test_large_shapes_are_kept_while_there_are_bytes_to_spare():
    candidates = [candidate(str(number), size=SPARE_BYTES * 2 // 5, shape=str(number)) for number in range(4)]
    assert len(select(candidates, 60).tests) == 2


def test_variety_prefers_what_no_chosen_input_shows_and_ends_when_nothing_is_new():
    first, second, case = ("wrong solution", 1), ("wrong solution", 2), ("feature", "odd")
    candidates = [frozenset(traits) for traits in ({first}, {second}, {case}, ())]
    assert list(most_varied_first(candidates, [frozenset({first, case})])) == [1, 0]


def test_a_lone_killer_gets_a_second():
    candidates = [candidate(name, answer="7") for name in "abc"]
    candidates += [candidate("second", [1], answer="7"), candidate("the first", [1, 2], answer="7")]
    assert "second" in names(select(candidates, 3))


def test_wrong_programs_fail_early():
    candidates = [candidate("one", [1]), candidate("none"), candidate("many", [2, 3, 4])]
    assert names(select(candidates, 3)) == ["many", "one", "none"]


def test_a_constant_answer_does_not_take_over():
    candidates = [candidate(f"no{n}", answer="NO") for n in range(30)] + [candidate(f"yes-{n}") for n in range(10)]
    assert sum(name.startswith("no") for name in names(select(candidates, 12))) <= 6


def test_a_tiny_input_in_a_new_order_comes_before_one_in_a_known_order():
    chosen = [candidate(text, answer="YES", required=True) for text in ("1 2 3", "1 5 9")]
    rest = [candidate(text, answer="YES") for text in ("2 4 6", "3 1 2", "1 3 5")]
    features = orderings([each.test for each in chosen + rest])
    traits = [frozenset(("feature", each) for each in found) for found in features]
    candidates = [replace(each, traits=found) for each, found in zip(chosen + rest, traits, strict=True)]
    assert "3 1 2" in names(select(candidates, 4))


def test_each_cluster_gives_a_test_before_any_gives_a_second():
    columns = [frozenset(kills) for kills in ([1, 2, 3], [1, 2, 3], [1, 2, 3, 4], [7, 8], [7, 8], [])]
    assert medoids_in_turn(columns, 3) == [0, 3, 5, 1, 4, 2]
