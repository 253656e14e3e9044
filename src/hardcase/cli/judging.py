"""The options of every command that runs programs."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Annotated

import typer

from hardcase.errors import InputError
from hardcase.judge.options import JudgeOptions
from hardcase.judge.tasks import Executor

Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, help="Programs to run at once. By default, the usable cores.")
]
Cluster = Annotated[
    str | None, typer.Option("--cluster", metavar="ADDRESS", help="Run programs on a Ray cluster; `local` starts one.")
]
Uncontained = Annotated[
    bool, typer.Option("--uncontained", help="Run programs outside any sandbox. They can do all that you can.")
]
Multipliers = Annotated[
    list[str] | None,
    typer.Option("--time-multiplier", metavar="LANGUAGE=FACTOR", help="Scale a language's time limits. Repeatable."),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


def judge_options(uncontained: bool = False, multipliers: Sequence[str] | None = None) -> JudgeOptions:
    return JudgeOptions.of(uncontained, dict(map(_multiplier, multipliers or ())))


def _multiplier(text: str) -> tuple[str, float]:
    label, _, number = text.partition("=")
    try:
        return label, float(number)
    except ValueError:
        raise InputError(f"--time-multiplier {text}: give a language and a number, as in python3=2.5") from None


@contextmanager
def open_executor(jobs: int | None, cluster: str | None, options: JudgeOptions) -> Iterator[Executor]:
    from hardcase.judge.local import LocalExecutor

    if cluster is None:
        executor: Executor = LocalExecutor(jobs, options)
    else:
        from hardcase.cluster.executor import RayExecutor

        executor = RayExecutor(cluster, jobs, options)
    with closing(executor):
        yield executor
