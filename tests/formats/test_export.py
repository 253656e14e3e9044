import base64
import json
import pickle
import resource
import zlib

import pytest
from format_samples import ICPC, PAIRS, ROWS, codecontests, only, pairs_of, plus, read, write_files, write_rows

from hardcase.blob import Blob
from hardcase.checks.validation import validate
from hardcase.errors import InputError
from hardcase.formats.export import sinks
from hardcase.formats.export.bar import Bar
from hardcase.formats.export.exporting import export
from hardcase.formats.record import Record, Split, StoredFault, Suite
from hardcase.formats.run import RunFolder
from hardcase.formats.stored_problem import encode
from hardcase.problem import Test
from hardcase.quality.outcomes import judge_labelled


@pytest.fixture
def write(tmp_path, executor):
    def run(source, layout, name="out", bar=None, force=False):
        options = {"sources": [source], "executor": lambda: executor, "bar": bar or Bar(), "force": force}
        return export(read(source)[0], layout, tmp_path / name, **options)

    return run


@pytest.fixture
def source(tmp_path):
    return write_rows(tmp_path / "in" / "rows.jsonl", plus())


def verdicts(executor, problem):
    return [outcome.verdict for outcome in judge_labelled(executor, problem, problem.correct, problem.incorrect)]


@pytest.mark.parametrize("name", ["out", "out.parquet", "out.jsonl"])
@pytest.mark.parametrize("layout", ["codecontests-plus", "codecontests", "robusttests"])
def test_rows_are_read_back(tmp_path, source, write, layout, name):
    summary = write(source, layout, name)
    back = only(tmp_path / name)
    assert (back.id, back.site, pairs_of(back)) == ("7_A", "Codeforces", PAIRS)
    if layout == "codecontests-plus":
        assert back == only(source) and not summary.notes
    else:
        assert "cannot hold the checker" in next(iter(summary.notes))


@pytest.mark.parametrize("layout", ["codecontests-plus", "icpc"])
def test_a_built_in_comparison_comes_back_as_itself(tmp_path, write, layout):
    source = write_rows(tmp_path / "rows.jsonl", codecontests(description="Any absolute error up to 1e-3 is fine."))
    write(source, layout)
    assert only(tmp_path / "out").checker == only(source).checker


@pytest.mark.parametrize("kind", ["testlib", "open-r1", "icpc"])
def test_a_package_gives_the_same_verdicts(tmp_path, executor, write, kind):
    rows = write_rows(tmp_path / "rows.jsonl", plus("../7 A"))
    source = write_files(tmp_path / "sum", ICPC) if kind == "icpc" else rows
    if kind == "open-r1":
        problem = only(rows, tests=write_rows(tmp_path / "r1.jsonl", ROWS["open-r1"] | {"id": "../7 A"}))
        export([problem], "icpc", tmp_path / "out", sources=[], executor=lambda: executor, bar=Bar(), force=False)
    else:
        problem = only(source)
        write(source, "icpc")
    back = only(tmp_path / "out")
    assert (back.id, back.statement, back.limits, pairs_of(back)) == (
        problem.id,
        problem.statement,
        problem.limits,
        PAIRS,
    )
    assert verdicts(executor, back) == verdicts(executor, problem) == ["AC", "WA"]
    assert [each.valid for each in validate(executor, back.validators, [Blob("1 1\n"), Blob("1 10\n")])] == [
        True,
        False,
    ]
    assert [each.commands for each in back.generators] == [each.commands for each in problem.generators]


