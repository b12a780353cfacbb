"""Runs inside the sandbox. It loads the libraries once, then forks a process for each submission.

It never sees a submission or a check: it only hands each child a socket to the grader.
"""

import builtins
import ctypes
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
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from course_tools.grading import wire

MEMORY = 3 * 2**30  # of address space, the libraries included
FILE_SIZE = 200 * 2**20
NOBODY = 65534
PRELOAD = [
    "scipy.stats",
    "matplotlib.pyplot",
    "course_lib.checks",
    "course_lib.laws",
    "course_lib.diagnostics.report",
]


def main(control_fd: int, mode: str) -> None:
    """`mode` is "sandbox", "nobody" (drop root), or "bare"."""
    if mode == "sandbox":
        ctypes.CDLL(None).prctl(4, 0)  # PR_SET_DUMPABLE: no child may look into this process
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # process 1 of a sandbox then ignores it
    for module in PRELOAD:
        importlib.import_module(module)
    shell, control, scratch = _new_shell(), socket.socket(fileno=control_fd), Path.cwd()
    control.sendall(b"R")
    while fds := socket.recv_fds(control, 1, 1)[1]:
        if (child := os.fork()) == 0:
            try:
                control.close()
                _confine(mode)
                _serve(shell, socket.socket(fileno=fds[0]))
            finally:
                os._exit(0)
        os.close(fds[0])
        control.recv(1)  # until the grader has finished with it, or has gone
        _end_all(child, mode)
        for entry in scratch.iterdir():  # if this fails we exit, and the grader starts afresh
            shutil.rmtree(entry) if entry.is_dir() and not entry.is_symlink() else entry.unlink()
        control.sendall(b"R")


def _new_shell() -> InteractiveShell:
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    shell.ast_node_interactivity = "none"
    # Installing, shell commands and plotting back ends have no bearing on a grade.
    for magic in ("pip", "conda", "mamba", "uv", "matplotlib", "load_ext", "autoreload"):
        shell.register_magic_function(lambda line: None, "line", magic)
    for method in ("system", "showtraceback", "showsyntaxerror"):
        setattr(shell, method, lambda *args, **kwargs: None)
    shell.user_ns.update(exit=sys.exit, quit=sys.exit)
    shell.run_cell("pass")
    return shell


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


def _serve(shell: InteractiveShell, channel: socket.socket) -> None:
    wire.send(channel, "ready")
    while True:
        request = wire.receive(channel)
        try:
            if "cell" in request:
                shell.run_cell(request["cell"]).raise_error()
                wire.send(channel, {"value": None})
            elif not callable(function := shell.user_ns.get(request["name"])):
                raise NameError(f"the function {request['name']} is not defined")
            else:
                wire.send(channel, {"value": function(*request["args"], **request["kwargs"])})
        except BaseException as error:
            wire.send(channel, _describe(error))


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
