"""The agent that breaks a wrong program which search left alive."""

from functools import partial

from hardcase.agents.desk import Desk
from hardcase.agents.generator import commands_in
from hardcase.agents.loop import Attempt, Brief, converse
from hardcase.agents.text import blocks, render
from hardcase.agents.tool import program_in
from hardcase.blob import Blob, digest_of
from hardcase.checks.answers import Draft, Jury
from hardcase.checks.generation import command_text, generate
from hardcase.problem import Finding, Generator, Test
from hardcase.quality.matrix import Fault, KillMatrix

MAX_INPUTS = 5


def hack(desk: Desk, jury: Jury, matrix: KillMatrix, fault: Fault) -> tuple[Test, ...]:
    """Valid tests aimed at the fault. They need not kill it: they may still kill others."""
    correct, known_wrong = jury.voters[0], fault.origin == "labelled"
    prompt = render("hacker", problem=desk.problem, correct=correct, wrong=fault.program, known_wrong=known_wrong)
    brief = Brief("hacker", prompt, digest_of(correct.digest, fault.program.digest))
    return converse(desk, brief, partial(_check, jury, matrix, fault), rounds=2).value or ()


def _check(jury: Jury, matrix: KillMatrix, fault: Fault, reply: str) -> Attempt[tuple[Test, ...]]:
    aim = f"against {fault.program.name}"
    drafts = [Draft(Blob(block.body), "hacker", aim) for block in blocks(reply, "input")[:MAX_INPUTS]]
    evidence = []
    if program := program_in(reply, "generator.cpp"):
        generator = Generator(program, commands_in(reply)[:MAX_INPUTS])
        for result in generate(jury.executor, generator, jury.problem.validators):
            command = command_text(generator, result.command)
            if result.input is None:
                evidence.append(f"{command}\n{result.failure}")
            else:
                drafts.append(Draft(result.input, "hacker", f"{aim}: {command}"))
    if not drafts and not evidence:
        gave_up = blocks(reply, "none")
        return Attempt(()) if gave_up else Attempt(complaint="Give ```input blocks, or ```cpp and ```commands blocks.")

    admissions = jury.admit(drafts)
    tests = tuple(admission.test for admission in admissions if admission.test)
    if matrix.try_on([fault], tests, kills=1)[0]:
        return Attempt(tests)
    for admission in admissions:
        outcome = (
            f"Both printed a right answer, in time:\n{admission.test.answer.excerpt(150)}" if admission.test else ""
        )
        evidence.append(f"Input:\n{admission.draft.input.excerpt(150)}\n{outcome or admission.refusal}")
    # One objection for the lot, so that a later reply is never ranked lower for having tried more inputs.
    miss = Finding("program-survives", "error", "\n\n".join(dict.fromkeys(evidence)))
    return Attempt(tests, findings=(miss,))
