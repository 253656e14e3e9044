"""The `Kind` implementation for standard-input problems. Their validators, generators and checkers use testlib."""

from typing import Final

from hardcase.blob import Blob
from hardcase.interface import StandardInput
from hardcase.kinds.stdio import altered_outputs, damaged_inputs, editor, orderings, replies
from hardcase.problem import Problem


class StdioKind:
    prompts_package = "hardcase.kinds.stdio"
    solution_languages = ("cpp", "python3")
    screened_by_model = True
    has_main_program = True
    has_pitfalls = True
    case_format: Final = "text"
    read_validator = staticmethod(replies.read_validator)
    read_generator = staticmethod(replies.read_generator)
    read_checker = staticmethod(replies.read_checker)
    probe_validator = staticmethod(damaged_inputs.probe_validator)
    alter_answer = staticmethod(altered_outputs.alter_answer)
    features = staticmethod(orderings.orderings)
    editor = staticmethod(editor.TextEditor)

    def __init__(self, interface: StandardInput) -> None:
        pass

    def prepare(self, problem: Problem) -> Problem:
        return problem

    def may_need_checker(self, problem: Problem) -> bool:
        return True

    def is_vague(self, problem: Problem) -> bool:
        return False  # screening by the model has already dropped vague statements

    def read_input(self, text: str) -> Blob:
        return Blob(text)

    def tidy(self, data: Blob) -> Blob:
        return Blob(b"".join(line.rstrip() + b"\n" for line in data.read().rstrip().splitlines()))
