import random

from hypothesis import given
from hypothesis import strategies as st
from largest_problem import TOOLED

from hardcase.kinds.stdio import multi_case as cases
from hardcase.kinds.stdio.edits import TextMutator, Vocabulary
from hardcase.kinds.stdio.shrink import shrink
from hardcase.problem import Generator, Program
from hardcase.tools.command_mutation import CommandMutator


def at_most_five_cases(texts):
    return [text for text in texts if len(text.split()) - 1 == int(text.split()[0]) <= 5]


def test_cases_are_packed_as_far_as_the_validator_allows():
    assert cases.has_cases(["2\n7\n8\n"], at_most_five_cases)
    files = cases.packed([f"1\n{n}\n" for n in range(12)], at_most_five_cases)
    assert len(files) == 4
    assert sorted(int(word) for text in files for word in text.split()[1:]) == list(range(12))


def test_shrinking_keeps_the_kill_and_the_count():
    def first_killer(texts):
        return next((text for text in texts if "-777" in text), None)

    numbers = [*range(20), -777, *range(11)]
    assert shrink(f"32\n{' '.join(map(str, numbers))}\n", first_killer, False) == "1\n-777\n"


def test_edits_reach_bounds_and_equal_neighbours():
    editor = TextMutator(random.Random(0), Vocabulary.of([(-1000, 1000)], []))
    rows = [editor.edit("3\n11 52 23\n").split()[1:] for _ in range(500)]
    assert {"-1000", "0", "1000"} <= {word for row in rows for word in row}
    assert any(len(row) == 3 and row[0] == row[1] != row[2] for row in rows)


@given(st.text("0123456789- \nab", max_size=30), st.randoms(use_true_random=True))
def test_any_text_can_be_edited_and_shrunk(text, rng):
    assert TextMutator(rng, Vocabulary.of([(1, 9)], [])).edit(text).endswith("\n")
    assert len(shrink(text, lambda texts: texts[0] if texts else None, True)) <= len(text)


def test_commands_are_varied_up_to_the_validators_bounds():
    varier = CommandMutator(random.Random(0), TOOLED.generators[0], {"n": (1, 50), "a": (-1000, 1000)})
    sizes = {int(varier.small(str(seed))[1]) for seed in range(200)}
    assert (min(sizes), max(sizes)) == (1, 50)
    assert varier.large("s")[:2] == ("-n", "50")


def test_the_most_cases_are_all_tiny():
    commands = (("-t", "1", "-n", "900"), ("-t", "50", "-n", "20", "-type", "mix"))
    mutator = CommandMutator(random.Random(0), Generator(Program("", "cpp"), commands), {"t": (1, 500), "n": (1, 900)})
    assert mutator.most_cases("seed") == ("-t", "500", "-n", "2", "-type", "mix", "seed")
