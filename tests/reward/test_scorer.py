import asyncio
import json
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

import pytest
from reward.kit import ENDLESS, HIDDEN, READ, RIGHT, SAMPLE_ONLY, SMALL_ONLY, WRONG, fenced

from hardcase.blob import Blob
from hardcase.errors import InputError, JudgeError, ToolchainError
from hardcase.judge.jobs import JudgeJob
from hardcase.problem import CustomChecker, Limits, Problem, Program, Test
from hardcase.readers.container import UnknownProblem
from hardcase.readers.snapshot import Snapshot
from hardcase.readers.user_faults import UserFaults
from hardcase.reward.failure_monitor import MANY_FAILURES
from hardcase.reward.options import RewardOptions
from hardcase.reward.scheduler import FairScheduler
from hardcase.reward.scorer import Scorer, gather_or_cancel
from hardcase.reward.shapes import binary, dense, fraction, shape_named
from hardcase.reward.suites import Suites

pytestmark = pytest.mark.slow


def case(a, b, origin="stored"):
    return Test(f"{a}+{b}", Blob(f"{a} {b}\n"), Blob(f"{a + b}\n"), origin)


def checked_by(code):
    return replace(SUM, checker=CustomChecker(Program(code, "python3"), "icpc"))


SUM = Problem("sum", "", (case(1, 2, "sample"), *(case(*pair) for pair in HIDDEN)))
QUICK = replace(SUM, limits=Limits(seconds=0.1))
# It reports a failure of its own on an output that is not a number.
BRITTLE = checked_by("import sys\ngot = input()\nsys.exit(42 if got.isdigit() else 3)")
BROKEN = checked_by("raise SystemExit(9)")


class One:
    def __init__(self, problem):
        self.problem, self.reads = problem, 0

    def get(self, id):
        if id.startswith("no"):
            raise UnknownProblem(f"no problem {id}")
        self.reads += 1
        return self.problem

    def snapshot(self, id):
        return Snapshot()


class Watched:
    """The real executor, but for the tasks that `fail` gives an error for."""

    def __init__(self, executor, fail=lambda task: None):
        self.executor, self.jobs, self.fail, self.tasks = executor, executor.jobs, fail, []

    def submit(self, task):
        self.tasks.append(task)
        if not (error := self.fail(task)):
            return self.executor.submit(task)
        future = Future()
        future.set_exception(error)
        return future


def scores(executor, problem, completions, **options):
    scorer = Scorer(Suites([One(problem)]), FairScheduler(executor), RewardOptions(**options))
    return asyncio.run(gather_or_cancel(scorer.score("sum", completion) for completion in completions))


@pytest.mark.parametrize(
    ("shape", "rewards"),
    [
        (dense, [1.1, 0.06, -0.1, -0.1, -0.1, -0.1, -0.1]),
        (binary, [1, 0, 0, 0, 0, 0, 0]),
        (fraction, [1, 0.6, 0, 0, 0, 0, 0]),
        (lambda passed, total: passed - total, [0, -2, -5, -5, -5, -5, -5]),
    ],
)
def test_shapes(executor, shape, rewards):
    completions = [RIGHT, SMALL_ONLY, SAMPLE_ONLY, WRONG, "No code.", fenced("print("), fenced("fn main() {}", "rust")]
    results = scores(executor, SUM, completions, shape=shape)
    assert [score.reward for score in results] == pytest.approx(rewards)
    assert [score.verdict for score in results] == ["AC", "WA", "WA", "WA", "CE", "CE", "CE"]
    assert not any(score.error for score in results)


def test_shapes_by_name():
    assert shape_named("hardcase.reward.shapes:fraction") is shape_named("fraction")
    for name in ("sparse", "nowhere:f", "math:pi"):
        with pytest.raises(InputError, match=name):
            shape_named(name)
    with pytest.raises(InputError, match="nan"):
        scores(None, SUM, [""], shape=lambda passed, total: float("nan"))


def test_every_test_counts_but_binary_stops(executor):
    long = replace(SUM, tests=tuple(case(a, 1) for a in range(30)))
    completion = fenced(READ + "print(a + b if a != 20 else 0)")
    assert scores(executor, long, [completion])[0].reward == 0.1 * (29 / 30)
    assert scores(executor, long, [completion], shape=binary)[0].passed == 20


def test_the_sample_rule(executor):
    repeated = replace(SUM, tests=(*SUM.tests, Test("copy", Blob("1  2"), Blob("3"))))
    assert scores(executor, repeated, [SAMPLE_ONLY])[0].reward == -0.1
    assert scores(executor, SUM, [SAMPLE_ONLY], sample_rule=False, shape=fraction)[0].reward == 1 / 5
    assert scores(executor, replace(SUM, tests=SUM.samples), [SAMPLE_ONLY])[0].reward == 1.1


def test_the_time_out_rule(executor):
    late = fenced(READ + "while a != 7: pass\nprint(a + b)")  # right on the last test alone
    assert [scores(executor, QUICK, [late], max_timeouts=count)[0].passed for count in (3, 0)] == [0, 1]
    assert scores(executor, QUICK, [ENDLESS])[0].verdict == "TLE"


