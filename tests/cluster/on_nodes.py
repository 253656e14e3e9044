"""A head and worker nodes from `ray start`, which see none of the driver's files."""

import itertools
import os
import signal
import threading
import time
from concurrent.futures import wait
from dataclasses import replace

import pytest
from largest_problem import BARE, scripted, write_folder
from scripted_server import ScriptedServer

from benchmarks.cluster.isolation import attempts_to_leave
from benchmarks.cluster.lab import ADDRESS, QUICK_TO_MISS, QUIET, Lab, wait_until
from benchmarks.cluster.made_up import write_source
from benchmarks.cluster.mishaps import LEFT, Forging, forge_through_mishaps, serve_through_a_loss, suites_in
from hardcase.blob import Blob
from hardcase.errors import InputError, JudgeError, ToolchainError
from hardcase.judge.jobs import Invocation, JudgeJob, RunJob
from hardcase.problem import Limits, Program, Task, Test, Verdict
from hardcase.trainers import Reward

os.environ.update(QUIET)  # Ray reads it on import

SUBREAPER = {
    "RAY_kill_child_processes_on_worker_exit_with_raylet_subreaper": "true",
    "RAY_process_group_cleanup_enabled": "false",  # or it overrules the subreaper
}
FEW_LANGUAGES = {f"HARDCASE_{language}": "/missing" for language in ("JAVA", "PYPY", "PYTHON2")}
SMALL_CACHE = {"HARDCASE_SUITES_MB": "1"}
ONE_TEST = (Test("one", Blob("1\n"), Blob("1\n")),)
NAP = "import time\nstart = time.time()\ntime.sleep(0.2)\nprint(start, time.time())"


def python(source):
    return Program(source, "python3")


def once(program):
    return RunJob(program, (Invocation(),), Limits(10))


def after_tiny_jobs(cluster):
    """Have the cluster measure many tiny jobs, so that it queues many on each node. Return such a job."""
    tiny = JudgeJob(Program('#include <stdio.h>\nint main() { puts("1"); }', "cpp"), ONE_TEST, Task())
    assert {future.result().verdict for future in [cluster.submit(tiny) for _ in range(500)]} == {Verdict.AC}
    return tiny


def outcome(judgement):
    return judgement.verdict, judgement.total, [(test.name, test.verdict, test.message) for test in judgement.tests]


def on_every_node(cluster, nodes, job):
    """The results of doing the job over and over, until each node has been seen at work."""
    results, idle = [], set(nodes)

    def one_round():
        futures = [cluster.submit(job) for _ in range(4)]
        while not all(future.done() for future in futures):
            idle.difference_update([node for node in idle if node.is_judging()])
            time.sleep(0.02)
        results.extend(future.result() for future in futures)
        return not idle

    wait_until(one_round)
    return results


@pytest.fixture(scope="module")
def lab():
    with Lab(**QUICK_TO_MISS, **SUBREAPER) as lab:
        yield lab
    assert attempts_to_leave() == 0


@pytest.fixture(scope="module")
def two_nodes(lab):
    """Gives the two that are alive, and replaces the second when a test has killed it. That one has no C."""
    nodes = [lab.add(**FEW_LANGUAGES, **SUBREAPER, **SMALL_CACHE), None]

    def both():
        if not (nodes[1] and nodes[1].alive):
            nodes[1] = lab.add(**FEW_LANGUAGES, **SUBREAPER, **SMALL_CACHE, HARDCASE_C="/missing")
        return list(nodes)

    return both


@pytest.fixture(scope="class")
def nodes(two_nodes):
    import ray

    nodes = two_nodes()
    with ray.init(ADDRESS, log_to_driver=False):
        yield nodes


@pytest.fixture
def batches(monkeypatch):
    """The node and the number of jobs for each call that carried any."""
    from hardcase.cluster.link import NodeLink

    sent, call = [], NodeLink.call

    def counted(link):
        if link._batch:
            sent.append((link.node, len(link._batch)))
        return call(link)

    monkeypatch.setattr(NodeLink, "call", counted)
    return sent


@pytest.fixture(scope="class")
def cluster(nodes):
    from hardcase.cluster.executor import RayExecutor

    with RayExecutor("auto", 2) as cluster:
        yield cluster


