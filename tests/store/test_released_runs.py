"""Each archive is a RUN as the release of its format wrote it. Add one for a new format, and never change one."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from largest_problem import BARE, RARE, REPLIES
from scripted_server import completion

from hardcase.problem import SETTER_POLICY, Policy
from hardcase.store.damage import recovered
from hardcase.store.folders import RunFolder
from hardcase.store.record import FORMAT
from hardcase.store.stored_problem import encode

ARCHIVES = [Path(__file__).with_name("run-format-1.zip")]


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.stem)
def run(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path / "run")
    return tmp_path / "run"


def within(old, new):
    if isinstance(old, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


def test_it_opens_whole(run):
    folder = RunFolder(run).folder("largest")
    stored, record = json.loads(folder.record_path.read_text()), folder.load()
    folder.save(record)
    assert within(stored | {"format": FORMAT}, json.loads(folder.record_path.read_text()))
    problem = folder.forged(record)
    assert {program.source for program in problem.correct} == {program.source for program in BARE.correct}
    assert [program.source for program in folder.user_faults(record)] == [RARE.source]
    assert len(problem.tests) == 6
    for test in problem.tests:
        assert int(test.answer.text()) == max(map(int, test.input.text().split()[1:]))


@pytest.mark.slow
def test_its_replies_are_not_asked_for_again(run, hardcase, tmp_path):
    done = hardcase("forge", run, "-o", run, "--batch", tmp_path / "batch", "--effort", 0, "--json")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (0, "ready")


def test_it_opens_without_a_write(run, hardcase):
    before = {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}
    for path in (run, *run.rglob("*")):
        path.chmod(0o555)
    done = hardcase("show", run, "--json")
    assert (done.returncode, json.loads(done.stdout)["statuses"]) == (0, {"ready": 1})
    assert {path: path.read_bytes() for path in run.rglob("*") if path.is_file()} == before


@pytest.mark.slow
def test_it_is_forged_again_once_with_its_own_settings(run, hardcase, tmp_path):
    folder = RunFolder(run).folder("largest")
    old = folder.load()
    words = "forge", run, "-o", run, "--batch", tmp_path / "batch"
    if old.exchanges:  # the release had no such request
        assert hardcase(*words).returncode == 3
        request = json.loads((tmp_path / "batch" / "requests.jsonl").read_text())
        reply = {"custom_id": request["custom_id"], "response": {"body": completion(REPLIES["pitfalls"])}}
        (tmp_path / "batch" / "replies.jsonl").write_text(json.dumps(reply))
    assert hardcase(*words).returncode == 0
    new = folder.load()
    assert (new.status, new.settings, new.split) == ("ready", old.settings, old.split)
    assert tuple(exchange for exchange in new.exchanges if exchange.agent != "pitfalls") == old.exchanges
    assert sum(new.cpu_seconds.values()) > sum(old.cpu_seconds.values())
    assert json.loads((run / "hardcase-run.json").read_text())["format"] == FORMAT
    assert (hardcase(*words).returncode, folder.load()) == (0, new)


@pytest.mark.parametrize(
    ("status", "reason", "weak"),
    [("weak", "checker-lax", "checker-lax"), ("waiting", "for replies", "checker-lax"), ("ready", "", "")],
)
def test_its_weakness_moves_to_the_suite(run, status, reason, weak):
    folder = RunFolder(run).folder("largest")
    findings = [{"kind": "checker-lax", "level": "error" if weak else "note", "message": ""}]
    stored = json.loads(folder.record_path.read_text()) | {"status": status, "reason": reason, "findings": findings}
    folder.record_path.write_text(json.dumps(stored))
    assert folder.forged(replace(folder.load(), status="failed")).assessment.weak == weak


def test_its_labelled_programs_may_use_old_dialects(run):
    folder = RunFolder(run).folder("largest")
    problem = folder.original(folder.load())
    assert {program.old_dialect for program in (*problem.correct, *problem.incorrect)} == {True}


def test_a_record_that_is_cut_off_keeps_its_split_and_replies(run):
    folder = RunFolder(run).folder("largest")
    whole, text = folder.load(), folder.record_path.read_text()
    folder.record_path.write_text(text[: text.index('"cpu_seconds"')])
    record = recovered(folder)
    assert (record.source, record.split, record.exchanges) == (whole.source, whole.split, whole.exchanges)


@pytest.mark.parametrize(
    ("problem_id", "policy", "unsupported"),
    [("sum", SETTER_POLICY, ""), ("talk", SETTER_POLICY, "interactive problem"), ("row", Policy(), "")],
)
def test_every_field_of_a_stored_problem_is_read(tmp_path, problem_id, policy, unsupported):
    """This RUN holds two ICPC packages, one of them interactive, and a data set's row that states its rates."""
    shutil.unpack_archive(Path(__file__).with_name("run-format-1-package.zip"), tmp_path)
    folder = RunFolder(tmp_path).folder(problem_id)
    record = folder.load()
    stored, problem = json.loads(folder.blob(record.source).read()), folder.original(record)
    assert (problem.policy, problem.unsupported) == (policy, unsupported)
    fields = json.loads(encode(problem, None).read())
    read = fields["problem"]
    read |= read["attribution"] | read["assessment"] | {"package": policy == SETTER_POLICY, "unfit": unsupported}
    assert within(stored, fields)
