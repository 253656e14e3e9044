"""Writes problems that a 135M model can sometimes solve, in the CodeContests layout."""

import json
import sys

PROBLEMS = {
    "double": ("Read an integer with int(input()) and print it multiplied by 2.", lambda n: 2 * n),
    "square": ("Read an integer with int(input()) and print its square.", lambda n: n * n),
    "next": ("Read an integer with int(input()) and print it plus 1.", lambda n: n + 1),
    "same": ("Read an integer with int(input()) and print it.", lambda n: n),
}


def tests(solve, inputs):
    return {"input": [f"{n}\n" for n in inputs], "output": [f"{solve(n)}\n" for n in inputs]}


with open(sys.argv[1], "w") as file:
    for name, (statement, solve) in PROBLEMS.items():
        suite = {"public_tests": tests(solve, [3]), "private_tests": tests(solve, [0, 1, 2, 10, -7, 123456])}
        print(json.dumps({"name": name, "description": statement, **suite}), file=file)
