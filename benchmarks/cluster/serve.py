"""`hardcase serve --cluster` loses one of its two nodes under load."""

import os
import statistics
from typing import Any

from benchmarks.cluster.isolation import attempts_to_leave
from benchmarks.cluster.lab import Lab
from benchmarks.cluster.mishaps import serve_through_a_loss

REQUESTS, CLIENTS = 2_000, 64


def measure() -> dict[str, Any]:
    with Lab() as lab:
        load, answered = serve_through_a_loss(lab, [lab.add(), lab.add()][-1], REQUESTS, CLIENTS)
    percentiles = statistics.quantiles(load.latencies, n=100)
    return {
        "method": "the requests of bench-load, endless loops and memory hogs among them; result cache off; clients "
        "never retry; a head with no CPUs and two nodes of one CPU, with Ray's default health checks; every process "
        "of one node gets SIGKILL while it judges",
        "requests": REQUESTS,
        "clients": CLIENTS,
        "answered_before_the_loss": answered,
        "right_rewards": len(load.latencies) - len(load.wrong),
        "verdicts": dict(load.verdicts),
        "median_seconds": round(percentiles[49], 2),
        "p99_seconds": round(percentiles[98], 2),
        "longest_seconds": round(max(load.latencies), 2),
        "machine_load": round(os.getloadavg()[0], 1),
        "attempts_to_leave_loopback": attempts_to_leave(),
        "misses": load.wrong[:10],
    }
