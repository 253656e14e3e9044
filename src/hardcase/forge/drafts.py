"""The inputs that a suite starts from: the problem's own, the generators', and those of an earlier suite."""

import re
from dataclasses import replace

from hardcase.blob import Blob
from hardcase.checks.answers import Draft
from hardcase.checks.generation import command_text, generate, reseeded
from hardcase.checks.validation import validate
from hardcase.checks.validator_probes import tidied
from hardcase.forge.work import Work
from hardcase.problem import Problem, Test


def drafts_for(work: Work) -> list[Draft]:
    """Without repeats."""
    found = [*_own(work), *generated(work, work.problem, work.settings.scale), *map(_draft, work.earlier_tests)]
    drafts: dict[Blob, Draft] = {}
    for draft in found:
        drafts.setdefault(draft.input, draft)
    return list(drafts.values())


def generated(work: Work, problem: Problem, scale: int) -> list[Draft]:
    """Each scale contains the one before."""
    drafts = []
    for generator in problem.generators:
        again = (reseeded(command, f"s{n}") for n in range(2, scale + 1) for command in generator.commands)
        for result in generate(
            work.executor, replace(generator, commands=(*generator.commands, *again)), problem.validators
        ):
            if result.input is not None:
                drafts.append(Draft(result.input, "generator", command_text(generator, result.command)))
    return drafts


def shape_of(test: Test) -> str:
    """The command that the test is one seed of."""
    return re.sub(r"( true)? s\d$", "", test.detail) if test.origin == "generator" else ""


def _draft(test: Test) -> Draft:
    return Draft(test.input, test.origin, test.detail, test.name, test.answer)


def _own(work: Work) -> list[Draft]:
    """Data sets lose last newlines and add spaces, so a test that is rejected as it stands is tried without those."""
    tests = sorted(work.problem.tests, key=lambda test: test.origin != "sample")
    checked = validate(work.executor, work.problem.validators, [test.input for test in tests])
    return [
        _draft(test if validity.valid or work.problem.package else replace(test, input=tidied(test.input)))
        for test, validity in zip(tests, checked, strict=True)
    ]
