"""What a package leaves to be found by running its programs: generated tests, answers and the time limit.

They run in the sandbox, once: the results are cached by the content that they came from.
"""

import math
import shlex
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path

from hardcase.blob import Blob, digest_of
from hardcase.errors import InputError, JudgeError, ToolchainError
from hardcase.formats import caps
from hardcase.formats.parts import UNSTATED, clean_data
from hardcase.judge.tasks import Call, Executor, Judging, Running, Runs
from hardcase.problem import MEGABYTE, Command, Limits, Problem, Program, Test, Verdict

_GENEROUS = Limits(seconds=30.0, memory_bytes=2048 * MEGABYTE, output_bytes=caps.TEST_BYTES)


@dataclass(frozen=True)
class Plan:
    """A test as the package describes it."""

    name: str
    sample: bool
    input: Blob | None
    answer: Blob | None
    command: Command = ()
    """With the generator's name first."""
    file: str | None = None
    """Where a generator that makes several tests at once writes this one."""

    def prints(self, generator: str) -> bool:
        return self.command[:1] == (generator,) and self.file is None


def built_tests(
    problem: Problem, plans: Sequence[Plan], generators: Mapping[str, Program], note: Callable[[str], None]
) -> tuple[Test, ...]:
    """Missing inputs come from the generators, and missing answers from the first correct program."""

    def build(executor: Executor, folder: Path) -> None:
        note("making the tests and answers that the package leaves out, once")
        started = [None if plan.input else _generate(executor, plan, generators) for plan in plans]
        answers = {}
        for number, (plan, future) in enumerate(zip(plans, started, strict=True)):
            if future:
                (folder / f"{number}.in").write_bytes(_made(future, plan.command[0], plan))
            if plan.answer is None:
                if not problem.correct:
                    raise InputError(f"{plan.name} has no answer, and there is no main solution to make one")
                call = Call(stdin=plan.input or _stored(folder / f"{number}.in"))
                answers[number] = executor.submit(Running(problem.correct[0], (call,), _GENEROUS))
        for number, future in answers.items():
            made = _made(future, problem.correct[0].name, replace(plans[number], file=None))
            (folder / f"{number}.ans").write_bytes(made)

    folder = Path()
    if not all(plan.input and plan.answer for plan in plans):
        programs = [program.digest for program in (*generators.values(), *problem.correct[:1])]
        steps = [str((plan.input and plan.input.digest, bool(plan.answer), plan.command, plan.file)) for plan in plans]
        try:
            folder = _cached(digest_of("tests", *generators, *programs, *steps), build)
        except JudgeError as error:
            raise InputError(f"its tests cannot be made here ({error}); use a full package") from None
    return tuple(
        Test(
            plan.name,
            plan.input or _stored(folder / f"{number}.in"),
            plan.answer or _stored(folder / f"{number}.ans"),
            "sample" if plan.sample else "official",
            shlex.join(plan.command),
        )
        for number, plan in enumerate(plans)
    )


def inferred_seconds(problem: Problem, factor: float, step: float, note: Callable[[str], None]) -> float:
    """The slowest accepted run times the factor, rounded up to a whole step, as the ICPC format has it."""

    def measure(executor: Executor, folder: Path) -> None:
        note("no time limit is stated, so the accepted programs are timed, once; a .timelimit file spares that")
        limits = replace(problem.limits, seconds=_GENEROUS.seconds)
        futures = [executor.submit(Judging(p, problem.tests, limits, problem.checker)) for p in problem.correct]
        judged = [future.result() for future in futures if not isinstance(future.exception(), ToolchainError)]
        runs = [test.seconds for each in judged if each.verdict is Verdict.AC for test in each.tests]
        if not runs:
            raise ToolchainError("no accepted program passes here")
        (folder / "seconds").write_text(str(max(runs)))

    if not problem.correct or not problem.tests:
        return UNSTATED.seconds
    content = [program.digest for program in problem.correct] + [test.input.digest for test in problem.tests]
    try:
        slowest = float((_cached(digest_of("seconds", *content), measure) / "seconds").read_text())
    except JudgeError:
        return UNSTATED.seconds
    return min(max(1.0, math.ceil(min(slowest * factor / max(step, 0.001), 1e6))) * step, 10 * _GENEROUS.seconds)


def _generate(executor: Executor, plan: Plan, generators: Mapping[str, Program]) -> Future[Runs]:
    if not plan.command or plan.command[0] not in generators:
        raise InputError(f"{plan.name} is missing, and the package has no generator for it")
    return executor.submit(Running(generators[plan.command[0]], (Call(plan.command[1:]),), _GENEROUS, plan.file))


def _made(future: Future[Runs], program: str, plan: Plan) -> bytes:
    done = future.result()
    if done.compile_error is not None:
        raise InputError(f"{program} is needed for {plan.name}, and does not compile: {done.compile_error[:300]}")
    run = done.runs[0]
    made = run.collected if plan.file else run.stdout
    if run.verdict is not Verdict.AC or made is None:
        raise InputError(f"{program} failed on {plan.name}: {run.verdict} {run.stderr[:200]}".strip())
    return clean_data(made.read())


def _stored(path: Path) -> Blob:
    return Blob.at(path, path.stat().st_size)


def _cached(key: str, fill: Callable[[Executor, Path], None]) -> Path:
    from hardcase.judge.cache import cache_folder
    from hardcase.judge.local import LocalExecutor

    folder = cache_folder() / "packages" / key
    if not folder.is_dir():
        cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.parent.mkdir(exist_ok=True)
        draft = Path(tempfile.mkdtemp(".partial", dir=folder.parent))
        try:
            with LocalExecutor() as executor:
                fill(executor, draft)
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():  # else another process was faster
                raise
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return folder
