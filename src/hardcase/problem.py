"""Problems, tests, programs and limits: plain frozen values."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Literal

from hardcase.blob import Blob, digest_of
from hardcase.interface import Interface, StandardInput
from hardcase.statement.cues import frees_case, stated_tolerance

MEGABYTE = 2**20
DEFAULT_TOLERANCE = 1e-6


class Verdict(StrEnum):
    AC = "AC"
    WA = "WA"
    TLE = "TLE"
    MLE = "MLE"
    OLE = "OLE"
    RE = "RE"
    CE = "CE"
    JE = "JE"
    """The judge or the checker failed. It says nothing about the program and counts in no rate."""


@dataclass(frozen=True)
class Limits:
    """The most CPU time, resident memory and output that a program may use on one test."""

    seconds: float = 2.0
    memory_bytes: int = 256 * MEGABYTE
    output_bytes: int = 64 * MEGABYTE


UNSTATED = Limits(seconds=6.0, memory_bytes=1024 * MEGABYTE)
"""The limits of a problem that states none. They are generous, so that they reject no correct program."""

Origin = Literal["sample", "official", "stored", "generator", "pitfall", "search", "hacker"]
"""Where a test came from. A validator must accept samples and official tests, and may reject any other."""


Evidence = Literal["official", "stored", "given programs", "brute force", "agreement"]
"""What supports an answer: an official test, the data set's stored answer, the problem's correct programs, a
model-written brute force, or the agreement of at least two programs."""


@dataclass(frozen=True)
class Test:
    __test__ = False  # pytest would collect it by its name

    name: str
    input: Blob
    answer: Blob
    origin: Origin = "stored"
    detail: str = ""
    """How the input was made, such as a generator's command."""
    evidence: tuple[Evidence, ...] = field(default=(), compare=False)
    """What supports the answer. Only forged tests have it."""

    @property
    def trusted(self) -> bool:
        """Whether the test is known to be valid, so that a validator must accept it."""
        return self.origin in ("sample", "official")


@dataclass(frozen=True)
class Program:
    source: str
    language: str
    """`cpp`, `c`, `python3`, `pypy`, `python2` or `java`. Any other name has no toolchain."""
    name: str = ""
    files: tuple[tuple[str, str], ...] = ()
    """Names and texts of the files that lie beside the source: headers, modules, more sources."""
    tagged: tuple[Verdict, ...] = ()
    """The verdicts that a package's setter allows this program."""
    old_dialect: bool = field(default=False, compare=False)
    """Allow what today's toolchains have removed, such as `fractions.gcd`. It is for a problem's labelled programs."""

    @property
    def is_python(self) -> bool:
        return self.language.startswith("py")

    @cached_property
    def digest(self) -> str:
        """A hash of the language, the source and the files. RUN folders store it, so it must never change."""
        return digest_of(self.language, self.source, *(part for file in self.files for part in file))


ComparisonKind = Literal["default", "tokens", "integers", "reals", "yesno", "lines", "icpc", "values"]
"""`values` is for function problems only, where every other kind compares as `values` does."""
CheckerProtocol = Literal["testlib", "icpc", "open-r1"]


@dataclass(frozen=True)
class Comparison:
    """A built-in checker."""

    kind: ComparisonKind = "default"
    tolerance: float = DEFAULT_TOLERANCE
    """Absolute or relative, for `default`, `reals` and `values`."""
    flags: tuple[str, ...] = ()
    """For `icpc`: the arguments of that format's default output validator.

    For `values`: `any_order` frees the order of the returned list, and `any_order_nested` that of every list in it too.
    """
    ignore_case: bool = False
    """Words may have any letter case."""
    tolerance_stated: bool = False
    """The tolerance applies to every number. That is always so for `reals`, and for a tolerance other than 1e-6.

    Without it, `default` compares integers exactly, and a number with a decimal point within 1e-6 absolute or
    1e-9 relative.
    """
    absolute_only: bool = False
    """The tolerance is absolute. The relative one is then 1e-9, and two integers must be equal."""

    def __post_init__(self) -> None:
        if self.kind == "reals" or self.tolerance != DEFAULT_TOLERANCE:
            object.__setattr__(self, "tolerance_stated", True)

    def under(self, statement: str) -> "Comparison":
        """Return this comparison with what the statement adds: free letter case, and a tolerance if it has none."""
        comparison = self
        if not self.ignore_case and frees_case(statement):
            comparison = replace(comparison, ignore_case=True)
        if self.kind == "default" and not self.tolerance_stated and (stated := stated_tolerance(statement)):
            return replace(comparison, tolerance=stated.size, tolerance_stated=True, absolute_only=stated.absolute_only)
        return comparison


@dataclass(frozen=True)
class CustomChecker:
    program: Program
    protocol: CheckerProtocol = "testlib"
    args: tuple[str, ...] = ()


Checker = Comparison | CustomChecker


@dataclass(frozen=True)
class Task:
    """Everything but the program and the test that decides a verdict: how a program is called, limited and checked."""

    interface: Interface = StandardInput()
    checker: Checker = Comparison()
    limits: Limits = Limits()

    @cached_property
    def digest(self) -> str:
        """A hash of all fields. The key of every cache of verdicts includes it."""
        checker = self.checker
        if isinstance(checker, CustomChecker):
            checker = replace(checker, program=Program(checker.program.digest, ""))
        return digest_of(repr(self.interface), repr(checker), repr(self.limits))

    @property
    def checks_input(self) -> bool:
        """Whether checking an output reads the input. A call's input can say how its value is compared."""
        return isinstance(self.checker, CustomChecker) or self.interface.comparison_reads_input

    def with_seconds(self, seconds: float) -> "Task":
        return replace(self, limits=replace(self.limits, seconds=seconds))


