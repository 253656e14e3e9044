import pytest
from largest_problem import PITFALLS, TOOLED

from hardcase.blob import Blob
from hardcase.faults.pitfalls import PitfallScript

pytestmark = pytest.mark.slow

ASCENDING, DESCENDING = Blob("2\n1 2\n"), Blob("2\n2 1\n")


def kills(executor, wrong):
    return PitfallScript(f"{PITFALLS}\n{wrong}").kills(executor, [ASCENDING, DESCENDING])


def test_a_wrong_solution_fails_where_it_differs_or_crashes(executor):
    wrong = "WRONG += [lambda text: ' 2 \\n', lambda text: str(2 // (int(text[2]) - 1))]"
    assert kills(executor, wrong) == {ASCENDING: {2}, DESCENDING: {0}}


@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "while True:\n        try: [0 for _ in range(10**9)]\n        except Exception: pass",
        "return sum(range(10**15))",
        "return [0] * 10**9",
        "return 3 ** 10**12",
        "return endless(text)",
    ],
)
def test_an_endless_solution_fails_nothing_and_stops_no_other(executor, body):
    wrong = f"def endless(text):\n    {body}\nWRONG.insert(0, endless)"
    assert kills(executor, wrong) == {ASCENDING: set(), DESCENDING: {1}}


def test_what_a_script_prints_is_ignored(executor):
    assert kills(executor, "print('[0, 1]')") == {ASCENDING: set(), DESCENDING: {0}}


def test_only_valid_inputs_are_drawn_and_the_seed_decides_which(executor):
    script = PitfallScript(PITFALLS + "CASES |= {'too large': '1\\n5000\\n', 'crashes': lambda: 1 / 0}")
    first, again, other = (script.draw(executor, TOOLED, seed).valid for seed in "aab")
    assert {candidate.detail for candidate in first} == {"a pair"}
    assert first == again != other


@pytest.mark.parametrize("draw", ["random.Random().randint(1, 999)", "random.seed() and random.randint(1, 999)"])
def test_a_script_cannot_seed_itself_from_the_system(executor, draw):
    script = PitfallScript(PITFALLS + f"CASES = {{'one': lambda: '1\\n%d\\n' % ({draw})}}")
    assert script.draw(executor, TOOLED, "a").valid == script.draw(executor, TOOLED, "a").valid != []


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("def solve(", "SyntaxError"),
        ("CASES = {}", "does not define solve or WRONG"),
        (PITFALLS + "CASES = {'too large': '1\\n5000\\n'}", "violates the range"),
        (PITFALLS + "CASES = {'no text': '\\ud800'}", "gives no input"),
    ],
)
def test_a_script_with_no_valid_input_gets_a_complaint(executor, source, complaint):
    drawn = PitfallScript(source).draw(executor, TOOLED, "0")
    assert not drawn.valid
    assert complaint in drawn.complaint
