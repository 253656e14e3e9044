"""What needs no running Ray."""

import pickle
from dataclasses import replace

import pytest

from hardcase.blob import Blob
from hardcase.cluster.capabilities import Capabilities
from hardcase.cluster.node_queue import NodeQueue
from hardcase.cluster.nodes import NodeInfo, NodeTable
from hardcase.cluster.pending import ReturnableFuture
from hardcase.cluster.snapshot import FolderSnapshot, files_in
from hardcase.cluster.transfer import PackedSuite, ReceivedSuite, SuiteCache, suite_digest
from hardcase.errors import JudgeError
from hardcase.judge.jobs import JudgeJob
from hardcase.problem import Program, Task, Test
from hardcase.store.folders import ProblemFolder

JAVA = frozenset({"java"})


def test_the_cache_keeps_what_was_used_last_under_its_cap(monkeypatch):
    monkeypatch.setenv("HARDCASE_SUITES_MB", "1")
    cache, small, huge = SuiteCache(), PackedSuite(b"", 400_000), PackedSuite(b"", 2_000_000)
    cache["a"] = cache["b"] = small
    cache.get("a")
    cache["c"] = small
    assert set(cache) == {"a", "c"}
    cache["d"] = huge
    assert list(cache) == ["d"]


def test_a_job_gets_its_suite_back_on_the_node():
    job = JudgeJob(Program("print(2)", "python3"), (Test("a", Blob("1"), Blob("2")),), Task(), max_failures=3)
    message, withheld = ReceivedSuite(PackedSuite.of(job.tests)).complete(pickle.dumps(replace(job, tests=())))
    assert (pickle.loads(message), withheld) == (job, {})


def test_results_are_reported_together_before_the_queue_is_empty():
    queue = NodeQueue(patience=600)
    with queue.core():
        assert queue.collect().cores == 1
        queue.put(list(enumerate("abcd")))
        for _ in range(3):
            number, job = queue.take(0)
            queue.finish(number, job.upper(), 0.5)
        report = queue.collect()
    assert (report.outcomes, report.seconds, report.returned) == ({0: "A", 1: "B", 2: "C"}, 1.5, [])
    assert queue.collect().returned == [3]  # no core is left


def test_a_long_job_holds_back_no_result_and_no_other_job():
    queue = NodeQueue(patience=0.01)
    with queue.core():
        queue.collect()
        queue.put(list(enumerate(["short", "long", "short", "short"])))
        queue.finish(*queue.take(0), 0.0)
        queue.take(0)
        report = queue.collect()
        assert (report.outcomes, report.returned, queue.take(0)) == ({0: "short"}, [2, 3], None)


def test_a_job_that_is_cancelled_on_a_node_is_dropped_if_it_comes_back():
    future = ReturnableFuture()
    assert (future.start(), future.running(), future.cancel(), future.done()) == (True, True, False, False)
    future.stop()
    assert (future.start(), future.cancelled()) == (False, True)


def test_a_suite_s_digest_covers_every_field_of_a_test():
    test, other = Test("a", Blob("1"), Blob("2")), Test("b", Blob("3"), Blob("4"), "sample", "detail", ("official",))
    variants = [test, *(replace(test, **{name: value}) for name, value in vars(other).items())]
    assert len({suite_digest([variant]) for variant in variants}) == len(variants)


def test_a_lack_is_forgiven_only_when_no_node_is_better():
    table, lacking = NodeTable(), Capabilities(lacks={"java": "no javac"})
    table.update({"a": NodeInfo("one", 2), "b": NodeInfo("two", 3)})
    table.refused("a", lacking, JAVA)
    assert (table.placement(JAVA), table.placement(frozenset({"cpp"}))) == (({"a"}, 0), (set(), 0))
    table.refused("b", lacking, JAVA)
    assert table.placement(JAVA) == (set(), 1)


def test_unfit_nodes_count_no_cores_and_all_unfit_is_an_error():
    table = NodeTable()
    table.update({"a": NodeInfo("one", 2), "b": NodeInfo("two", 3)})
    table.refused("a", Capabilities("no sandbox"), JAVA)
    assert (table.cores, table.placement(JAVA)[0]) == (3, {"a"})
    table.update({"a": NodeInfo("one", 2)})
    with pytest.raises(JudgeError, match=r"one \(a\): no sandbox"):
        table.placement(JAVA)


def test_a_snapshot_carries_only_the_changes(tmp_path):
    home, away = ProblemFolder(tmp_path / "home"), ProblemFolder(tmp_path / "away")
    for folder, texts in ((home, ("kept", "dropped")), (away, ("kept", "new"))):
        folder.path.mkdir()
        folder.record_path.write_text(folder.path.name)
        for text in texts:
            folder.put(Blob(text))
    snapshot = FolderSnapshot.of(away, files_in(away), without=frozenset(files_in(home)))
    snapshot.unpack(home)
    assert list(snapshot.contents) == [f"{Blob('new').digest}.zst"]
    assert (files_in(home).keys(), home.record_path.read_text()) == (files_in(away).keys(), "away")