@pytest.mark.parametrize(("max_timeouts", "limits"), [(3, [2.0, 0.4]), (0, [2.0])])
def test_a_time_out_shortens_the_limit_unless_the_rule_is_off(executor, max_timeouts, limits):
    watched, problem = Watched(executor), replace(SUM, limits=Limits(seconds=2.0))
    stuck = fenced(READ + "while (a, b) == (1, 2): pass\nprint(a + b)")
    assert scores(watched, problem, [stuck], shape=fraction, max_timeouts=max_timeouts)[0].passed == len(HIDDEN)
    assert list(dict.fromkeys(job.task.limits.seconds for job in watched.tasks)) == limits


def test_the_same_code_is_judged_and_logged_once(executor, tmp_path):
    watched, log = Watched(executor), tmp_path / "full.jsonl"
    results = scores(watched, SUM, [RIGHT, "Other words.\n" + RIGHT, WRONG, RIGHT], log=log)
    assert [score.cached for score in results] == [False, True, False, True]
    assert len(watched.tasks) == 2
    assert json.loads(log.read_text()) == {"problem": "sum", "language": "python3", "code": READ + "print(a + b)\n"}
    scores(watched, SUM, [RIGHT, RIGHT], cache=False)
    assert len(watched.tasks) == 4


def test_the_forge_reads_the_log(executor, tmp_path):
    log = tmp_path / "full.jsonl"
    scores(executor, SUM, [WRONG, RIGHT, SMALL_ONLY], log=log)
    (program,) = UserFaults([log], ["sum"], pytest.fail).of("sum")
    assert (program.source, program.language) == (READ + "print(a + b)\n", "python3")


def test_a_full_disk_under_the_log_costs_no_reward(executor, caplog):
    assert scores(executor, SUM, [RIGHT], log=Path("/dev/full"))[0].reward == 1.1
    assert "not logged in /dev/full" in caplog.text


def test_one_asker_leaving_does_not_stop_another(executor):
    async def main():
        scorer = Scorer(Suites([One(SUM)]), FairScheduler(executor), RewardOptions())
        await scorer.suites.get("sum")
        leaves, stays = (asyncio.create_task(scorer.score("sum", RIGHT)) for _ in range(2))
        await asyncio.sleep(0)
        leaves.cancel()
        return await stays, await scorer.score("sum", RIGHT)

    stayed, later = asyncio.run(main())
    assert stayed.reward == 1.1
    assert later.cached


@pytest.mark.parametrize("problem", [replace(SUM, tests=()), replace(SUM, unsupported="interactive problem")])
def test_a_problem_that_cannot_be_judged_is_an_error(executor, problem):
    with pytest.raises(InputError, match="problem sum"):
        scores(executor, problem, ["No code."])


def test_suites_load_once_into_a_bounded_cache():
    async def main():
        await gather_or_cancel(suites.get("a") for _ in range(5))
        assert source.reads == 1
        for id in "bacada":
            await suites.get(id)
        with pytest.raises(UnknownProblem):
            await suites.get("nothing")

    source = One(SUM)
    suites = Suites([source], capacity_bytes=7000)  # room for two
    asyncio.run(main())
    assert source.reads == 4
    assert suites.memory_bytes <= 7000


def test_a_suite_that_was_forged_again_is_read_again(executor, tmp_path):
    async def main():
        scorer = Scorer(Suites([source]), FairScheduler(executor), RewardOptions())
        assert (await scorer.score("sum", SAMPLE_ONLY)).total == 1
        dropped.unlink()
        source.problem = SUM
        return [await scorer.score("sum", completion) for completion in (RIGHT, SAMPLE_ONLY)]

    dropped = tmp_path / "dropped.in"
    source = One(replace(SUM, tests=(Test("dropped", Blob.at(dropped, dropped.write_text("1 2\n")), Blob("3\n")),)))
    assert [(score.reward, score.total) for score in asyncio.run(main())] == [(1.1, 5), (-0.1, 5)]


@pytest.mark.parametrize("completion", [None, {"content": RIGHT}, [RIGHT]])
def test_what_is_no_completion_is_named(executor, completion):
    with pytest.raises(InputError, match="text or a list of chat messages"):
        scores(executor, SUM, [completion])


def test_failing_the_checker_pays_the_least_and_never_raises(executor):
    failing = [fenced(READ + f"print(a + b if a != 7 else 'x{n}')") for n in range(MANY_FAILURES + 1)]
    results = scores(executor, BRITTLE, failing, on_error="raise")
    assert {(score.reward, score.verdict, score.error) for score in results} == {(-0.1, "JE", False)}


def test_a_broken_checker_follows_on_error(executor, caplog):
    (score,) = scores(executor, BROKEN, [RIGHT])
    assert (score.reward, score.verdict, score.error) == (-0.1, "JE", True)
    assert "the judge failed" in caplog.text
    with pytest.raises(JudgeError, match="problem sum"):
        scores(executor, BROKEN, [RIGHT], on_error="raise")