class TestInsideATrainer:
    """The process has joined Ray for itself."""

    def test_verdicts_are_those_of_the_local_pool(self, cluster, executor, lab):
        path = lab.folder / "long.in"
        path.write_text("7 " * 100_000)
        tests = (*ONE_TEST, Test("long", Blob.at(path, 200_000), Blob("7\n")))
        sources = {
            "print(input().split()[0])": Verdict.AC,
            "print(1)": Verdict.WA,
            "raise SystemExit(3)": Verdict.RE,  # Ray's subreaper would make that 0
            "import os\nos.abort()": Verdict.RE,
            "while True: pass": Verdict.TLE,
            "print(": Verdict.CE,
        }
        jobs = [
            JudgeJob(python(source), suite, Task(limits=Limits(0.3)))
            for suite in (tests, ONE_TEST)
            for source in sources
        ]
        there, here = ([f.result() for f in list(map(side.submit, jobs))] for side in (cluster, executor))
        assert [judgement.verdict for judgement in there[: len(sources)]] == list(sources.values())
        assert list(map(outcome, there)) == list(map(outcome, here))

    def test_programs_at_once_have_a_core_each(self, cluster, nodes):
        job = once(python(f"import os\nprint(*os.sched_getaffinity(0))\n{NAP}"))
        runs = [runs.runs[0].stdout.text().split() for runs in on_every_node(cluster, nodes, job)]
        for (core, _, end), (other, start, _) in itertools.pairwise(sorted(runs)):
            assert core != other or float(end) <= float(start)

    def test_a_program_is_compiled_on_one_node_only(self, cluster, nodes):
        source = f"#include <unistd.h>\nint main() {{ usleep(200000); }} // {os.urandom(8).hex()}"
        job = once(Program(source, "cpp"))
        assert cluster.submit(job).result().overhead_seconds > 0
        assert {runs.overhead_seconds for runs in on_every_node(cluster, nodes, job)} == {0}
        old = replace(job, program=replace(job.program, old_dialect=True))  # the same digest, but another build
        assert cluster.submit(old).result().overhead_seconds > 0
        assert {runs.overhead_seconds for runs in on_every_node(cluster, nodes, old)} == {0}

    def test_a_large_suite_goes_back_to_the_node_that_has_it(self, cluster, batches):
        a, b = (JudgeJob(python(NAP), (Test("long", Blob(x * 50_000), Blob()),), Task(limits=Limits(10))) for x in "ab")

        def nodes_of(*jobs):
            batches.clear()
            for future in list(map(cluster.submit, jobs)):
                future.result()
            return {node for node, _ in batches}

        def apart_and_back():
            """A job goes elsewhere while its node has no CPU reserved, so this can need a few tries."""
            return len(nodes_of(a, b)) == 2 and nodes_of(a) != nodes_of(b) == nodes_of(b) != nodes_of(a)

        assert any(apart_and_back() for _ in range(10))

    def test_a_suite_that_a_node_has_dropped_is_sent_again(self, cluster):
        suites = [(Test("long", Blob(f"{n} " * 300_000), Blob(str(n))),) for n in range(3)]
        for tests in suites * 2:
            job = JudgeJob(python("print(input()[0])"), tests, Task())
            assert {future.result().verdict for future in [cluster.submit(job) for _ in range(2)]} == {Verdict.AC}

    def test_tiny_jobs_share_calls_and_do_not_wait_behind_a_long_one(self, cluster, nodes, batches):
        on_every_node(cluster, nodes, once(python(NAP)))
        tiny, long = after_tiny_jobs(cluster), once(python("import time\ntime.sleep(3)"))
        assert max(count for _, count in batches) > 2
        futures = [cluster.submit(job) for job in (*[tiny] * 20, long, *[tiny] * 80)]
        slow = futures.pop(20)
        assert {future.result().verdict for future in futures} == {Verdict.AC}
        assert slow.running()
        assert slow.result().runs[0].verdict is Verdict.AC

    def test_cancelled_jobs_do_not_run_even_if_a_node_had_queued_them(self, cluster):
        after_tiny_jobs(cluster)
        futures = [cluster.submit(once(python("import time\ntime.sleep(0.5)"))) for _ in range(40)]
        wait_until(lambda: futures[0].running() or futures[0].done())
        for future in futures:
            future.cancel()
        wait(futures)
        assert 1 <= sum(not future.cancelled() for future in futures) < 10

    def test_others_get_cpus_during_a_backlog_and_all_of_them_after_it(self, cluster, monkeypatch):
        import ray

        wait_until(lambda: ray.available_resources().get("CPU") == 2)
        monkeypatch.setattr("hardcase.cluster.executor._RESERVED_SECONDS", 0.3)
        futures = [cluster.submit(once(python(NAP))) for _ in range(500)]
        futures[1].result()
        assert ray.get(ray.remote(num_cpus=1)(lambda: 7).remote()) == 7
        assert all(future.cancel() for future in futures[-100:])
        for future in futures:
            future.cancel()
        wait(futures)
        wait_until(lambda: ray.available_resources().get("CPU") == 2)

    def test_a_language_goes_to_the_node_that_has_it(self, cluster):
        job = once(Program("#include <unistd.h>\nint main() { usleep(200000); }", "c"))
        assert {f.result().runs[0].verdict for f in [cluster.submit(job) for _ in range(6)]} == {Verdict.AC}
        with pytest.raises(ToolchainError, match="HARDCASE_JAVA"):
            cluster.submit(once(Program("class Main {}", "java"))).result()

    def test_a_killed_actor_or_program_costs_no_verdict(self, cluster, nodes):
        job = JudgeJob(python("import time\ntime.sleep(0.5)\nprint(1)"), ONE_TEST, Task(limits=Limits(10)))
        futures = [cluster.submit(job) for _ in range(6)]
        wait_until(lambda: futures[1].running() or futures[1].done())
        for pid in nodes[0].pids("ray::ExecutionActor"):
            os.kill(pid, signal.SIGKILL)
        assert {future.result().verdict for future in futures} == {Verdict.AC}

    def test_a_node_that_joins_without_a_sandbox_gets_no_work(self, cluster, lab, caplog):
        unfit = lab.add(HARDCASE_CACHE="/dev/null/cache")

        def refused():
            futures = [cluster.submit(once(python(NAP))) for _ in range(8)]
            assert {future.result().runs[0].verdict for future in futures} == {Verdict.AC}
            return "gets no work" in caplog.text

        wait_until(refused)
        unfit.kill()
        assert "HARDCASE_CACHE" in caplog.text

    def test_a_reward_takes_only_the_cores_that_it_is_granted(self, cluster, nodes, lab):
        import ray

        wait_until(lambda: not cluster._reservations)
        source = write_source(lab.folder / "rewarded.jsonl", 1)
        completion = "```python\nimport time\ntime.sleep(0.4)\nprint(2 * int(input()))\n```"
        with Reward(source, cluster="auto") as reward, pytest.raises(InputError, match="jobs"):
            reward.score("twice-0", completion)
        with Reward(source, cluster="auto", jobs=1, cache=False) as reward:
            futures, most = [reward.submit("twice-0", completion) for _ in range(4)], 0
            while not all(future.done() for future in futures):
                most = max(most, sum(len(node.pids("ray::judging")) for node in nodes))
                time.sleep(0.02)
        assert ({future.result().verdict for future in futures}, most) == ({Verdict.AC}, 1)
        assert ray.is_initialized()

    def test_closing_ends_what_waits_and_what_runs(self, cluster, nodes):
        futures = [cluster.submit(once(python("import time\ntime.sleep(9)"))) for _ in range(8)]
        wait_until(futures[0].running)
        cluster.close()
        assert futures[-1].cancelled()
        assert isinstance(futures[0].exception(), JudgeError)
        wait_until(lambda: not any(node.pids("ray::ExecutionActor") for node in nodes))


