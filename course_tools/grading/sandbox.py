"""Start the nursery inside bubblewrap, and get students' processes from it."""

import os
import site
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from course_tools.grading.bubblewrap import INSTALLED, SandboxError, confined
from course_tools.grading.preloading import as_request

START_SECONDS = 120


class Nursery:
    """Gives one student's process at a time. `mode` is "sandbox", "nobody" or "bare"."""

    def __init__(self, mode: str, private: Sequence[Path] = ()) -> None:
        self.mode = mode
        self._prefix = confined(private) if mode == "sandbox" else []
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    def start(self) -> None:
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        if self.mode == "nobody":
            Path(self._folder.name).chmod(0o777)
        home = "/scratch" if self.mode == "sandbox" else self._folder.name
        environment = dict.fromkeys(["HOME", "TMPDIR", "MPLCONFIGDIR", "IPYTHONDIR"], home) | {
            "PATH": os.defpath,
            "LANG": "C.UTF-8",
            "MPLBACKEND": "Agg",
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_NUM_THREADS": "1",
            "PYTHONHASHSEED": "0",
            "PYTHONPATH": str(INSTALLED),
            "PYTHONUSERBASE": site.getuserbase(),
        }
        self._control, theirs = socket.socketpair()
        self._control.settimeout(START_SECONDS)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed in _stop)
        with theirs:
            program = [
                sys.executable,
                "-P",
                "-m",
                "course_tools.grading.nursery",
                str(theirs.fileno()),
                self.mode,
            ]
            self._process = subprocess.Popen(
                [*self._prefix, *program],
                pass_fds=[theirs.fileno()],
                env=environment,
                cwd=self._folder.name,
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                start_new_session=True,
            )

    def spawn(self, words: set[str]) -> socket.socket:
        """A socket to a new process, ready for code with these words.

        Call `reap` before asking for another.
        """
        for _ in range(2):
            if self._closed:
                raise SandboxError("grading was interrupted")
            if self._process is None:
                self.start()
            with suppress(OSError):
                if self._control.recv(1) == b"R":
                    ours, theirs = socket.socketpair()
                    with theirs:
                        socket.send_fds(self._control, [as_request(words)], [theirs.fileno()])
                    return ours
            self._log.seek(0)
            reason = self._log.read()[-400:].decode(errors="replace")
            self._stop()
        raise SandboxError(f"the sandbox did not start: {reason}")

    def reap(self) -> None:
        """End the process and all that it started, and empty the scratch folder."""
        with suppress(OSError):
            self._control.sendall(b"E")

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(OSError):
                self._control.shutdown(socket.SHUT_RDWR)  # it ends its child, and exits
            with suppress(subprocess.TimeoutExpired):
                process.wait(0 if self.mode == "sandbox" else 3)
            process.kill()
            process.wait()
            self._control.close()
            self._log.close()
            self._folder.cleanup()