def test_a_passing_failure_is_tried_again(executor):
    errors = [JudgeError("a worker died")] * 2
    assert scores(Watched(executor, lambda task: errors and errors.pop()), SUM, [RIGHT])[0].reward == 1.1


def test_many_failures_in_a_row_raise(executor):
    dead = Watched(executor, lambda task: JudgeError("no sandbox"))
    assert all(score.error for score in scores(dead, SUM, [RIGHT] * (MANY_FAILURES - 1), cache=False))
    with pytest.raises(JudgeError, match="in a row"):
        scores(dead, SUM, [RIGHT] * MANY_FAILURES, cache=False)


def failing_java(executor, error):
    return Watched(executor, lambda task: isinstance(task, JudgeJob) and task.program.language == "java" and error)


JAVA = fenced("class A {}", "java")


def test_a_completion_that_kills_workers_cannot_end_the_training(executor):
    picky = failing_java(executor, JudgeError("it kills workers"))
    results = scores(picky, SUM, [JAVA] * (MANY_FAILURES + 1), cache=False)
    assert {(s.reward, s.verdict, s.error, s.reason) for s in results} == {(-0.1, "JE", False, "program_broke_judge")}


def test_a_rare_language_without_a_toolchain_neither_gains_nor_ends_the_training(executor, caplog):
    picky = failing_java(executor, ToolchainError("install a JDK"))
    results = scores(picky, SUM, [JAVA] * 40 + [RIGHT] * 200)[:40]
    assert {(s.reward, s.verdict, s.error, s.reason) for s in results} == {(-0.1, "JE", True, "missing_toolchain")}
    assert any(record.levelname == "ERROR" and "install a JDK" in record.message for record in caplog.records)


def test_a_common_language_without_a_toolchain_raises(executor):
    with pytest.raises(JudgeError, match="install a JDK"):
        scores(failing_java(executor, ToolchainError("install a JDK")), SUM, [JAVA, RIGHT] * MANY_FAILURES)


# The best answer is the greatest, and this checker reports a failure when an output is above the stored one.
MAXIMISING = checked_by(
    "import sys\ngot, best = int(input()), int(open(sys.argv[2]).read())\n"
    "sys.exit(3 if got > best else 42 if got == best else 43)"
)


def test_an_output_that_beats_the_answer_is_the_judges_failure(executor, caplog):
    async def main():
        scorer = Scorer(Suites([One(MAXIMISING)]), FairScheduler(executor), RewardOptions())
        return [await scorer.score("sum", completion) for completion in (better, better, worse)]

    better, worse = (fenced(READ + f"print(a + b {sign} (a == 7))") for sign in "+-")
    first, again, wrong = asyncio.run(main())
    assert (first.verdict, first.error, first.reason, again.cached) == ("JE", True, "answer_beaten", False)
    assert first.reward == wrong.reward == pytest.approx(0.08)
    assert "test 7+100" in caplog.text
    with pytest.raises(JudgeError, match="stored answer"):
        scores(executor, MAXIMISING, [better], on_error="raise")


def test_beating_the_answer_cannot_end_the_training(executor):
    single = replace(MAXIMISING, tests=SUM.tests[:1])
    assert all(score.error for score in scores(executor, single, [fenced("print(9)")] * 40, cache=False))


@pytest.mark.parametrize(
    ("completion", "reason"),
    [
        (RIGHT, None),
        (RIGHT.removesuffix("```\n"), None),
        (WRONG, None),
        ("I do not know.", "no_code"),
        (fenced("# to do"), "no_code"),
        ("<think>" + RIGHT, "cut_off_thinking"),
        (RIGHT + "No, better:\n```python\nprint(a +", "cut_off_code"),
        ("<code>\nprint(a +", "cut_off_code"),
        ("```python\n", "cut_off_code"),
        (fenced("print(a +"), "syntax_error"),
        (fenced("int main() {", "c"), "compile_error"),
        (fenced("fn main() {}", "rust") + fenced("3", ""), "unknown_language"),
        pytest.param(fenced("x = 1\n" * 200_000), "too_long", id="long"),
    ],
)
def test_a_result_says_why_no_program_ran(executor, completion, reason):
    (score,) = scores(executor, SUM, [completion])
    assert (score.reason, score.verdict == "CE") == (reason, reason is not None)


@pytest.mark.parametrize(
    "changed",
    [replace(SUM, tests=(*SUM.tests[:-1], replace(SUM.tests[-1], answer=Blob("108\n")))), checked_by("exit(43)")],
)
def test_a_score_is_not_reused_after_an_answer_or_the_checker_changes(executor, changed):
    async def main():
        scorer = Scorer(Suites([source]), FairScheduler(executor), RewardOptions())
        before = await scorer.score("sum", RIGHT)
        scorer.suites.forget(await scorer.suites.get("sum"))
        source.problem = changed
        return before, await scorer.score("sum", RIGHT)

    source = One(SUM)
    before, after = asyncio.run(main())
    assert (before.verdict, after.verdict, after.cached) == ("AC", "WA", False)
    assert before.suite_version != after.suite_version
