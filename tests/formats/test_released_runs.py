"""Each archive is a RUN as the release of its format wrote it. Add one for a new format, and never change one."""

import json
import shutil
from pathlib import Path

import pytest
from forging import BARE, RARE

from hardcase.formats.run import RunFolder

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
    assert within(stored, json.loads(folder.record_path.read_text()))
    problem = folder.forged(record)
    assert {program.source for program in problem.correct} == {program.source for program in BARE.correct}
    assert [program.source for program in folder.user_faults(record)] == [RARE.source]
    assert len(problem.tests) == 6
    for test in problem.tests:
        assert int(test.answer.text()) == max(map(int, test.input.text().split()[1:]))


def test_its_replies_are_not_asked_for_again(run, hardcase, tmp_path):
    done = hardcase("forge", run, "-o", run, "--batch", tmp_path / "batch", "--effort", 0, "--json")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (0, "ready")
