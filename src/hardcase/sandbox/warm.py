"""The warm interpreter: a script for the judged programs' Python, which may be older than ours. Nothing imports it.

Its arguments are the spawner library, the modules to load ahead, the folders of packages, and the socket. It then
stays inside `serve`, and never reads a program or a test. Each run is a fork that returns from there.
"""

import atexit
import builtins
import collections
import collections.abc
import ctypes
import fractions
import gc
import io
import marshal
import math
import os
import random
import site
import sys
import threading
import time

IMAGE = 6  # as in native/spawner.c


def restore_old_names() -> None:
    """Restore names that Python has removed, which accepted programs from before 3.10 use."""
    vars(fractions).setdefault("gcd", math.gcd)
    vars(time).setdefault("clock", time.process_time)
    for name in collections.abc.__all__:
        if name != "ByteString":
            vars(collections).setdefault(name, getattr(collections.abc, name))


def compile_stdin(name: str) -> None:
    try:
        code = compile(sys.stdin.read(), name, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, MemoryError, RecursionError) as error:
        sys.excepthook(type(error), error.with_traceback(None), None)
        raise SystemExit(1) from None
    sys.stdout.buffer.write(marshal.dumps(code))


def run_image() -> None:
    if sys.argv[0] == "--old-names":
        del sys.argv[0]
        restore_old_names()
    code = marshal.loads(os.read(IMAGE, os.fstat(IMAGE).st_size))
    os.close(IMAGE)
    for reseed in reseeders:
        reseed()
    module = sys.modules["__main__"] = type(sys)("__main__")
    module.__file__ = sys.argv[0]
    vars(module)["__builtins__"] = builtins
    exec(code, vars(module))


def run() -> int:
    try:
        if sys.argv[0] == "--compile":
            compile_stdin(sys.argv[1])
        else:
            run_image()
    except SystemExit as request:
        if request.code is None or isinstance(request.code, int):
            return (request.code or 0) & 255
        print(request.code, file=sys.stderr)
        return 1
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
        return 1
    return 0


def flush_standard_streams() -> bool:
    worked = True
    for stream in (sys.stdout, sys.stderr):
        try:
            if stream is not None and not getattr(stream, "closed", False):
                stream.flush()
        except Exception:
            worked = worked and stream is not sys.stdout
    return worked


def flush_all(files: "list[io.IOBase]") -> None:
    for file in files:
        try:
            file.flush()
        except Exception:
            continue  # closed, which the interpreter also passes over in silence


def open_files() -> "list[io.IOBase]":
    return [thing for thing in gc.get_objects() if type(thing) in BUFFERED]


def finish(status: int) -> None:
    """Exit as the interpreter would, but tear down only what the program made. A full shutdown is much slower."""
    if len(threading._active) > 1 or threading._limbo:  # type: ignore[attr-defined]
        threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    if not flush_standard_streams():
        status = 120
    # The collector may close a file before the buffer above it, so they are flushed first.
    flush_all(open_files())
    sys.stdin, sys.stdout, sys.stderr = streams
    while len(sys.modules) > module_count:
        sys.modules.popitem()
    sys.modules["__main__"] = sys
    gc.collect()
    flush_all([*open_files(), *streams[1:]])  # type: ignore[list-item]
    end(status)


library, modules, packages, channel = sys.argv[1:]
sys.path[0] = "../program"
sys.path += filter(None, packages.split(os.pathsep))
site.setquit()
site.sethelper()
site.setcopyright()
for module_name in modules.split():
    __import__(module_name)
compile("", "", "exec")  # the first call builds the classes of the syntax tree, which costs more than a run
sys.path_importer_cache.pop("../program", None)

BUFFERED = frozenset((io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom))
reseeders = [random.seed] + ([sys.modules["numpy.random"].seed] if "numpy.random" in sys.modules else [])
streams = sys.stdin, sys.stdout, sys.stderr
this_script = sys.modules["__main__"]
module_count = len(sys.modules)
sys.setrecursionlimit(sys.getrecursionlimit() + 4)  # for this script's own frames

# PyDLL keeps the interpreter's lock through the fork. With no other thread, the child then has nothing to repair.
spawner = ctypes.PyDLL(library)
arguments = memoryview((ctypes.c_char * 2**16).in_dll(spawner, "arguments"))
serve, end = spawner.serve, spawner.end_run
gc.collect()
gc.freeze()  # or a collection in the child would write to, and so copy, every page of ours

size = serve(int(channel))
sys.argv = str(arguments[: size - 1], "utf-8").split("\0")
try:
    finish(run())
finally:
    end(1)
