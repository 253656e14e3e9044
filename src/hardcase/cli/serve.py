"""`hardcase serve`: rewards over HTTP."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

import typer

from hardcase.cli.display import warn
from hardcase.cli.judging import Cluster, Jobs, Multipliers, Uncontained, shared_executor
from hardcase.cli.sources import Columns, Layout, Problems, Sample, Seed, Tests, parse_columns
from hardcase.hardening.options import SHARE, LiveOptions
from hardcase.problem import MEGABYTE
from hardcase.store.versions import parse_pin

Thinking = Annotated[
    bool,
    typer.Option("--thinking", help="Your prompts end in <think>, so a completion without </think> has no code."),
]
ExtractorName = Annotated[
    str | None, typer.Option("--extractor", metavar="MODULE:FUNCTION", help="Your function that finds the code.")
]
IncludeWeak = Annotated[bool, typer.Option("--include-weak", help="Also use the weak suites of a RUN.")]


def command(
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="SOURCE...", help="Searched in order for each id. With none, only /run_code works."),
    ] = None,
    host: Annotated[str, typer.Option(help="Any address but loopback needs HARDCASE_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 chooses a free port.")] = 8080,
    shape: Annotated[
        str, typer.Option(metavar="NAME", help="dense, stepwise, binary, fraction, or MODULE:FUNCTION.")
    ] = "dense",
    max_timeouts: Annotated[
        int, typer.Option(min=0, metavar="N", help="After N time-outs the remaining tests fail. 0 runs all in full.")
    ] = 3,
    sample_rule: Annotated[bool, typer.Option(help="Passing only the samples counts as passing none.")] = True,
    thinking: Thinking = False,
    extractor: ExtractorName = None,
    on_error: Annotated[
        Literal["lowest", "raise"], typer.Option(help="When the judge fails: the lowest reward, or status 500.")
    ] = "lowest",
    cache: Annotated[bool, typer.Option(help="Judge the same code for the same problem once.")] = True,
    log: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Append the programs with full reward, for `hardcase harden`.")
    ] = None,
    harden: Annotated[
        bool,
        typer.Option("--harden", help="Look for bugs in the completions with full reward, and add tests to the RUN."),
    ] = False,
    harden_share: Annotated[
        float, typer.Option(metavar="FRACTION", help="The most of the cores that --harden may use.")
    ] = SHARE,
    pin: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Serve the suites as they were at this ISO time, or as `forged`.")
    ] = None,
    queue: Annotated[int, typer.Option(min=1, metavar="N", help="The most completions in the queue.")] = 8192,
    suite_cache: Annotated[int, typer.Option(min=0, metavar="MB", help="Memory for loaded suites.")] = 2048,
    reveal: Annotated[bool, typer.Option("--reveal", help="Let /v1/judge show tests, answers and messages.")] = False,
    include_weak: IncludeWeak = False,
    tests: Tests = None,
    layout: Layout = None,
    column: Columns = None,
    problem: Problems = None,
    sample: Sample = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    cluster: Cluster = None,
    multipliers: Multipliers = None,
    uncontained: Uncontained = False,
) -> None:
    """Serve suites as rewards over HTTP."""
    from hardcase.judge.jobs import Invocation, RunJob
    from hardcase.problem import Limits, Program
    from hardcase.readers.source import open_source
    from hardcase.reward.custom_extractor import extractor_of
    from hardcase.reward.options import RewardOptions
    from hardcase.reward.scheduler import FairScheduler
    from hardcase.reward.scorer import Scorer
    from hardcase.reward.shapes import shape_named
    from hardcase.reward.suites import Suites, weak_notice
    from hardcase.service.app import create_app
    from hardcase.service.server import listen, serve, url_of

    token = os.environ.pop("HARDCASE_TOKEN", None)  # so that no worker inherits it
    extract = extractor_of(extractor)
    options = RewardOptions(shape_named(shape), max_timeouts, sample_rule, thinking, on_error, cache, log, extract)
    live = LiveOptions(harden, harden_share, parse_pin(pin))
    live.require_run(sources or (), tests)
    shared = shared_executor(jobs, cluster, uncontained, multipliers)
    with listen(host, port, token) as listener, shared.building_packages():
        opened = [
            open_source(
                source,
                layout=layout,
                columns=parse_columns(column),
                tests=tests,
                ids=problem,
                sample=sample,
                seed=seed,
                warn=warn,
                in_memory=True,
            )
            for source in sources or ()
        ]
        for name, source in zip(sources or (), opened, strict=True):
            if not include_weak and (weak := source.weak()):
                warn(weak_notice(name, weak))
        with shared.open() as executor, ExitStack() as stack:
            hardener = live.start(opened, jobs, shared.options, stack)
            suites = Suites(opened, suite_cache * MEGABYTE, include_weak=include_weak, executor=executor, pin=live.pin)
            scorer = Scorer(suites, FairScheduler(executor), options, hardener.offer if hardener else None)
            # A machine that cannot judge should fail now, and not at a trainer's first step.
            working = executor.submit(RunJob(Program("pass\n", "python3"), (Invocation(),), Limits()))
            app = create_app(scorer, queue=queue, token=token, reveal=reveal, hardener=hardener)
            working.result()
            warn(f"Serving on {url_of(listener)} with {executor.jobs} workers. The routes are described at /docs.")
            if hardener:
                warn(f"Hardening may use {hardener.cores:g} of the cores, at a lower priority than the rewards.")
            serve(app, listener)
