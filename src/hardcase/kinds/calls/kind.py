"""The `Kind` implementation for function problems."""

import re
from dataclasses import replace
from typing import Final

from hardcase.blob import Blob
from hardcase.interface import FunctionCall
from hardcase.kinds.calls import editor, features, probes, replies
from hardcase.problem import UNSTATED, Problem
from hardcase.statement.cues import mentions_precision
from hardcase.statement.hints import allows_any_answer, states_bounds

_SECONDS, _HEADROOM = 2.0, 6.0
_FREE_OUTPUT = re.compile(r"\b(any|either|order|float|double|multiple|several)\b", re.IGNORECASE)


class CallsKind:
    prompts_package = "hardcase.kinds.calls"
    screened_by_model = False
    solution_languages = ("python3",)
    has_main_program = False
    has_pitfalls = False
    case_format: Final = "json"
    read_validator = staticmethod(replies.read_validator)
    read_generator = staticmethod(replies.read_generator)
    read_checker = staticmethod(replies.read_checker)
    read_input = staticmethod(replies.read_input)
    probe_validator = staticmethod(probes.probe_validator)
    alter_answer = staticmethod(probes.alter_answer)
    features = staticmethod(features.features)
    editor = staticmethod(editor.ValueEditor)

    def __init__(self, interface: FunctionCall) -> None:
        self._interface = interface

    def tidy(self, data: Blob) -> Blob:
        return data

    def may_need_checker(self, problem: Problem) -> bool:
        """A returned value has no formatting, so a checker is needed only if the statement's wording suggests one."""
        text = f"{problem.statement}\n{self._interface.starter_code}"
        many_values = any(test.answer.read()[:1] in b'["{' or b"." in test.answer.read() for test in problem.samples)
        hinted = _FREE_OUTPUT.search(text) and (many_values or not problem.samples)
        # Without bounds, inputs on which programs differ are left out, which would hide a free order.
        unordered = self.is_vague(problem) and any(test.answer.read().startswith(b"[") for test in problem.tests)
        return bool(hinted or unordered or allows_any_answer(text) or mentions_precision(text))

    def is_vague(self, problem: Problem) -> bool:
        return not states_bounds(problem.statement)

    def prepare(self, problem: Problem) -> Problem:
        """Function problems seldom state a time limit, and the generous default would pass programs that are too slow.

        So start calibration from a lower limit, with more headroom, because correct Python programs vary in speed.
        """
        if problem.limits.seconds != UNSTATED.seconds:
            return problem
        limits, policy = replace(problem.limits, seconds=_SECONDS), replace(problem.policy, time_headroom=_HEADROOM)
        return replace(problem, limits=limits, policy=policy)
