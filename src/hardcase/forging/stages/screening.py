"""Drop a problem that cannot be forged, and open every model request that depends on no other reply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hardcase.agents import constraints, faults, pitfalls, solution
from hardcase.agents import screen as screen_agent
from hardcase.agents.loop import request_early
from hardcase.agents.tool import tool_prompt
from hardcase.errors import ToolchainError
from hardcase.findings import Finding, FindingKind
from hardcase.forging.context import Context, NoSuite, StageResult
from hardcase.forging.stages.panel import ENOUGH_PROGRAMS
from hardcase.forging.stages.pitfalls import wants_pitfalls
from hardcase.judge.jobs import RunJob
from hardcase.kinds.table import kind_of
from hardcase.probes.statement import probe_statement
from hardcase.problem import Problem, Program, Verdict
from hardcase.quality.split import families

_FASTEST_FIRST = ("cpp", "c", "java", "pypy", "python3", "python2")


@dataclass(frozen=True)
class Screened:
    correct: tuple[Program, ...]
    """The correct programs, in the order in which they are asked for answers."""
    reference: Program | None
    """The correct program that prompts show. It is chosen before any reply, so those prompts can go out at once."""


def screen(context: Context, problem: Problem) -> StageResult[Screened]:
    finding = probe_statement(problem)
    if finding and finding.kind is FindingKind.PROGRAM_NONE:
        finding = (
            None if context.can_ask else replace(finding, message=f"{finding.message}: name a model to write some")
        )
    findings = _drop_on_error(finding)
    if not problem.validators and not context.config.has_model and not context.model.replies:
        raise NoSuite("failed", "it brings no validator: name a model to write one, with --model or --batch")
    correct = ranked(problem.correct)
    screened = Screened(correct, _reference(context, problem, correct) if correct else None)
    if problem.policy.screen_statement and not problem.samples:
        findings.append(Finding(FindingKind.STATEMENT_NO_SAMPLES, "note", "The problem has no samples."))
    # If the problem has a validator and a generator, no model has to write them from the statement.
    has_tools = problem.validators and problem.generators
    if problem.policy.screen_statement and kind_of(problem).screened_by_model and not has_tools:
        if context.config.ask_early:
            request_early(context.model, screen_agent.prompt(problem))
            _request_early(context, problem, screened.reference)
        findings += _drop_on_error(screen_agent.screen_statement(context.model))
    _request_early(context, problem, screened.reference)
    return StageResult(screened, findings)


def _drop_on_error(finding: Finding | None) -> list[Finding]:
    if finding and finding.level == "error":
        raise NoSuite("dropped", finding.message, [finding])
    return [finding] if finding else []


def ranked(programs: Sequence[Program]) -> tuple[Program, ...]:
    """Put fast languages first. Near-copies share mistakes, so one of each family comes before the second of any."""

    def speed(program: Program) -> int:
        return (*_FASTEST_FIRST, program.language).index(program.language)

    turns = {p.digest: turn for family in families(programs) for turn, p in enumerate(sorted(family, key=speed))}
    return tuple(sorted(programs, key=lambda program: (turns[program.digest], speed(program), program.digest)))


def _reference(context: Context, problem: Problem, correct: Sequence[Program]) -> Program:
    """Return the first program that runs on the samples without failing. There is no checker yet for its outputs."""
    inputs, missing = [sample.input for sample in problem.samples], None
    for program in correct:
        try:
            done = context.executor.submit(RunJob.of(problem.task, program, inputs, max_timeouts=1)).result()
        except ToolchainError as error:
            missing = error
            continue
        if done.compile_error is None and all(run.verdict is Verdict.AC for run in done.runs):
            return program
    if missing:
        raise NoSuite("failed", f"no correct program can run here: {missing}")
    reason = f"no usable correct program: none of {len(correct)} compiles and runs through the samples"
    raise NoSuite("dropped", reason, [Finding(FindingKind.PROGRAM_NONE, "error", reason)])


def _request_early(context: Context, problem: Problem, reference: Program | None) -> None:
    needs_checker = not problem.brings_checker and kind_of(problem).may_need_checker(problem)
    brings = {"validator": problem.validators, "checker": not needs_checker, "generator": problem.generators}
    prompts = [tool_prompt(tool, problem) for tool, brought in brings.items() if not brought]
    prompts.append(constraints.prompt(problem))
    if len(problem.correct) < ENOUGH_PROGRAMS and not problem.policy.keep_tests:
        prompts += [solution.efficient_prompt(problem, n) for n in range(ENOUGH_PROGRAMS - len(problem.correct))]
        prompts.append(solution.brute_force_prompt(problem, 0))
    if reference and context.settings.harden != "search":
        prompts += [faults.prompt(problem, reference, sample) for sample in range(context.settings.effort)]
    if wants_pitfalls(context, problem):
        prompts.append(pitfalls.prompt(problem))
    for prompt in prompts:
        request_early(context.model, prompt)