def test_a_forge_loses_a_node_and_its_driver_and_gives_the_same_tests(lab, two_nodes):
    problems, victim = 12, two_nodes()[1]
    for number in range(problems):
        write_folder(lab.folder / "source" / f"p{number}", replace(BARE, statement=f"{BARE.statement} ({number})"))
    words = lab.folder / "source", "--effort", 0, "--model", "m", "--concurrency", 1, "--base-url"
    asking, overlaps = threading.Lock(), []

    def one_at_a_time(messages):
        """It stalls while the loss is unnoticed, or the forge could end before its driver is killed."""
        wait_until(lambda: victim.alive or LEFT in (lab.folder / "shaken.log").read_text())
        overlaps.append(asking.locked())
        with asking:
            time.sleep(0.01)
        return scripted(messages)

    with ScriptedServer(scripted) as server:
        Forging((*words, server.url, "--jobs", 1), lab.folder / "alone").wait()
    with ScriptedServer(one_at_a_time) as shared:
        moments = forge_through_mishaps((*words, shared.url), lab.folder / "shaken", victim, after=1)

    assert moments.driver_killed < problems
    alone = suites_in(lab.folder / "alone")
    assert [forged.status for forged in alone.values()] == ["ready"] * problems
    assert suites_in(lab.folder / "shaken") == alone
    assert not any(overlaps)
    assert len(shared.requests) - len(server.requests) in (0, 1)  # the one in flight when the driver was killed


def test_a_server_loses_a_node_and_every_reward_is_right(lab, two_nodes):
    load, answered = serve_through_a_loss(lab, two_nodes()[1], requests=200, clients=16)
    assert answered < len(load.latencies) == 200
    assert load.wrong == []
