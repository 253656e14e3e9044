from dataclasses import replace

import pytest
from largest_problem import AS_TEXT, BARE, CORRECT, SAMPLE
from supervised import python

from hardcase.blob import Blob
from hardcase.problem import Limits, Program, Test
from hardcase.quality.matrix import Fault, KillMatrix

pytestmark = pytest.mark.slow

TESTS = (SAMPLE, Test("ten", Blob("2\n9 10\n"), Blob("10\n")))


def rows(executor, *faults, problem=BARE):
    matrix = KillMatrix(executor, executor, problem)
    matrix.add(TESTS, faults)
    return {fault.program.name: "".join(matrix.cell(fault, test) for test in TESTS) for fault in matrix.faults}


def test_faults_that_tell_nothing_are_dropped(executor):
    useless = [python("print(0)", "fails all"), python("print(", "broken"), Program("", "cobol", "no toolchain")]
    faults = [Fault(program, "labelled") for program in (*useless, AS_TEXT, CORRECT[0])]
    loops = Fault(python("while input() == '2':\n    while True: pass\nprint(5)", "loops"), "mutant")
    assert rows(executor, *faults, loops) == {"as_text.py": ".x", "builtin.py": ".."}


def test_a_time_between_the_limit_and_twice_it_is_no_kill(executor):
    def taking(seconds):
        wait = f"import time\nif input() == '2':\n    while time.process_time() < {seconds}: pass\n"
        return Fault(python(wait + "print(max(map(int, input().split())))", str(seconds)), "labelled")

    problem = replace(BARE, limits=Limits(seconds=0.3))
    assert rows(executor, taking(0.45), taking(9), problem=problem) == {"0.45": ".?", "9": ".x"}


def test_a_slow_fault_goes_straight_to_the_largest_cheap_test(executor):
    wait = "import time\nn = int(input())\nwhile time.process_time() < n / 16: pass\n"
    fault = Fault(python(wait + "print(max(map(int, input().split())))"), "model")
    tests = [Test(str(n), Blob(f"{n}\n{' '.join('1' * n)}\n"), Blob("1\n")) for n in (4, 5, 6, 50)]
    matrix = KillMatrix(executor, executor, replace(BARE, limits=Limits(seconds=0.4)))
    matrix.add(tests, [fault])
    assert "".join(matrix.cell(fault, test) for test in tests) == "???x"
