"""Runs inside the sandbox. It loads each library once, then forks a process for each submission.

It never sees a submission or a check: it only hands each child a socket to the grader.
"""

import __future__

import builtins
import ctypes
import gc
import importlib
import os
import random
import resource
import shutil
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import numpy.random

from course_tools.grading import preloading, wire

MEMORY = 3 * 2**30  # of address space, the libraries included
FILE_SIZE = 200 * 2**20
NOBODY = 65534
LAZY_TYPES = __future__.annotations


def main(control_fd: int, mode: str) -> None:
    """`mode` is "sandbox", "nobody" (drop root), or "bare"."""
    if mode == "sandbox":
        ctypes.CDLL(None).prctl(4, 0)  # PR_SET_DUMPABLE: no child may look into this process
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # process 1 of a sandbox then ignores it
    importlib.import_module("course_lib.checks")
    control, scratch = socket.socket(fileno=control_fd), Path.cwd()
    control.sendall(b"R")
    while True:
        request, fds, _, _ = socket.recv_fds(control, len(preloading.CALLED_FOR_BY), 1)
        if not fds:
            return
        modules = {name: importlib.import_module(name) for name in preloading.modules_in(request)}
        magics = modules.get(preloading.MAGICS)
        names = magics.SHELL.user_ns if magics else {"__name__": "__main__"}
        gc.freeze()  # or each child's collector would copy the libraries' pages
        if (child := os.fork()) == 0:
            try:
                control.close()
                _confine(mode)
                _serve(names, socket.socket(fileno=fds[0]))
            finally:
                os._exit(0)
        os.close(fds[0])
        control.recv(1)  # until the grader has finished with it, or has gone
        _end_all(child, mode)
        for entry in scratch.iterdir():  # if this fails we exit, and the grader starts afresh
            shutil.rmtree(entry) if entry.is_dir() and not entry.is_symlink() else entry.unlink()
        control.sendall(b"R")


def _confine(mode: str) -> None:
    os.setsid()
    silence = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(silence, stream)
    limits = {resource.RLIMIT_AS: MEMORY, resource.RLIMIT_FSIZE: FILE_SIZE, resource.RLIMIT_CORE: 0}
    if mode != "bare":
        limits[resource.RLIMIT_NPROC] = 512
    for kind, most in limits.items():
        with suppress(ValueError, OSError):  # macOS refuses a limit on memory
            resource.setrlimit(kind, (most, most))
    if mode == "nobody":
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    # Code that asks for fresh randomness gets the same each time, so that grades repeat.
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    vars(np.random.bit_generator)["randbits"] = random.Random(1).getrandbits


def _serve(names: dict[str, Any], channel: socket.socket) -> None:
    """`names` is the notebook's namespace."""
    names.update(exit=sys.exit, quit=sys.exit)
    sys.path.append(str(Path.cwd()))  # for a module that the notebook writes
    wire.send(channel, "ready")
    while True:
        request = wire.receive(channel)
        try:
            wire.send(channel, {"value": _carry_out(request, names)})
        except BaseException as error:
            wire.send(channel, _describe(error))


def _carry_out(request: dict[str, Any], names: dict[str, Any]) -> Any:
    match request:
        case {"run": code}:
            # Each statement comes alone, so an import from __future__ would be forgotten.
            futures = LAZY_TYPES.compiler_flag if names.get("annotations") is LAZY_TYPES else 0
            exec(compile(code, "<cell>", "exec", futures), names)
        case {"lend": code, "names": lent}:
            own: dict[str, Any] = {}
            exec(code, own)
            names.update({name: own[name] for name in lent})
        case {"value": name}:
            return names.get(name)
        case {"call": name, "args": args, "kwargs": kwargs}:
            if not callable(function := names.get(name)):
                raise NameError(f"the function {name} is not defined")
            return function(*args, **kwargs)
    return None


def _describe(error: BaseException) -> dict[str, Any]:
    kind = next(k.__name__ for k in type(error).__mro__ if vars(builtins).get(k.__name__) is k)
    return {"error": kind, "message": str(error)[:300]}


def _end_all(child: int, mode: str) -> None:
    """In the sandbox we are process 1, so -1 means all that the submission started, and no more."""
    for target in [-1] if mode == "sandbox" and os.getpid() == 1 else [-child, child]:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(target, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:
            os.wait()


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
