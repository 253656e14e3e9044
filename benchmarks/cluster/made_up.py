"""Small problems that share their programs and tools, but not their generator's commands."""

import json
from pathlib import Path

STATEMENT = "Given an integer n (1 <= n <= 1000000000), print twice n."
VALIDATOR = """#include "testlib.h"
int main(int argc, char** argv) {
    registerValidation(argc, argv);
    inf.readInt(1, 1000000000, "n");
    inf.readEoln();
    inf.readEof();
}
"""
GENERATOR = """#include "testlib.h"
int main(int argc, char** argv) {
    registerGen(argc, argv, 1);
    int least = opt<int>("least"), most = opt<int>("most");
    println(rnd.next(least, most));
}
"""
_PROGRAM = '#include <stdio.h>\nint main() {{ {0} n; scanf("{1}", &n); printf("{1}\\n", ({0})({2})); }}\n'
CORRECT = (_PROGRAM.format("int", "%d", "n + n"), _PROGRAM.format("long long", "%lld", "n << 1"))
INCORRECT = (_PROGRAM.format("short", "%hd", "n + n"),)


def row(number: int) -> dict[str, object]:
    """In the layout of CodeContests+."""
    ranges = ((2, 10 + number), (10**8, 10**9 - number))
    return {
        "id": f"twice-{number}",
        "source": "made up",
        "description": STATEMENT,
        "time_limit": 2000,
        "memory_limit": 256,
        "validator": VALIDATOR,
        "generator": GENERATOR,
        "generator_cmd": "\n".join(f"./gen -least {least} -most {most}" for least, most in ranges),
        "correct_submissions": [{"code": code, "language": "cpp"} for code in CORRECT],
        "incorrect_submissions": [{"code": code, "language": "cpp"} for code in INCORRECT],
        "test_cases": [{"input": "1\n", "output": "2\n"}],
    }


def write_source(path: Path, problems: int) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps(row(number)) + "\n" for number in range(problems))
    return path
