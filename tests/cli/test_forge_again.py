"""`forge` on a RUN that exists: its options are remembered and its damage is repaired."""

import json

import pytest
from largest_problem import BARE, TOOLED, write_folder
from scripted_server import Response, ScriptedServer

from hardcase.store.folders import RunFolder

pytestmark = pytest.mark.slow

OPTIONS = ("--scale", 2, "--effort", 0, "--harden", "search", "--max-tests", 80, "--no-calibrate", "--seed", 5)
OPTIONS += ("--problem-tokens", 9000, "--time-multiplier", "python3=2", "--holdout", 0.5)
SETTINGS = {"scale": 2, "effort": 0, "harden": "search", "max_tests": 80, "calibrate": False, "seed": 5}
SETTINGS |= {"problem_tokens": 9000, "multiplier.python3": 2.0, "model": False}


@pytest.fixture
def forge(hardcase_here, tmp_path):
    """Forges three problems that have no tools, so that each gets a record at once."""
    for name in "abc":
        write_folder(tmp_path / "source" / name)

    def run(*options):
        hardcase_here("forge", tmp_path / "source", "-o", tmp_path / "run", "--jobs", 1, *options)
        return {record.problem: record for record in (f.load() for f in RunFolder(tmp_path / "run").folders())}

    return run


@pytest.mark.parametrize("marker", [None, '{"format": 1}'], ids=["stored", "from the records"])
def test_options_hold_for_stored_problems_and_for_new_ones(forge, tmp_path, marker):
    assert len(forge("--sample", 1, *OPTIONS)) == 1
    if marker:
        (tmp_path / "run" / "hardcase-run.json").write_text(marker)
    assert [(record.settings, record.split.holdout) for record in forge().values()] == [(SETTINGS, 0.5)] * 3


def test_an_option_for_one_problem_stays_with_it(forge):
    forge("--max-tests", 80)
    forge("--max-tests", 7, "--problem", "b")
    assert [record.settings["max_tests"] for record in forge().values()] == [80, 7, 80]


def test_an_option_of_a_stopped_forge_reaches_the_problems_that_it_had_not(forge, tmp_path):
    for number in range(9):
        write_folder(tmp_path / "source" / f"more-{number}")
    forge()
    with ScriptedServer(lambda _: Response(401, {})) as server:
        stopped = forge("--max-tests", 80, "--model", "m", "--base-url", server.url, "--concurrency", 1)
    assert {record.settings["max_tests"] for record in stopped.values()} == {60, 80}
    assert {record.settings["max_tests"] for record in forge().values()} == {80}


def test_the_budget_and_a_models_fields_are_remembered(forge, tmp_path):
    def requests(*options):
        forge("--batch", tmp_path / "batch", *options)
        return [json.loads(line)["body"] for line in (tmp_path / "batch" / "requests.jsonl").read_text().splitlines()]

    first = requests("--model", "m", "--run-tokens", 6000, "--temperature", 0.2)
    assert [body.get("temperature") for body in requests("--model", "m")] == [0.2] * len(first) == [0.2]
    assert [body.get("temperature") for body in requests("--model", "other")] == [None]


def test_a_field_that_the_server_refuses_is_not_remembered(forge, tmp_path):
    with ScriptedServer(lambda _: Response(400, {"error": {"message": "Unsupported parameter"}})) as server:
        forge("--model", "m", "--base-url", server.url, "--temperature", 0.2)
    forge("--model", "m", "--batch", tmp_path / "batch")
    assert '"temperature"' not in (tmp_path / "batch" / "requests.jsonl").read_text()


def test_the_second_source_is_remembered(forge, tmp_path):
    write_folder(tmp_path / "tools" / "a", TOOLED)
    first = forge("--tests", tmp_path / "tools", "--effort", 0)
    assert first["a"].status == "ready"
    assert forge() == first


def test_damage_is_named_and_a_run_repairs_itself_where_it_can(hardcase_here, tmp_path):
    source, run = write_folder(tmp_path / BARE.id, TOOLED), tmp_path / "run"
    hardcase_here("forge", source, "-o", run, "--effort", 0)
    folder = RunFolder(run).folder(BARE.id)
    first = folder.load()
    lost = folder.blob(first.suite.tests[-1].input).path
    lost.unlink()
    export = "export", run, "--to", "codecontests-plus", "-o", tmp_path / "out.parquet"
    for words in (("show", run), ("show", run, BARE.id), export):
        done = hardcase_here(*words)
        assert (done.returncode, lost.name in done.stderr) == (2, True)

    folder.record_path.write_text("")
    (run / "hardcase-run.json").unlink()
    done = hardcase_here("forge", run, "-o", run)
    assert all(name in done.stderr for name in ("hardcase-run.json", "record.json", lost.name))
    assert (done.returncode, folder.load().suite.tests, lost.exists()) == (0, first.suite.tests, True)

    folder.blob(first.source).path.unlink()
    done = hardcase_here("forge", run, "-o", run, "--json")
    assert (done.returncode, done.stdout, "SOURCE" in done.stderr) == (2, "", True)
    assert json.loads(hardcase_here("forge", source, "-o", run, "--json").stdout)["status"] == "ready"
    assert hardcase_here("show", run).returncode == 0
