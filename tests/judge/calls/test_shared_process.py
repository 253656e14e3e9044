"""Many tests may run in one process, and one test's state must still never reach the next."""

import subprocess
import sys
from pathlib import Path

import pytest
from calling import judge, verdicts

import hardcase.judge.calls

LEAKS = {
    "a global": "seen = []\ndef f(): seen.append(1); return len(seen)",
    "a default argument": "def f(seen=[]): seen.append(1); return len(seen)",
    "a cache": "@cache\ndef box(): return []\ndef f(): box().append(1); return len(box())",
    **{
        f"an attribute of {target}": f"""
def f():
    x = {target}
    x.n = 2 if hasattr(x, 'n') else 1
    return x.n"""
        for target in ("math", "Counter", "ListNode", "nlargest", "type(TreeNode())", "Any", "re.match")
    },
    "a method's self": """
class A:
    def put(self): self.n = 1
def f():
    old = hasattr(Counter, 'n'); A.put(Counter); return 1 + old""",
    "a loop's target": "def f():\n    old = hasattr(Counter, 'n')\n    for Counter.n in [1]: pass\n    return 1 + old",
    "setattr": "def f():\n    old = hasattr(math, 'n'); setattr(math, 'n', 1); return 1 + old",
    "a library's __init__": "def f():\n    old = hasattr(Counter, 'val'); ListNode.__init__(Counter); return 1 + old",
    "the built-ins": "def f():\n    __builtins__['n'] = __builtins__.get('n', 0) + 1; return __builtins__['n']",
    "sys.path": "def f():\n    sys.path.append('x'); return sys.path.count('x')",
    "a name from import *": "from sys import *\ndef f():\n    path.append('x'); return path.count('x')",
    "a module's __dict__": "from math import __dict__ as d\ndef f():\n    d['n'] = d.get('n', 0) + 1; return d['n']",
    "a generator's frame": """
def f():
    d = (x for x in ()).gi_frame.f_builtins; d['n'] = d.get('n', 0) + 1; return d['n']""",
    "a class pattern": """
def f():
    match nlargest:
        case object(__globals__=d): d['n'] = d.get('n', 0) + 1
    return d['n']""",
    "the random seed": "def f():\n    old = random.random() == 0.8444218515250481; random.seed(0); return 1 + old",
    "the recursion limit": """
def g(n): return n and g(n - 1)
def f():
    g(500); sys.setrecursionlimit(200); return 1""",
    "the cache of re": """
class Grab:
    def __eq__(self, other): self.d = other; return True
def f():
    grab = Grab(); re.compile('(?P<a>b)').groupindex == grab
    grab.d['n'] = grab.d.get('n', 0) + 1
    return grab.d['n']""",
    "the cache of typing": """
class Key:
    def __call__(self): pass
    def __hash__(self): return 1
    def __eq__(self, other):
        if hasattr(other, 'met'): other.met = 2
        return other is self
def f():
    key = Key(); key.met = 1; List[key]
    return key.met""",
    "copy's __reduce__": """
class A:
    def __reduce__(self): return (lambda: Counter), (), (None, {'n': 1})
def f():
    old = hasattr(Counter, 'n'); copy.copy(A()); return 1 + old""",
    "the memo of deepcopy": """
class A: pass
def f():
    old = hasattr(Counter, 'n'); a = A(); a.x = 1; memo = {}; deepcopy(a, memo)
    for fields in memo[id(memo)]:
        if type(fields) is dict: fields['__reduce_ex__'] = lambda _: ((lambda: Counter), (), (None, {'n': 1}))
    copy.copy(a)
    return 1 + old""",
    "a pattern that is compiled already": "def f():\n    s = ''.join('xyz'); return 2 - (re.compile(s).pattern is s)",
    "a name that is interned already": """
def f():
    s = 'xyz' + str(12); return 2 - (namedtuple('A', [s])._fields[0] is s)""",
    "a file": "def f():\n    with open('n', 'a+') as file:\n        file.write('x'); return file.tell()",
}


@pytest.mark.parametrize("name", LEAKS)
def test_state_does_not_reach_the_next_test(executor, name):
    assert verdicts(executor, LEAKS[name], [([], 1)] * 3) == "AC AC AC"


def test_an_ordinary_program_shares_a_process_and_an_unusual_one_does_not(executor):
    source = """
from typing import *
from collections import Counter
from sortedcontainers import SortedList
import heapq, re
class Solution:
    def f(self, xs: Optional[List[int]]) -> int:
        self._best = heapq.nsmallest(1, Counter(re.findall("a", "{}".format(xs))))
        return id(self)
"""

    def addresses(source):
        """A fork starts from the same memory each time, and a shared process does not."""
        return len({test.output for test in judge(executor, source, [([[1]], 0)] * 20, keep_outputs=True).tests})

    kept = source.replace("return id(self)", "self.me = self; return id(self)")
    assert addresses(kept) > 15
    assert addresses(kept + "import os") < 5


def test_nothing_that_a_program_can_reach_can_be_changed_in_place():
    """Follows every attribute that the screening lets a program read. Run apart, since a stand-in ends the process."""
    script = """
import types
import sys
from harness import restricted, screening, scripts
scripts.run_script(compile("import sys", "", "exec"), b"")
sys.stdout = sys.__stdout__
waiting, seen = [*restricted.NAMES.values(), *restricted._MODULES.values(), *scripts._NAMES.values()], {}
waiting += [scripts._streams[2].stdin, scripts._streams[2]]
for depth in range(4):
    found = []
    for thing in waiting:
        if seen.get(id(thing)) is not thing:
            seen[id(thing)] = thing
            names = vars(thing) if issubclass(type(thing), restricted.StandIn) else dir(thing)
            found += [getattr(thing, n, None) for n in names if n[0] != "_" and n not in screening._REFLECTION]
    waiting = found
changeable = (list, dict, set, bytearray, types.ModuleType, types.MappingProxyType, types.FrameType, types.CodeType)
print(len(seen) > 500, [type(thing) for thing in seen.values() if issubclass(type(thing), changeable)])
"""
    folder = Path(hardcase.judge.calls.__file__).parent
    done = subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("True []\n", "")
