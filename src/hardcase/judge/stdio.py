"""Calls a program that reads standard input and prints its answer. Each test gets a process, unless a batch has it."""

from collections.abc import Iterator

from hardcase.blob import Blob
from hardcase.judge.blob_cache import BlobCache
from hardcase.judge.checkers import OutputChecker
from hardcase.judge.jobs import Execution, Invocation, JudgeJob, RunJob, TestResult
from hardcase.judge.runner import Runner
from hardcase.judge.stdio_batch import StdioBatch
from hardcase.judge.stdio_series import StdioSeries
from hardcase.judge.wire import LARGE
from hardcase.problem import Comparison, Program, Task, Verdict
from hardcase.sandbox.box import MAX_ARGUMENT_BYTES, MAX_ARGUMENTS, Ending
from hardcase.sandbox.folders import inside_name
from hardcase.text import encode


class StdioProgram:
    def __init__(self, program: Program, task: Task, runner: Runner, blobs: BlobCache) -> None:
        self._program, self._blobs = runner.load(program, task.limits), blobs
        self.limit_seconds, self._runner = self._program.bounds.seconds, runner

    def judge(self, job: JudgeJob, checker: OutputChecker) -> Iterator[TestResult]:
        program, box, blobs = self._program, self._program.box, self._blobs
        batch, has_failed = StdioBatch(job, self._runner, blobs), False
        series = StdioSeries(job, program, blobs)
        for index, test in enumerate(job.tests):
            if printed := batch.printed(index):
                checked = checker.check_program_output(test.input, printed.output, blobs.data(test.answer))
                # The first failure decides the verdict, so it is confirmed in a process of its own.
                if checked.verdict is Verdict.AC or has_failed:
                    kept = Blob(printed.output) if job.keep_outputs else None
                    used = printed.seconds, printed.memory_bytes
                    yield TestResult(test.name, checked.verdict, *used, checked.message, kept)
                    continue
            run, stdout = series.run(index)
            output = Blob(box.stdout() if stdout is None else stdout) if job.keep_outputs else None
            if run.failed:
                verdict, message = program.failure(run)
            elif isinstance(job.task.checker, Comparison) and self._printed_exactly(test.answer, stdout):
                verdict, message = Verdict.AC, ""
            else:
                stdout = box.stdout() if stdout is None else stdout
                checked = checker.check_program_output(test.input, stdout, blobs.data(test.answer))
                verdict, message = checked.verdict, checked.message
            if printed and (run.failed or box.stdout() != printed.output):
                batch.give_up()
            has_failed |= verdict is not Verdict.AC
            yield TestResult(test.name, verdict, run.seconds, run.memory_bytes, message, output, run.status)

    def run(self, job: RunJob) -> Iterator[Execution]:
        return (self._call(call, job.collect) for call in job.calls)

    def _printed_exactly(self, answer: Blob, stdout: bytes | None) -> bool:
        """Every built-in comparison accepts an exact match, which can be found without copying the output."""
        if stdout is not None:
            return stdout == self._blobs.data(answer)
        if answer.size < LARGE or answer.path is None or answer.compressed:
            return self._program.box.printed(self._blobs.data(answer))
        try:
            return self._program.box.printed_file(answer.path)
        except OSError:
            return False  # `Blob.read` will raise a clearer error

    def _call(self, call: Invocation, collect: str | None) -> Execution:
        line = encode(" ".join(call.args))
        if b"\0" in line or len(line) > MAX_ARGUMENT_BYTES or len(call.args) > MAX_ARGUMENTS:
            return Execution(Verdict.RE, 126, Blob(), "the arguments are too long, or hold a zero byte")
        program, box = self._program, self._program.box
        files = {inside_name(name): self._blobs.data(blob) for name, blob in call.files}
        run = program.run(self._blobs.file(call.stdin), call.args, files=files)
        verdict = program.failure(run)[0] if run.failed else Verdict.AC
        stdout = Blob() if verdict is Verdict.OLE else Blob(box.stdout())

        def written(name: str | None) -> Blob | None:
            data = box.read_file(inside_name(name)) if name and run.ending is not Ending.FILES else None
            return None if data is None else Blob(data)

        fetched = tuple((name, blob) for name in call.fetch if (blob := written(name)))
        stderr = box.stderr(call.stderr_bytes)
        return Execution(verdict, run.status, stdout, stderr, run.seconds, run.memory_bytes, written(collect), fetched)
