from dataclasses import replace

import pytest
from largest_problem import AS_TEXT, CORRECT, SAMPLE
from supervised import python

from hardcase.blob import Blob
from hardcase.forging.caching import CachingExecutor, Meter
from hardcase.forging.journal import Journal
from hardcase.judge.jobs import CheckCase, CheckJob, Invocation, JudgeJob, RunJob
from hardcase.judge.options import JudgeOptions
from hardcase.problem import Comparison, Limits, Task, Test, Verdict

TESTS = (SAMPLE, *(Test(f"t{n}", Blob(f"2\n9 {n}\n"), Blob(f"{n}\n")) for n in (10, 95, 11, 12)))


class Counting:
    jobs = 1

    def __init__(self, executor):
        self._executor, self.tasks = executor, []

    def submit(self, task):
        self.tasks.append(task)
        return self._executor.submit(task)


@pytest.fixture
def memo(executor, tmp_path):
    return lambda: CachingExecutor(Counting(executor), Journal(tmp_path / "journal"), JudgeOptions(), Meter())


def test_recalled_judgements_are_those_of_a_real_run(executor, memo):
    remembering = memo()
    for failures in (1, None, 2, 1):
        task = JudgeJob(AS_TEXT, TESTS, Task(checker=Comparison(), limits=Limits()), max_failures=failures)
        real, recalled = executor.submit(task).result(), remembering.submit(task).result()
        assert [(t.name, t.verdict) for t in recalled.tests] == [(t.name, t.verdict) for t in real.tests]
        assert recalled.verdict is real.verdict
    assert [len(task.tests) for task in remembering.executor.tasks] == [5, 3]


def test_a_later_forge_runs_nothing_again_unless_a_page_is_damaged(memo, tmp_path):
    task = RunJob(CORRECT[0], (Invocation(stdin=SAMPLE.input),), Limits())
    for expected_runs in (1, 0, 1):
        later = memo()
        assert later.submit(task).result().runs[0].stdout.text() == "5\n"
        assert len(later.executor.tasks) == expected_runs
        later.close()
        if not expected_runs:
            for page in (tmp_path / "journal").glob("*.page"):
                page.write_bytes(page.read_bytes()[:10])


def test_a_time_out_is_not_recalled_under_a_longer_limit(memo):
    slow = python("import time\nwhile time.process_time() < 0.4: pass\nprint(5)")
    task, remembering = JudgeJob(slow, (SAMPLE,), Task(checker=Comparison(), limits=Limits(seconds=0.1))), memo()
    assert remembering.submit(task).result().verdict is Verdict.TLE
    assert remembering.submit(replace(task, task=task.task.with_seconds(5))).result().verdict is Verdict.AC
    assert remembering.submit(task).result().verdict is Verdict.TLE


def test_a_built_in_comparison_is_not_sent_the_input(memo):
    caching = memo()
    [result] = caching.submit(CheckJob(Task(), (CheckCase(SAMPLE.input, Blob("5"), SAMPLE.answer),))).result().rulings
    assert result.verdict is Verdict.AC
    assert [case.input for job in caching.executor.tasks for case in job.cases] == [Blob()]


def test_a_program_is_not_judged_again_where_its_output_was_accepted_in_a_vote(memo):
    remembering, task = memo(), Task()
    runs = remembering.submit(RunJob.of(task, AS_TEXT, [test.input for test in TESTS[:3]])).result().runs
    cases = tuple(CheckCase(test.input, run.stdout, test.answer) for test, run in zip(TESTS, runs, strict=False))
    remembering.submit(CheckJob(task, cases)).result()
    judgement = remembering.submit(JudgeJob(AS_TEXT, TESTS, task, max_failures=None)).result()
    assert [test.verdict for test in judgement.tests] == ["AC", "WA", "AC", "WA", "WA"]
    assert [test.name for test in remembering.executor.tasks[-1].tests] == ["t10", "t11", "t12"]
