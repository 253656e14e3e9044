"""Programs a second on Ray and in the local pool, on the same cores."""

import os
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from benchmarks.cluster.lab import ADDRESS, Lab
from benchmarks.cluster.made_up import CORRECT
from benchmarks.cluster.usage import cpu_seconds, machine_cpu_seconds
from benchmarks.quality.problems import problems_of
from hardcase.blob import Blob
from hardcase.judge.cores import usable_cores
from hardcase.judge.jobs import Executor, JudgeJob
from hardcase.judge.local import LocalExecutor
from hardcase.problem import Limits, Program, Task, Test, Verdict

LEAST_SHARES = {"real": 0.9, "tiny_40_tests": 0.6, "tiny_1_test": 0.6}
"""Of the local pool's speed, for two nodes."""
PROGRAMS = {"real": 300, "tiny_40_tests": 200, "tiny_1_test": 4_000}
"""Enough for a turn to last a second or more."""
_WARM_UPS = 8
_MOST_OTHER_CORES = 0.1


@dataclass
class _Turns:
    """What a side spent on a workload, over all of its turns."""

    verdicts: list[Verdict] = field(default_factory=list)
    seconds: float = 0.0
    driver_cpu: float = 0.0
    all_cpu: float = 0.0
    machine_cpu: float = 0.0

    def take(self, executor: Executor, tasks: Sequence[JudgeJob]) -> None:
        machine_cpu = machine_cpu_seconds()
        all_cpu, driver_cpu, started = cpu_seconds(os.getpid()), time.process_time(), time.perf_counter()
        self.verdicts += _judge(executor, tasks)
        self.seconds += time.perf_counter() - started
        self.driver_cpu += time.process_time() - driver_cpu
        self.all_cpu += cpu_seconds(os.getpid()) - all_cpu
        self.machine_cpu += machine_cpu_seconds() - machine_cpu

    @property
    def other_cores(self) -> float:
        return max(0.0, self.machine_cpu - self.all_cpu) / self.seconds

    def figures(self) -> dict[str, float]:
        return {
            "programs_a_second": round(len(self.verdicts) / self.seconds, 1),
            "driver_cpu_ms": round(1000 * self.driver_cpu / len(self.verdicts), 2),
            "all_cpu_ms": round(1000 * self.all_cpu / len(self.verdicts), 2),
            "cores_used_by_others": round(self.other_cores, 2),
        }


def _judge(executor: Executor, tasks: Sequence[JudgeJob]) -> list[Verdict]:
    return [future.result().verdict for future in list(map(executor.submit, tasks))]


def _workloads() -> dict[str, list[JudgeJob]]:
    real = [
        JudgeJob.of(problem, program)
        for problem in problems_of("python").values()
        for program in (*problem.correct, *problem.incorrect)
    ]
    tests = tuple(Test(str(n), Blob(f"{n}\n"), Blob(f"{2 * n}\n")) for n in range(40))
    tiny = {"tiny_40_tests": tests, "tiny_1_test": tests[:1]}
    return {
        "real": random.Random(0).sample(real, PROGRAMS["real"]),
        **{
            name: [JudgeJob(Program(CORRECT[0], "cpp"), tiny[name], Task(limits=Limits()))] * PROGRAMS[name]
            for name in tiny
        },
    }


def _rounds(executor: Executor, workloads: dict[str, list[JudgeJob]], turns: dict[str, _Turns], count: int) -> None:
    tiny = workloads["tiny_1_test"][0]
    nap = replace(tiny, program=Program("import time\ntime.sleep(0.2)", "python3"))
    for _ in range(_WARM_UPS):
        started = time.perf_counter()
        _judge(executor, [nap, tiny] * 4 * executor.jobs)
        if time.perf_counter() - started < 5 * 0.2:  # every core was at work, so nothing is still starting
            break
    for name, tasks in [*workloads.items()] * count:
        turns[name].take(executor, tasks)


def _compared(local: _Turns, ray: _Turns) -> dict[str, float]:
    return {
        **ray.figures(),
        "over_local": round(local.seconds / ray.seconds, 3),
        "verdicts_that_differ": sum(ours != its for ours, its in zip(local.verdicts, ray.verdicts, strict=True)),
        "cores_one_driver_feeds": round(local.all_cpu / ray.driver_cpu),
    }


def measure() -> dict[str, Any]:
    from hardcase.cluster.executor import RayExecutor  # after the caller has set Ray's variables

    workloads, cores, load = _workloads(), usable_cores(), os.getloadavg()[0]
    local, one_node, two_nodes = ({name: _Turns() for name in workloads} for _ in range(3))
    with LocalExecutor(cores) as executor:
        _rounds(executor, workloads, local, 1)
    with RayExecutor("local", cores) as executor:
        _rounds(executor, workloads, one_node, 2)
    with Lab() as lab:
        for share in filter(None, (cores // 2, cores - cores // 2)):
            lab.add(share)
        with RayExecutor(ADDRESS) as executor:
            _rounds(executor, workloads, two_nodes, 2)
    with LocalExecutor(cores) as executor:
        _rounds(executor, workloads, local, 1)

    figures = {
        name: {
            "programs": len(tasks),
            "local": local[name].figures(),
            "one_node": _compared(local[name], one_node[name]),
            "two_nodes": _compared(local[name], two_nodes[name]),
        }
        for name, tasks in workloads.items()
    }
    shares = {name: figures[name]["two_nodes"]["over_local"] for name in figures}
    misses = [
        f"two nodes reach {share} of the local pool on {name}, under {LEAST_SHARES[name]}"
        for name, share in shares.items()
        if share < LEAST_SHARES[name]
    ]
    if any(side["real"].other_cores > _MOST_OTHER_CORES for side in (local, one_node, two_nodes)):
        misses.append("other processes used the cores, so the speeds cannot be compared: run it again")
    return {
        "method": "`real` is a seeded sample of the programs of codeforces-python-30.jsonl on their problems' tests, "
        "to the first failure, and `tiny` one compiled C++ program; `one_node` is `--cluster local`; `two_nodes` is "
        "a head and two nodes from `ray start`; all of Ray and the driver share the cores; each side has two turns, "
        "the local pool the first and the last, with no Ray running; CPU is for each program; "
        "`cores_one_driver_feeds` is projected, as a program's CPU over the driver's",
        "load_before": round(load, 2),
        "workloads": figures,
        "misses": misses,
    }
