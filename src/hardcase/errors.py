"""Failures that are told to the user in one line. None of them is ever a verdict."""


class HardcaseError(Exception):
    """The message says what was wrong, where, and what to do."""


class InputError(HardcaseError):
    """Bad usage, or a file that cannot be read as what it should be."""


class JudgeError(HardcaseError):
    """The judge itself cannot work: no sandbox, or a worker that keeps dying."""


class ToolchainError(JudgeError):
    """This machine has no toolchain for a program's language."""


class ModelError(HardcaseError):
    """The model's server cannot be used: it is down, or the key or the model's name is wrong."""
