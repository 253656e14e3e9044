import subprocess
import sys

from hardcase.judge.cores import cpu_quotas


def test_quotas_of_both_cgroup_versions_and_of_ancestors(tmp_path):
    files = {
        "membership": "2:memory:/pod\n1:cpu,cpuacct:/pod\n0::/pod/job\n",
        "cpu,cpuacct/pod/cpu.cfs_quota_us": "150000\n",
        "cpu,cpuacct/pod/cpu.cfs_period_us": "100000\n",
        "pod/job/cpu.max": "max 100000\n",
        "pod/cpu.max": "400000 100000\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(cpu_quotas(tmp_path / "membership", tmp_path)) == [1.5, 4]


def test_jobs_follow_the_affinity():
    code = """import os
from hardcase.judge.local import LocalExecutor
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
print(LocalExecutor().jobs)"""
    assert subprocess.check_output([sys.executable, "-c", code]) == b"1\n"
