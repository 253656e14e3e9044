"""Runs in the sandbox: loads a script of pitfalls, and draws its inputs or tries its wrong solutions.

Work is counted in steps and not in seconds, so that the same calls are given up on every machine.
"""

import ast
import io
import json
import operator
import random
import sys
from collections.abc import Callable, Iterator
from typing import Any

_LOADING_STEPS = 10_000_000
_CALL_STEPS = 30_000
_SOLVE_STEPS, _WRONG_STEPS = 500_000, 60_000
"""What `solve`, and each wrong solution, may spend on all inputs."""
_ITEMS_PER_STEP = 20
"""Built-in code handles about this many items in the time of one step."""
_READING_ALL = ("sum", "min", "max", "list", "tuple", "set", "sorted")
_GROWING = {ast.Mult: "mul", ast.Pow: "pow", ast.LShift: "lshift"}

_steps_left = 0
_seed = random.seed


class _OutOfSteps(BaseException):
    """The script's `except Exception` must not catch it."""


class _Seeded(random.Random):
    """Takes its seed from the module's generator, and not from the system, when the script gives none."""

    def seed(self, a: Any = None, version: int = 2) -> None:
        super().seed(random.getrandbits(64) if a is None else a, version)


def _step(count: int = 1) -> bool:
    global _steps_left
    _steps_left -= count
    if _steps_left < 0:
        raise _OutOfSteps
    return True


def _counted(items: range) -> range:
    _step(len(items) // _ITEMS_PER_STEP)
    return items


def _grown(operation: str, left: Any, right: Any) -> Any:
    """Count the size of a repeated list, a power or a shift before it is computed."""
    if type(right) is int and right > 0 and (operation != "mul" or isinstance(left, list | str)):
        _step(right // _ITEMS_PER_STEP)
    return getattr(operator, operation)(left, right)


def _call_of(helper: Callable[..., Any], *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(f"<{helper.__name__}>", ast.Load()), list(arguments), [])


class _StepCounter(ast.NodeTransformer):
    """Adds a step to each loop and function, and steps for the built-in operations that can take very long."""

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        match node:
            case ast.For() | ast.While() | ast.FunctionDef():
                node.body.insert(0, ast.Expr(_call_of(_step)))
            case ast.comprehension():
                node.ifs.insert(0, _call_of(_step))
            case ast.Call(ast.Name(name), [ast.Call(ast.Name("range")) as numbers]) if name in _READING_ALL:
                node.args = [_call_of(_counted, numbers)]
            case ast.BinOp(ast.List() | ast.Constant(), ast.Mult()) | ast.BinOp(op=ast.Pow() | ast.LShift()):
                return _call_of(_grown, ast.Constant(_GROWING[type(node.op)]), node.left, node.right)
        return node


def _load(source: str) -> dict[str, Any]:
    global _steps_left
    tree = ast.fix_missing_locations(_StepCounter().visit(ast.parse(source)))
    script: dict[str, Any] = {f"<{helper.__name__}>": helper for helper in (_step, _counted, _grown)}
    script["__name__"], _steps_left = "pitfalls", _LOADING_STEPS
    _seed(0)
    vars(random).update(Random=_Seeded, SystemRandom=_Seeded, seed=lambda a=None: a is None or _seed(a))
    exec(compile(tree, "pitfalls.py", "exec"), script)
    return script


def _call(steps: int, function: Callable[..., Any], *arguments: str) -> tuple[str | None, int]:
    """Return the result as text, and the steps that it took. A crash gives "", and too much work gives None."""
    global _steps_left
    _steps_left = steps
    try:
        return str(function(*arguments)), steps - _steps_left
    except (_OutOfSteps, MemoryError, RecursionError):
        return None, steps
    except (Exception, SystemExit):
        return "", steps - _steps_left


def _draws(script: dict[str, Any], seed: str, cases: int, draws: int, most_bytes: int) -> Iterator[list[str]]:
    """Yield the name of a case with each input that it gives."""
    _seed(seed)
    for name, case in list(script["CASES"].items())[:cases] * draws:
        text = _call(_CALL_STEPS, case)[0] if callable(case) else str(case)
        if text and len(text) <= most_bytes:
            yield [str(name)[:200], text]


def _failures(script: dict[str, Any], inputs: list[str], most_wrong: int) -> Iterator[list[int]]:
    """Yield, for each wrong solution, the indices of the inputs on which it differs from `solve`."""
    solved, left = [], _SOLVE_STEPS
    for index, text in enumerate(inputs):
        output, steps = _call(min(_CALL_STEPS, left), script["solve"], text)
        left -= steps
        if output:
            solved.append((steps, index, output.split()))
    solved.sort()
    wrong = script["WRONG"]
    for function in list(wrong.values() if isinstance(wrong, dict) else wrong)[:most_wrong]:
        failed, left = [], _WRONG_STEPS
        for usual, index, expected in solved:
            output, steps = _call(min(10 * usual + 2000, left), function, inputs[index])
            left -= steps
            if output is not None and output.split() != expected:
                failed.append(index)
        yield failed


if __name__ == "__main__":
    request, printed, sys.stdout = json.load(sys.stdin), sys.stdout, io.StringIO()
    loaded = _load(request.pop("source"))
    if missing := [name for name in ("solve", "WRONG", "CASES") if name not in loaded]:
        sys.exit(f"It does not define {' or '.join(missing)}.")
    for line in _failures(loaded, **request) if "inputs" in request else _draws(loaded, **request):
        print(json.dumps(line), file=printed, flush=True)