def test_datasets_loads_the_shards_and_the_cards_steps_decode_them(tmp_path, write, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(sinks, "GROUP_ROWS", 2)
    monkeypatch.setattr(sinks, "SHARD_BYTES", 1)
    source = write_rows(tmp_path / "rows.jsonl", *(plus(key, true_positive_rate=0.5) for key in "abc"))
    loaded = {}
    for layout in ("codecontests-plus", "codecontests", "robusttests", "verl", "trl"):
        write(source, layout, layout)
        assert (tmp_path / layout / "data" / "train-00001-of-00002.parquet").exists()
        *_, loaded[layout] = datasets.load_dataset(str(tmp_path / layout), split="train", cache_dir=tmp_path / "cache")
    assert list(loaded["robusttests"]) == ["source", "id", "testcase"]
    inputs = loaded["robusttests"]["testcase"]["inputs"]
    assert [pickle.loads(zlib.decompress(base64.b64decode(each))) for each in inputs] == ["1 2\n", "5 -7\n"]
    assert (loaded["verl"]["data_source"], loaded["verl"]["reward_model"]["ground_truth"]) == ("hardcase", "c")
    assert loaded["trl"] == {"prompt": loaded["verl"]["prompt"], "problem": "c"}
    assert "1 2" in str(loaded["verl"]) and "5 -7" not in str(loaded["verl"])
    card = (tmp_path / "robusttests" / "README.md").read_text()
    assert "| 3 | 6 |" in card and "0.500" in card and "ByteDance" in card


def test_the_verified_subset_and_what_is_left_out(tmp_path, write):
    five = {"correct_submissions": plus()["correct_submissions"] * 5}
    rows = [
        plus("good", true_positive_rate=0.9, **five),
        plus("weak", true_positive_rate=0.8, **five),
        plus("few", true_positive_rate=1),
        plus("unrated"),
        plus("talk", description="This is an interactive problem."),
        plus("bare", description="", test_cases=None),
    ]
    summary = write(write_rows(tmp_path / "rows.jsonl", *rows), "codecontests-plus", bar=Bar(tpr=0.9))
    assert only(tmp_path / "out").id == "good"
    assert list(summary.left_out.values()) == [["weak"], ["few"], ["unrated"], ["talk"], ["bare"]]


def test_nothing_is_replaced_without_force_and_never_the_source(tmp_path, source, write):
    write(source, "trl")
    with pytest.raises(InputError, match="--force"):
        write(source, "robusttests")
    write(source, "robusttests", force=True)
    assert only(tmp_path / "out").tests
    with pytest.raises(InputError, match="holds the source"):
        write(source, "trl", "in", force=True)
    with pytest.raises(InputError, match="needs a RUN"):
        write(source, "new-tests", force=True)
    assert only(tmp_path / "out").tests and sorted(path.name for path in tmp_path.iterdir()) == ["in", "out"]


@pytest.mark.parametrize("name", ["runs", "runs/first", "runs/first/problems", "in/rows.jsonl"])
def test_force_replaces_no_part_of_a_run_or_of_the_source(tmp_path, source, write, name):
    folder = RunFolder.create(tmp_path / "runs" / "first").folder("a")
    folder.path.mkdir()
    with pytest.raises(InputError, match="an export never"):
        write(source.parent, "trl", name, force=True)
    assert folder.path.is_dir() and only(source).tests


def test_new_tests_say_what_they_kill(tmp_path, source, write):
    problem = only(source)
    folder = RunFolder.create(tmp_path / "run").folder(problem.id)
    folder.path.mkdir()
    tests = (*problem.tests, Test("found", Blob("9 9\n"), Blob("18\n"), "search"))
    rows = {"survivor.py": "..x", "known.py": ".xx", "other.py": "x.."}
    faults = tuple(StoredFault(name, "labelled", "python3", folder.put(Blob()), row) for name, row in rows.items())
    suite = Suite(tuple(map(folder.put_test, tests)), problem.limits, faults=faults)
    folder.save(Record(problem.id, folder.put(encode(problem, folder.put)), Split(0, 0), status="ready", suite=suite))
    write(tmp_path / "run", "new-tests")
    assert pairs_of(only(tmp_path / "out")) == [("9 9\n", "18\n")]
    description = (tmp_path / "out" / "7_A" / "forged-001.desc").read_text()
    assert description.endswith("own tests:\n  survivor.py (labelled)\nAlso kills:\n  known.py (labelled)\n")


def test_a_bad_row_shows_in_the_exit_status(tmp_path, hardcase):
    source = write_rows(tmp_path / "rows.jsonl", plus("a", time_limit="soon"), plus("b"))
    done = hardcase("export", source, "--to", "trl", "-o", tmp_path / "out.jsonl", "--json")
    assert done.returncode == 2 and "row 1 (a): `time_limit` is 'soon'" in done.stderr
    assert json.loads(done.stdout)["problems"] == 1 == len((tmp_path / "out.jsonl").read_text().splitlines())


def test_a_full_disk_leaves_nothing(tmp_path, source, hardcase):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    done = hardcase("export", source, "--to", "codecontests-plus", "-o", tmp_path / "out", preexec_fn=small_files)
    assert done.returncode == 2 and "out was not written" in done.stderr and "Traceback" not in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in"]
