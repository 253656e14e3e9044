import asyncio
from dataclasses import replace

import pytest

from hardcase.blob import Blob
from hardcase.judge.jobs import JudgeJob
from hardcase.problem import Limits, Program, Task, Test
from hardcase.reward import slices
from hardcase.reward.scheduler import FairScheduler

OBEDIENT = Program("word = input()\nwhile word == 'TLE': pass\nassert word != 'RE'\nprint(word)", "python3")


def task_for(verdicts, **stops):
    tests = tuple(Test(str(place), Blob(word), Blob("AC")) for place, word in enumerate(verdicts.split()))
    return JudgeJob(OBEDIENT, tests, Task(limits=Limits(seconds=0.1)), **stops)


class Counted(FairScheduler):
    def __init__(self, executor, then=lambda: None):
        super().__init__(executor)
        self.slices, self.then, self.most_at_once = [], then, 0

    async def run(self, line, task, **options):
        self.most_at_once = max(self.most_at_once, self.running + self.waiting + 1)
        result = await super().run(line, task, **options)
        self.slices.append(len(result.tests))
        self.then()
        return result


@pytest.fixture(autouse=True)
def one_test_a_slice(monkeypatch):
    monkeypatch.setattr(slices, "SLICE_SECONDS", 0.0)


@pytest.mark.parametrize(
    ("task", "verdict", "ran"),
    [
        (task_for("AC AC AC"), "AC", 3),
        (task_for("AC WA RE AC"), "WA", 2),
        (task_for("AC RE WA AC", max_failures=None), "RE", 4),
        (task_for("TLE AC WA TLE AC", max_failures=None, max_timeouts=2), "TLE", 4),
        (replace(task_for("AC AC"), program=Program("print(", "python3")), "CE", 0),
    ],
)
@pytest.mark.parametrize("workers", [1, 2])
def test_slices_add_up_to_the_whole(executor, task, verdict, ran, workers, monkeypatch):
    monkeypatch.setattr(slices, "MOST_WORKERS", workers)
    scheduler = Counted(executor)
    whole = asyncio.run(slices.judge_in_slices(scheduler, "p", task))
    assert (whole.verdict, whole.total) == (verdict, len(task.tests))
    assert workers > 1 or scheduler.slices == ([1] * ran or [0])
    assert [(test.name, test.verdict) for test in whole.tests] == [(t.name, t.input.text()) for t in task.tests[:ran]]


def test_idle_workers_share_a_slow_program(executor):
    scheduler = Counted(executor)
    whole = asyncio.run(slices.judge_in_slices(scheduler, "p", task_for("AC " * 9)))
    assert ([test.name for test in whole.tests], scheduler.most_at_once) == (list("012345678"), executor.jobs)


@pytest.mark.slow
@pytest.mark.parametrize(("shorten", "verdicts"), [(False, "AC AC TLE AC AC"), (True, "AC AC TLE TLE AC")])
def test_only_the_tests_after_a_time_out_get_a_shorter_limit(executor, shorten, verdicts, monkeypatch):
    monkeypatch.setattr(slices, "_SHORTEST_SECONDS", 0.0)
    busy = Program("import time\nend = float(input())\nwhile time.process_time() < end: pass\nprint('AC')", "python3")
    job = replace(task_for("0 0.15 9 0.15 0", max_failures=None), program=busy, task=Task(limits=Limits(0.3)))
    whole = asyncio.run(slices.judge_in_slices(FairScheduler(executor), "p", job, shorten=shorten))
    assert [test.verdict for test in whole.tests] == verdicts.split()


def test_a_program_that_has_started_stops_when_its_asker_leaves(executor):
    scheduler = Counted(executor, then=lambda: asyncio.current_task().cancel())
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(slices.judge_in_slices(scheduler, "p", task_for("AC " * 50)))
    assert (scheduler.slices, scheduler.waiting) == ([1], 0)
