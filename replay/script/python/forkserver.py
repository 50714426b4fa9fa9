"""Run `python -m MODULE` over and over without paying for the interpreter's start.

The server imports the standard library and then only forks and waits. It never
sees a request or a program. Each child confines itself, takes one request from
standard input (a socket), and becomes the program. The server writes one line
to standard output for each: the child's wait status.

Arguments: the program's folder, the child's seccomp filter in hex, and the
number in that filter which stands for the child's process id.
"""

from __future__ import annotations

import sys

del sys.path[0]  # the test's folder

import _signal  # type: ignore[import-not-found]
import _socket
import _thread
import atexit
import contextlib
import ctypes
import gc
import importlib
import io
import marshal
import os
import resource
import runpy
import select
import types
from typing import NoReturn

# What small command-line programs import. The rest is imported as usual.
PRELOADED = """
    __future__ _strptime argparse calendar collections configparser contextlib csv dataclasses
    datetime decimal difflib enum functools itertools json locale math pathlib re shlex shutil
    sqlite3 string tempfile textwrap typing unicodedata uuid encodings.utf_8_sig encodings.ascii
"""

PR_SET_PDEATHSIG, PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 1, 22, 2
MAX_REQUEST = 1 << 17
OPEN_FILES = 64

# module, arguments, changes to the environment, CPU seconds, resource limits
Request = tuple[bytes, list[bytes], list[bytes], float, list[tuple[int, int, int]]]