@dataclass(frozen=True)
class Validator:
    """A program that reads an input and tells whether the statement allows it. `tools/validation.py` runs it."""

    program: Program
    protocol: Literal["testlib", "icpc", "python"] = "testlib"
    args: tuple[str, ...] = ()


Command = tuple[str, ...]
"""A generator's arguments, without its name."""


@dataclass(frozen=True)
class Generator:
    """A program that prints one input for each command. `tools/generation.py` runs it."""

    program: Program
    commands: tuple[Command, ...] = ()
    protocol: Literal["testlib", "python"] = "testlib"


@dataclass(frozen=True)
class Attribution:
    title: str = ""
    site: str = ""
    """Where the problem was set, such as `Codeforces`."""
    credit: str = ""
    """The data set or the authors that an export must credit."""


@dataclass(frozen=True)
class Policy:
    """How far hardcase trusts what a problem brings. The defaults suit a row of a data set."""

    keep_tests: bool = False
    """All of the problem's tests stay in its suite, unchanged and in order."""
    keep_checker: bool = False
    """The checker was chosen on purpose, even if it is the default comparison."""
    screen_statement: bool = True
    """The statement is checked for being complete. A package's statement may be a PDF, which cannot be."""
    holdout: float = 0.3
    """The share of labelled programs that is held out, unless `--holdout` gives another."""
    time_headroom: float = 2.0
    """The time limit is raised until it is this many times the time of a typical correct program."""


SETTER_POLICY = Policy(keep_tests=True, keep_checker=True, screen_statement=False, holdout=0.0, time_headroom=1.0)
"""For a contest package, which a problem setter has checked."""

Status = Literal["ready", "weak", "dropped", "failed", "waiting"]


@dataclass(frozen=True)
class Assessment:
    """What a RUN or a data set says about the quality of the problem's tests."""

    status: Status | None = None
    """The status of these tests in the RUN that they come from. It is None for any other source."""
    reason: str = ""
    """Why the status is not `ready`."""
    held_out: frozenset[str] | None = None
    """The digests of the programs that had no influence on a RUN's tests."""
    tpr: float | None = None
    tnr: float | None = None
    rated_programs: tuple[int, int] | None = None
    """How many correct and incorrect programs the rates were measured on, if that is known."""

    @property
    def weak(self) -> str:
        """Why the tests are not fit for training. It is empty unless the status is `weak`."""
        return self.reason if self.status == "weak" else ""


@dataclass(frozen=True)
class SourceRow:
    """What an export needs of the row that a problem was read from."""

    layout: str
    values: str
    """The row as JSON. Its lists of tests are cut to one, and it has only the extra columns if it cannot be written."""
    extra: tuple[str, ...] = ()
    """The names of the columns that the layout does not read."""
    columns: tuple[tuple[str, str], ...] = ()
    """The fields and the columns that `--column` named."""


@dataclass(frozen=True)
class Problem:
    id: str
    statement: str
    tests: tuple[Test, ...] = ()
    limits: Limits = Limits()
    checker: Checker = Comparison()
    """The `default` comparison means that the problem brings no checker. It follows the statement."""
    validators: tuple[Validator, ...] = ()
    """An input is valid when all of them accept it."""
    generators: tuple[Generator, ...] = ()
    correct: tuple[Program, ...] = ()
    incorrect: tuple[Program, ...] = ()
    interface: Interface = StandardInput()
    unsupported: str = ""
    """Why hardcase cannot judge this problem at all, such as `interactive problem`."""
    attribution: Attribution = Attribution()
    policy: Policy = Policy()
    assessment: Assessment = Assessment()
    source_row: SourceRow | None = field(default=None, compare=False, repr=False)
    """Only `forge` and `export` keep it."""

    def __post_init__(self) -> None:
        if isinstance(self.checker, Comparison) and self.checker.kind == "default":
            object.__setattr__(self, "checker", self.checker.under(self.statement))
        for label, programs in (("correct", self.correct), ("incorrect", self.incorrect)):
            if not all(program.old_dialect for program in programs):
                marked = tuple(p if p.old_dialect else replace(p, old_dialect=True) for p in programs)
                object.__setattr__(self, label, marked)

    @cached_property
    def task(self) -> Task:
        return Task(self.interface, self.checker, self.limits)

    @property
    def samples(self) -> tuple[Test, ...]:
        return tuple(test for test in self.tests if test.origin == "sample")

    @property
    def trusted_tests(self) -> tuple[Test, ...]:
        return tuple(test for test in self.tests if test.trusted)

    @property
    def unjudgeable(self) -> str:
        """Why no program can be judged, if that is so: the problem is unsupported, or its RUN has no suite for it."""
        status, reason = self.assessment.status, self.assessment.reason
        return f"{status}: {reason}" if status in ("dropped", "failed", "waiting") else self.unsupported

    @property
    def brings_checker(self) -> bool:
        return self.policy.keep_checker or isinstance(self.checker, CustomChecker) or self.checker.kind != "default"
