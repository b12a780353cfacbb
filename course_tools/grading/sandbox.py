"""Start the nursery inside bubblewrap, and get students' processes from it."""

import os
import shutil
import site
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

INSTALLED = Path(__file__).resolve().parents[2]
PACKAGES = [INSTALLED / "course_lib", INSTALLED / "course_tools"]
SCRATCH_BYTES = 256 * 2**20
START_SECONDS = 120


class SandboxError(OSError):
    """The fault is ours or the machine's, and not the student's."""


def why_no_sandbox() -> str | None:
    if not shutil.which("bwrap"):
        return "bubblewrap (bwrap) is not installed"
    trial = subprocess.run(
        [*_bubblewrap([]), sys.executable, "-c", ""], capture_output=True, text=True
    )
    return f"bubblewrap cannot start here ({trial.stderr.strip()})" if trial.returncode else None


def _bubblewrap(private: Sequence[Path]) -> list[str]:
    """No network, and nothing to see but Python and its libraries. Only /scratch can be written."""
    prefixes = {Path(sys.prefix), Path(sys.base_prefix), Path("/usr"), Path("/")}
    visible = {
        prefix / part for prefix in prefixes for part in ("lib", "lib64", "bin", "pyvenv.cfg")
    }
    visible |= {*PACKAGES, Path("/etc/ld.so.cache"), Path(sys.executable).resolve()}
    visible |= {Path(folder) for folder in (*site.getsitepackages(), site.getusersitepackages())}
    command = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent", "--as-pid-1"]
    command += ["--new-session", "--cap-drop", "ALL", "--dev", "/dev", "--remount-ro", "/dev"]
    visible = {folder for folder in visible if folder.exists()}
    for folder in sorted(visible):
        if not visible & set(folder.parents):
            command += ["--ro-bind", str(folder), str(folder)]
    for path in private:
        if any(path.resolve().is_relative_to(folder.resolve()) for folder in visible):
            raise SandboxError(
                f"{path} is among Python's own files, which students can read; move it"
            )
    command += ["--size", str(SCRATCH_BYTES), "--tmpfs", "/scratch", "--chdir", "/scratch"]
    return [*command, "--remount-ro", "/"]


class Nursery:
    """Gives one student's process at a time. `mode` is "sandbox", "nobody" or "bare"."""

    def __init__(self, mode: str, private: Sequence[Path] = ()) -> None:
        self.mode = mode
        self._prefix = _bubblewrap(private) if mode == "sandbox" else []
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

    def spawn(self) -> socket.socket:
        """A socket to a new process. Call `reap` before asking for another."""
        for _ in range(2):
            if self._closed:
                raise SandboxError("grading was interrupted")
            if self._process is None:
                self.start()
            with suppress(OSError):
                if self._control.recv(1) == b"R":
                    ours, theirs = socket.socketpair()
                    with theirs:
                        socket.send_fds(self._control, [b"S"], [theirs.fileno()])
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
