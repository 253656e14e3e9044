"""An executable gets the same results whether or not its tests run in series."""

from dataclasses import replace

import pytest

from hardcase.blob import Blob
from hardcase.judge import stdio_series
from hardcase.judge.blob_cache import BlobCache
from hardcase.judge.jobs import JudgeJob
from hardcase.judge.options import JudgeOptions
from hardcase.judge.perform import perform
from hardcase.judge.runner import Runner
from hardcase.problem import MEGABYTE, Limits, Program, Task, Test
from hardcase.sandbox.box import Box

pytestmark = pytest.mark.slow

# It prints its number, plus one for each thing that it finds of another test.
OBEDIENT = Program(
    r"""#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
int main() {
    char word[20];
    int n;
    scanf("%s %d", word, &n);
    n += !access("left", F_OK) + lseek(1, 0, SEEK_END) + lseek(2, 0, SEEK_END);
    for (int file = 3; file < 256; file++) n += fcntl(file, F_GETFD) >= 0;
    fputs(word, stderr);
    if (!strcmp(word, "status")) return 3;
    if (!strcmp(word, "abort")) abort();
    if (!strcmp(word, "file")) fopen("left", "w");
    if (!strcmp(word, "sleep")) usleep(60000);
    if (!strcmp(word, "slow")) while (clock() < CLOCKS_PER_SEC / 20) {}
    if (!strcmp(word, "endless")) for (;;) {}
    if (!strcmp(word, "long")) printf("%5000s", "");
    if (!strcmp(word, "flood")) printf("%2000000s", "");
    printf("%d\n", n + !strcmp(word, "wrong"));
}""",
    "c",
)
VERDICTS = {"plain": "AC", "wrong": "WA", "status": "RE", "abort": "RE", "endless": "TLE", "flood": "OLE"}


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    opened = Runner(tmp_path_factory.mktemp("runner"), JudgeOptions())
    yield opened
    opened.close()


@pytest.fixture
def series(monkeypatch):
    """The runs of each series. Every run counts as quick, so that the machine's load does not change them."""
    found, real = [], Box.run_series
    monkeypatch.setattr(stdio_series, "_QUICK_SECONDS", 10)
    monkeypatch.setattr(Box, "run_series", lambda *args: found.append(real(*args)) or found[-1])
    return found


def cases_of(words):
    return tuple(Test(str(n), Blob(f"{word} {n}"), Blob(f"{n}\n")) for n, word in enumerate(words))


def results(runner, tests, max_failures=None):
    job = JudgeJob(OBEDIENT, tests, Task(limits=Limits(0.2, 64 * MEGABYTE, MEGABYTE)), max_failures, keep_outputs=True)
    cut = {"OLE": {"output": None}}  # how much it holds depends on when the run was stopped
    ran = perform(job, runner, BlobCache(None)).tests
    return [replace(test, seconds=0, memory_bytes=0, **cut.get(test.verdict, {})) for test in ran]


@pytest.mark.parametrize("word", [*VERDICTS, "file", "sleep", "slow", "long"])
def test_the_results_are_the_same(runner, series, word):
    tests = cases_of(["plain"] * 10 + [word] + ["plain"] * 9)
    together = results(runner, tests)
    assert any(len(runs) > 1 for runs in series)
    assert together == [results(runner, (test,))[0] for test in tests]
    assert [test.verdict for test in together] == ["AC"] * 10 + [VERDICTS.get(word, "AC")] + ["AC"] * 9


def test_the_longest_series(runner, series):
    assert [test.verdict for test in results(runner, cases_of(["plain"] * 200))] == ["AC"] * 200
    assert max(map(len, series)) == stdio_series.MAX_SERIES


def test_an_endless_loop_after_the_first_failure_is_cut_short(runner, series):
    ran = results(runner, cases_of(["plain"] * 10 + ["wrong"] + ["endless"] * 9), max_failures=1)
    assert [test.verdict for test in ran] == ["AC"] * 10 + ["WA"]
    last = series[-1][-1][0]
    assert last.failed
    assert last.seconds < 0.2


def test_a_missing_input_after_the_first_failure_is_no_error(runner, series, tmp_path):
    missing = Test("missing", Blob.at(tmp_path / "missing", 5), Blob())
    ran = results(runner, (*cases_of(["plain"] * 10 + ["wrong"]), missing), max_failures=1)
    assert [test.verdict for test in ran] == ["AC"] * 10 + ["WA"]
