"""Choose the tests of a suite's next version: it keeps every forged test and every kill, and stays within its bound."""

from collections.abc import Sequence
from dataclasses import replace

from hardcase.forging.context import Context
from hardcase.forging.stages.calibration import Answered
from hardcase.forging.stages.hardening import empty_matrix, select_tests
from hardcase.hardening.confirming import Failure
from hardcase.hardening.jury import Jury
from hardcase.problem import Program, Test
from hardcase.quality.matrix import Fault, KillMatrix


def new_tests(
    context: Context, answered: Answered, matrix: KillMatrix, jury: Jury, failures: Sequence[Failure]
) -> list[Test]:
    """Return the failures' tests that the suite lacks, and more of the search's tests to go with them.

    A shrunk test seldom catches another program with a similar bug. So the forge's selection adds one more test for
    each, and fills a suite that is smaller than `--max-tests`.
    """
    killers = [test for test in dict.fromkeys(failure.test for failure in failures) if test not in answered.tests]
    if not killers:
        return []
    kept = (*answered.tests, *killers)
    size = max(context.settings.max_tests, len(kept) + len(killers))
    wrong = {failure.program for failure in failures}
    standing = [fault.program for fault in matrix.faults if fault.program not in wrong]
    return [*killers, *jury.unanimous(_selected(context, answered, matrix, kept, size), standing)]


def pruned(
    context: Context, answered: Answered, tests: Sequence[Test], wrong: Sequence[tuple[Program, Test]], size: int
) -> tuple[list[Test], KillMatrix]:
    """Select `size` of the tests, or as many more as it takes to kill each of the wrong programs.

    A program whose failure cannot be repeated keeps the test that it came with.
    """
    matrix = empty_matrix(context, answered)
    matrix.add(tests, [Fault(program, "user") for program, _ in wrong])
    killed = {fault.program for fault in matrix.faults if fault.killers}
    kept = tuple(dict.fromkeys(test for program, test in wrong if program not in killed and test in tests))
    chosen = {*kept, *_selected(context, answered, matrix, kept, size)}
    return [test for test in tests if test in chosen], matrix


def _selected(
    context: Context, answered: Answered, matrix: KillMatrix, kept: tuple[Test, ...], size: int
) -> list[Test]:
    """Return the tests that the forge's selection adds to `kept`, for a suite of that size."""
    problem = replace(answered.problem, tests=kept, policy=replace(answered.problem.policy, keep_tests=True))
    config = replace(context.config, settings=replace(context.settings, max_tests=size))
    return list(
        select_tests(replace(context, config=config), replace(answered, problem=problem), matrix).value[len(kept) :]
    )
