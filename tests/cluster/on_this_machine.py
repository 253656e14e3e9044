"""`--cluster local`, and clusters that are not there."""

import json
import os
import subprocess
import sys

import pytest
from processes import alive

from benchmarks.cluster.isolation import attempts_to_leave, listening_addresses
from benchmarks.cluster.lab import wait_until
from benchmarks.cluster.made_up import write_source
from benchmarks.cluster.usage import family


def test_a_local_cluster_keeps_to_this_machine_and_leaves_nothing(tmp_path):
    source = write_source(tmp_path / "source.jsonl", 2)
    command = [sys.executable, "-m", "hardcase", "audit", source, "--cluster", "local", "--jobs", "1", "--json"]
    addresses, processes = set(), set()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as audit:

        def watch():
            addresses.update(listening_addresses())
            processes.update(family(audit.pid))
            return audit.poll() is not None

        wait_until(watch)
        lines = list(map(json.loads, audit.stdout))
    assert [(line["correct"]["accepted"], line["invalid_tests"]) for line in lines] == [(2, 0)] * 2
    assert addresses == {"127.0.0.1"}
    assert attempts_to_leave() == 0
    wait_until(lambda: not alive(processes))


@pytest.mark.parametrize(
    ("address", "said"), [("127.0.0.1:6379", "no Ray head answers"), ("head", "HOST:PORT"), ("auto", "ray start")]
)
def test_a_wrong_address_is_refused(address, said, monkeypatch, tmp_path):
    from hardcase.cluster.executor import RayExecutor
    from hardcase.errors import InputError

    monkeypatch.setitem(os.environ, "RAY_TMPDIR", str(tmp_path))
    with pytest.raises(InputError, match=said):
        RayExecutor(address)
