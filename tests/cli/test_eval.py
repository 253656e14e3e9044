import json
from itertools import combinations
from statistics import fmean

import pytest
from reward.kit import READ, RIGHT, SMALL_ONLY, WRONG, row, write_lines

from hardcase.problem import Verdict
from hardcase.reward.evaluation.tally import Tally, pass_at


@pytest.fixture
def files(tmp_path):
    weak = write_lines(tmp_path / "weak.jsonl", [row("a", hidden=[(2, 2)]), row("b", hidden=[(2, 2)])])
    strong = write_lines(tmp_path / "strong.jsonl", [row("a"), row("b")])
    rows = [{"problem": "a", "completion": text} for text in (RIGHT, SMALL_ONLY, WRONG, None)]
    rows.append({"problem": "b", "language": "python3", "code": READ + "print(a + b)"})
    return weak, strong, write_lines(tmp_path / "completions.jsonl", rows)


def total(done):
    return json.loads(done.stdout.splitlines()[-1])


@pytest.mark.parametrize(("k", "passed"), [(1, 2), (3, 2), (3, 0), (7, 1), (4, 5)])
def test_pass_at_k_is_the_mean_over_all_draws(k, passed):
    draws = combinations([True] * passed + [False] * (7 - passed), k)
    assert pass_at(k, 7, passed) == pytest.approx(fmean(map(any, draws)))


def test_a_failure_of_the_judge_is_in_no_rate():
    tally = Tally.of([[Verdict.AC, Verdict.JE], [Verdict.JE]], [1, 2])
    assert (tally.pass_at, tally.problems_at) == ({1: 1, 2: None}, {1: 1, 2: 0})


def test_stronger_tests_take_passes_away(hardcase, files):
    weak, strong, completions = files
    figures = total(hardcase("eval", weak, completions, "--tests", strong, "-k", 1, "-k", 2, "--json"))
    assert figures["pass_at"] == {"1": (1 / 4 + 1) / 2, "2": 1 / 2}
    assert figures["before"]["pass_at"]["1"] == (2 / 4 + 1) / 2
    assert {verdict: count for verdict, count in figures["verdicts"].items() if count} == {"AC": 2, "WA": 2, "CE": 1}
    assert "takes away 1 of 3 passes" in hardcase("eval", weak, completions, "--tests", strong).stdout


def test_it_resumes_but_never_from_another_suite(hardcase, files, tmp_path):
    weak, strong, completions = files
    kept = tmp_path / "verdicts.jsonl"
    hardcase("eval", weak, completions, "-o", kept)
    marked = kept.read_text().replace('"WA"', '"OLE"')  # shows whether a verdict was read or judged again
    kept.write_text(marked + '{"key": "cut sho')
    assert total(hardcase("eval", weak, completions, "-o", kept, "--json"))["verdicts"]["OLE"] == 1
    assert kept.read_text() == marked
    assert total(hardcase("eval", strong, completions, "-o", kept, "--json"))["verdicts"]["OLE"] == 0


def test_bad_lines_are_named_and_the_rest_is_judged(hardcase, files):
    weak, _, completions = files
    lines = completions.read_text() + '\n{"problem": "a"}\n[\n{"problem": "c", "completion": ""}\n'
    completions.write_text("\ufeff" + lines.replace("\n", "\r\n"))
    done = hardcase("eval", weak, completions, "--json")
    assert (done.returncode, total(done)["completions"]) == (2, 5)
    assert all(f"line {number}" in done.stderr for number in (7, 8, 9))


def test_a_file_that_eval_did_not_write_is_left_alone(hardcase, files):
    weak, _, completions = files
    before = completions.read_text()
    done = hardcase("eval", weak, completions, "-o", completions)
    assert (done.returncode, completions.read_text()) == (2, before)
    assert "choose another -o" in done.stderr
