"""A small problem, and a scripted model that knows it."""

from dataclasses import replace
from zlib import crc32

from supervised import python

from hardcase.agents.replay import ReplayModel, RepliesPending
from hardcase.blob import Blob
from hardcase.llm.protocol import Reply
from hardcase.problem import Generator, Limits, Problem, Program, Test, Validator

STATEMENT = "Given n (1 ≤ n ≤ 50) and then n integers (-1000 ≤ a_i ≤ 1000), print the largest."
VALIDATOR = """#include "testlib.h"
int main(int argc, char** argv) {
    registerValidation(argc, argv);
    int n = inf.readInt(1, 50, "n");
    inf.readEoln();
    inf.readInts(n, -1000, 1000, "a");
    inf.readEoln();
    inf.readEof();
}
"""
GENERATOR = """#include "testlib.h"
int main(int argc, char** argv) {
    registerGen(argc, argv, 1);
    int n = opt<int>("n", 5), hi = opt<int>("hi", 9);
    std::vector<int> a(n);
    for (int& x : a) x = rnd.next(1, std::max(hi, 1));
    println(n);
    println(a);
}
"""
PITFALLS = """import random

def solve(text):
    return str(max(map(int, text.split()[1:])))

WRONG = [lambda text: text.split()[-1]]
FIVE_MORE = [lambda text, skipped=str(n): solve(text + ' ' + skipped) for n in range(3, 8)]
CASES = {"a pair": lambda: f"2\\n{random.randint(1, 9)} {random.randint(1, 9)}\\n"}
"""
COMMANDS = ("gen -n 2 -hi 5", "gen -n 6 -hi 50", "gen -n 20 -hi 500", "gen -n 50 -hi 1000")
"""None gives a negative number."""

CORRECT = (
    python("input()\nprint(max(map(int, input().split())))", "builtin.py"),
    python("import sys\nwords = sys.stdin.read().split()[1:]\nprint(sorted(int(w) for w in words)[-1])", "sorts.py"),
    python(
        "n = int(input())\nbest = -1001\nfor x in input().split():\n    if int(x) > best:\n        best = int(x)\n"
        "print(best)",
        "loop.py",
    ),
    python(
        "def f(_, *r):\n    return -min(-v for v in r)\nprint(f(*[int(t) for t in open(0).read().split()]))", "min.py"
    ),
)
FROM_ZERO = python("k = input()\nrow = [0] + [eval(s) for s in input().split(' ')]\nprint(max(row))", "from_zero.py")
AS_TEXT = python("import sys\nsys.stdin.readline()\nsys.stdout.write(max(sys.stdin.readline().split()))", "as_text.py")
RARE = python(
    "from zlib import crc32\nfirst, line = input(), input()\nz = max(int(q) for q in line.split())\n"
    f"print(z + (crc32(line.encode()) == {crc32(b'613 -207 88')}))",
    "rare.py",
)
"""No search finds the one input that it fails."""
RARE_INPUT = "3\n613 -207 88\n"

SAMPLE = Test("sample", Blob("3\n1 5 2\n"), Blob("5\n"), "sample")
BARE = Problem("largest", STATEMENT, (SAMPLE,), Limits(seconds=1), correct=CORRECT, incorrect=(FROM_ZERO, AS_TEXT))
TOOLED = replace(
    BARE,
    validators=(Validator(Program(VALIDATOR, "cpp", "validator.cpp")),),
    generators=(Generator(Program(GENERATOR, "cpp", "generator.cpp"), tuple(tuple(c.split()[1:]) for c in COMMANDS)),),
)


def fenced(tag, body):
    return f"```{tag}\n{body.strip()}\n```\n"


def generator_reply(commands=COMMANDS):
    return fenced("cpp", GENERATOR) + fenced("commands", "\n".join(commands))


REPLIES = {
    "screen": fenced("screen", "fit"),
    "validator": fenced("cpp", VALIDATOR),
    "constraints": fenced("python", "INVALID = {'n is 0': '0\\n\\n'}\nVALID = {'one': '1\\n7\\n'}"),
    "checker": fenced("comparison", "integers"),
    "generator": generator_reply(),
    "faults": fenced("python3", "input()\nprint(max(map(int, input().split()), key=abs))"),
    "pitfalls": fenced("python", PITFALLS + "WRONG += FIVE_MORE"),
    "hacker": fenced("input", RARE_INPUT),
    "solution": fenced("python", "input()\nprint(max(int(word) for word in input().split()))"),
    "brute": fenced("python", "input()\na = [*map(int, input().split())]\nprint(*{x for x in a if x >= max(a)})"),
}
_MARKS = {
    "screen": "```screen",
    "constraints": "INVALID",
    "validator": "Write the input validator",
    "checker": "Decide how a program's output",
    "generator": "Write a test generator",
    "faults": "nearly correct",
    "pitfalls": "Judges accept many wrong programs",
    "hacker": "Find its mistake",
    "solution": "Write a correct solution",
    "brute": "deliberately naive brute force",
}


def agent_of(messages):
    return next(agent for agent, mark in _MARKS.items() if mark in messages[0]["content"])


def scripted(messages):
    """For `ScriptedServer`."""
    return REPLIES[agent_of(messages)]


class Script:
    """A model. Each agent has its replies in turn, and after them the good one."""

    def __init__(self, good=REPLIES, **replies):
        self._good = good
        self._replies = {agent: list(texts) for agent, texts in replies.items()}
        self.requests = []

    def ask(self, request):
        self.requests.append(request)
        agent = request.id.partition("-")[0]
        reply = (self._replies.get(agent) or [self._good[agent]]).pop(0)
        return (
            replace(reply, id=request.id) if isinstance(reply, Reply) else Reply(request.id, reply, False, "", 100, 50)
        )

    def to(self, agent):
        """The last message of each request of that agent."""
        return [request.messages[-1].content for request in self.requests if request.id.startswith(agent)]

    def run(self, problem, agent, **options):
        replies = {}
        while True:
            desk = ReplayModel(problem, replies, **options)
            try:
                return agent(desk)
            except RepliesPending:
                replies.update({key: self.ask(question.request) for key, question in desk.open.items()})


def write_folder(path, problem=BARE):
    files = {"statement.md": problem.statement}
    for test in problem.tests:
        files |= {f"samples/{test.name}.in": test.input.text(), f"samples/{test.name}.ans": test.answer.text()}
    files |= {f"correct/{program.name}": program.source for program in problem.correct}
    files |= {f"incorrect/{program.name}": program.source for program in problem.incorrect}
    if problem.validators:
        files |= {"validator.cpp": VALIDATOR, "generator.cpp": GENERATOR, "commands.txt": "\n".join(COMMANDS)}
    for name, text in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text)
    return path
