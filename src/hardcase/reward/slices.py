"""Judge a slow program in slices of about a second, so that it gives up its worker between two tests.

Other problems can then run, and the remaining tests are dropped if the caller is cancelled. If workers are idle, they
take slices of the same program, since a batch of rewards is as late as its slowest one.
"""

import asyncio
from dataclasses import replace

from hardcase.judge.jobs import JudgeJob, Judgement, TestResult
from hardcase.judge.verdicts import overall_verdict
from hardcase.problem import Task, Verdict
from hardcase.reward.scheduler import FairScheduler

SLICE_SECONDS = 1.0
MOST_WORKERS = 8
_PARALLEL_SLICE_SHARE = 0.25
"""Slices that run side by side are shorter, because a new completion may find no free worker."""
_SLOW_TEST_SECONDS = 0.01
_SHORTENED_SHARE, _SHORTEST_SECONDS = 0.2, 0.25


async def judge_in_slices(scheduler: FairScheduler, problem: str, job: JudgeJob, *, shorten: bool = False) -> Judgement:
    """Return the same judgement as the executor would give for the whole job.

    With `shorten`, the tests after the first time-out get a shorter time limit.
    """
    whole = await _judge(scheduler, problem, replace(job, max_timeouts=1))
    rule = job.stop_rule.after([test.verdict for test in whole.tests])
    if not (rule and 0 < len(whole.tests) < len(job.tests)):
        return whole
    rest = replace(job.continued(job.tests[len(whole.tests) :], rule), share_process=False)
    part = await _judge(scheduler, problem, replace(rest, task=_shortened(job.task)) if shorten else rest, resumed=True)
    if not part.tests:
        return replace(part, total=whole.total)
    return _with_tests(whole, whole.tests + part.tests, whole.overhead_seconds + part.overhead_seconds)


def _shortened(task: Task) -> Task:
    seconds = task.limits.seconds
    return task.with_seconds(min(seconds, max(seconds * _SHORTENED_SHARE, _SHORTEST_SECONDS)))


def _with_tests(judgement: Judgement, tests: tuple[TestResult, ...], overhead_seconds: float) -> Judgement:
    verdict = overall_verdict(test.verdict for test in tests)
    return replace(judgement, verdict=verdict, tests=tests, overhead_seconds=overhead_seconds)


async def _judge(scheduler: FairScheduler, problem: str, job: JudgeJob, *, resumed: bool = False) -> Judgement:
    """A job that is `resumed` after a time-out stays on one worker, since more time-outs are likely."""
    whole = part = await scheduler.run(problem, replace(job, max_seconds=SLICE_SECONDS), ahead=resumed)
    results, overhead = dict(enumerate(whole.tests)), whole.overhead_seconds
    running: dict[asyncio.Task[Judgement], list[int]] = {}
    try:
        while part.tests:
            verdicts = _leading_verdicts(results)
            rule = job.stop_rule.after(verdicts)
            if rule is None or len(verdicts) == len(job.tests):
                count = job.stop_rule.tests_run(verdicts)
                return _with_tests(whole, tuple(results[index] for index in range(count)), overhead)
            if part.tests[-1].seconds > _SLOW_TEST_SECONDS:  # trying a shared process again would only waste its time
                job = replace(job, share_process=False)
            left = sorted(set(range(_end(job, results))).difference(results, *running.values()))
            # A running test cannot be called back, so of three or more workers one stays free for other completions.
            spare = scheduler.idle - (scheduler.executor.jobs > 2)
            idle = 0 if resumed else min(spare, MOST_WORKERS - len(running))
            count = min(max(idle, not running), len(left))
            seconds = SLICE_SECONDS * (_PARALLEL_SLICE_SHARE if count + len(running) > 1 else 1)
            for indexes in (left[start::count] for start in range(count)):
                piece = replace(job.continued((job.tests[index] for index in indexes), rule), max_seconds=seconds)
                running[asyncio.create_task(scheduler.run(problem, piece, ahead=True))] = indexes
            done = (await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED))[0].pop()
            part = done.result()
            results.update(zip(running.pop(done), part.tests, strict=False))
            overhead += part.overhead_seconds
    finally:
        for task in running:
            task.cancel()
    return replace(part, total=whole.total)  # it does not compile, perhaps only on another machine


def _end(job: JudgeJob, results: dict[int, TestResult]) -> int:
    """Return how many tests can be needed at most, whatever the missing results are."""
    verdicts = [results[index].verdict if index in results else Verdict.AC for index in range(len(job.tests))]
    return job.stop_rule.tests_run(verdicts)


def _leading_verdicts(results: dict[int, TestResult]) -> list[Verdict]:
    """Return the verdicts up to the first test that has no result yet."""
    verdicts: list[Verdict] = []
    while len(verdicts) in results:
        verdicts.append(results[len(verdicts)].verdict)
    return verdicts
