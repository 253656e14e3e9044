"""Run a problem's validators on inputs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from hardcase.blob import Blob
from hardcase.judge.jobs import Execution, Executor, Invocation, RunJob
from hardcase.problem import Validator, Verdict
from hardcase.tools.protocols import TOOL_LIMITS, ValidatorProtocol, Validity
from hardcase.tools.python import PythonValidator
from hardcase.tools.testlib import TestlibValidator

_LARGE_BYTES = 100_000


class ValidatorCompileError(Exception):
    """A validator does not compile. The message is the compiler's output."""


class _IcpcValidator:
    """A validator that exits with 42 for a valid input. A failed assertion counts as a rejection, not as a crash."""

    def job(self, validator: Validator, inputs: Sequence[Blob], bounds: bool) -> RunJob:
        calls = tuple(Invocation(validator.args, data) for data in inputs)
        return RunJob(validator.program, calls, TOOL_LIMITS, max_timeouts=2)

    def read(self, run: Execution) -> Validity:
        return Validity(True) if run.status == 42 else Validity.rejected_by(run)


_PROTOCOLS: dict[str, ValidatorProtocol] = {
    "testlib": TestlibValidator(),
    "icpc": _IcpcValidator(),
    "python": PythonValidator(),
}


def validate(
    executor: Executor, validators: Sequence[Validator], inputs: Sequence[Blob], *, bounds: bool = False
) -> list[Validity]:
    """Return one result for each input. With `bounds`, the results also have the ranges that the validators check."""
    results = [Validity(True)] * len(inputs)
    # A large input always gets its ranges, so that a caching executor need not read it a second time for them.
    with_ranges = [bounds or data.size > _LARGE_BYTES for data in inputs]
    for validator, ranges in product(validators, sorted({bounds, *with_ranges})):
        protocol = _PROTOCOLS[validator.protocol]
        indices = [index for index, result in enumerate(results) if result.valid and with_ranges[index] == ranges]
        done = executor.submit(protocol.job(validator, [inputs[index] for index in indices], ranges)).result()
        if done.compile_error is not None:
            raise ValidatorCompileError(done.compile_error)
        for index, run in zip(indices, done.runs, strict=False):
            if run.verdict in (Verdict.AC, Verdict.RE):
                old, new = results[index], protocol.read(run)
                results[index] = replace(
                    new, bounds_hit=old.bounds_hit | new.bounds_hit, ranges=old.ranges + new.ranges
                )
            else:
                results[index] = Validity(False, f"the validator ended with {run.verdict}", crashed=True)
        for index in indices[len(done.runs) :]:
            results[index] = Validity(False, "not tried: the validator ran out of time on other inputs", crashed=True)
    return results