class Filter(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


prctl = ctypes.CDLL(None, use_errno=True).prctl
prctl.argtypes = (ctypes.c_int, ctypes.c_ulong, ctypes.c_void_p)
FILTER = bytes.fromhex(sys.argv[2])
OWN_PID = int(sys.argv[3]).to_bytes(4, sys.byteorder)
SERVER = os.getpid()
child = 0

other_descriptors = select.poll()
for descriptor in range(3, OPEN_FILES):
    other_descriptors.register(descriptor, 0)


def warm_up() -> None:
    """Import, and fill the caches of compiled expressions that first use would."""
    for name in PRELOADED.split():
        try:
            importlib.import_module(name)
        except ImportError:
            pass
    import argparse
    import time

    for _ in range(20):  # enough for the interpreter to specialise the code
        parser = argparse.ArgumentParser(prog="warm")
        command = parser.add_subparsers(dest="command").add_parser("up", help="help")
        command.add_argument("one")
        command.add_argument("--two")
        command.add_argument("--three", action="store_true")
        parser.parse_args(["up", "1", "--two", "2", "--three"])
    parser.format_help()
    time.strptime("2000-01-01", "%Y-%m-%d")
    sys.path_importer_cache.pop("", None)


def stop(_number: int, _frame: types.FrameType | None) -> NoReturn:
    """Leave only once the child has gone, so that its folder can be emptied."""
    try:
        if child:
            os.kill(child, _signal.SIGKILL)
            os.waitpid(child, 0)
    finally:
        os._exit(0)


def serve() -> None:
    """Return in each child. The server itself never returns."""
    global child
    _signal.signal(_signal.SIGTERM, stop)
    os.write(1, " ".join({name.partition(".")[0] for name in sys.modules}).encode() + b"\n")
    gc.collect()
    gc.freeze()  # a collection in a child would otherwise copy every page
    while child := os.fork():
        status = os.waitpid(child, 0)[1]
        if not FILTER:  # only an unconfined program can have children
            try:
                os.killpg(child, _signal.SIGKILL)
            except OSError:
                pass
        child = 0
        os.write(1, b"%d\n" % status)


def confine() -> None:
    _signal.signal(_signal.SIGTERM, _signal.SIG_DFL)
    os.setpgid(0, 0)
    failed = prctl(PR_SET_PDEATHSIG, _signal.SIGKILL, None) or os.getppid() != SERVER
    if FILTER and not failed:
        instructions = FILTER.replace(OWN_PID, os.getpid().to_bytes(4, sys.byteorder))
        program = Filter(len(instructions) // 8, instructions)
        failed = prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(program))
    if failed:
        raise OSError(ctypes.get_errno(), "cannot confine a child")


def take_request() -> str:
    """Make this process what `python -m` would be, and return the module's name."""
    data, ancillary, _, _ = requests.recvmsg(MAX_REQUEST, _socket.CMSG_SPACE(12))
    if not data:
        os._exit(0)
    request: Request = marshal.loads(data)
    module, arguments, variables, seconds, limits = request
    for variable in variables:
        name, equals, value = variable.partition(b"=")
        os.environb[name] = value
        if not equals:
            del os.environb[name]
    sys.argv[:] = ["-m", *map(os.fsdecode, arguments)]
    if hasattr(sys, "orig_argv"):
        sys.orig_argv[1:] = ["-m", os.fsdecode(module), *sys.argv[1:]]
    for kind, soft, hard in limits:
        resource.setrlimit(kind, (soft, hard))
    _signal.setitimer(_signal.ITIMER_PROF, seconds)
    # This also closes the way to the server, so it comes last.
    requests.detach()
    for number, received in enumerate(memoryview(ancillary[0][2]).cast("i")):
        os.dup2(received, number)
        os.close(received)
    if os.isatty(1) and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    return os.fsdecode(module)


def needs_shutdown() -> bool:
    """Say whether skipping the interpreter's shutdown could be noticed.

    It is the dearest part of a run, since it touches every page of the server.
    """
    if _thread._count() or atexit._ncallbacks() != EXIT_HANDLERS:
        return True
    if sys.stdout is not sys.__stdout__ or sys.stderr is not sys.__stderr__:
        return True
    objects = gc.get_objects()  # only what the program made; the rest is frozen
    kinds = set(map(type, objects))
    finalised = {kind for kind in kinds if kind is CONNECTION or hasattr(kind, "__del__")} - {io.StringIO, io.BytesIO}
    unfinished = [each for each in objects if type(each) in finalised and not (type(each) in FILES and each.closed)]
    if any(type(each) is not CONNECTION for each in unfinished):
        return True
    del objects  # a statement held here would keep its database open
    for connection in unfinished:  # all that the shutdown would do
        connection.close()
    return len(other_descriptors.poll(0)) != OPEN_FILES - 3


def leave(code: object) -> None:
    """Exit at once if that is the same as exiting properly."""
    with contextlib.suppress(Exception):  # a proper exit will meet it again, and report it
        if (code is None or type(code) is int and 0 <= code < 256) and not needs_shutdown():
            sys.stdout.flush()
            sys.stderr.flush()
            EXIT(code or 0)


def hide_own_frame() -> None:
    """Keep this file out of the traceback that the interpreter is about to print."""
    hook = sys.excepthook

    def report(kind: type[BaseException], error: BaseException, trace: types.TracebackType | None) -> None:
        trace = trace and trace.tb_next
        sys.excepthook = hook
        hook(kind, error.with_traceback(trace), trace)

    sys.excepthook = report


warm_up()
requests = _socket.socket(fileno=0)
EXIT, EXIT_HANDLERS = os._exit, atexit._ncallbacks()
CONNECTION = getattr(sys.modules.get("sqlite3"), "Connection", None)
FILES = {io.FileIO, io.BufferedReader, io.BufferedWriter, io.BufferedRandom, io.TextIOWrapper}
os.environ["PYTHONPATH"] = sys.argv[1]
sys.path[:0] = [os.getcwd(), sys.argv[1]]
serve()
try:
    confine()
    program_name = take_request()
except BaseException as problem:
    os.write(1, f"{problem!r}\n".encode())  # in place of a status, so that it is not blamed on the program
    raise

# The program gets a __main__ of its own, which the shutdown finalises as usual.
this_module = sys.modules["__main__"]
sys.modules["__main__"] = types.ModuleType("__main__")
vars(sys.modules["__main__"]).update(__builtins__=sys.modules["builtins"], __annotations__={})
try:
    runpy._run_module_as_main(program_name)  # type: ignore[attr-defined]
except SystemExit as leaving:
    leave(leaving.code)
    raise
except BaseException:
    hide_own_frame()
    raise
else:
    leave(None)
finally:
    gc.unfreeze()  # or the shutdown could not free, and so flush, what the server made
