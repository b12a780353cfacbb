"""The walls of the sandbox: the command that builds them, and why it may not work here."""

import shutil
import site
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

INSTALLED = Path(__file__).resolve().parents[2]
PACKAGES = [INSTALLED / "course_lib", INSTALLED / "course_tools"]
SCRATCH_BYTES = 256 * 2**20


class SandboxError(OSError):
    """The fault is ours or the machine's, and not the student's."""


def why_no_sandbox() -> str | None:
    if not shutil.which("bwrap"):
        return "bubblewrap (bwrap) is not installed"
    trial = subprocess.run(
        [*confined([]), sys.executable, "-c", ""], capture_output=True, text=True
    )
    return f"bubblewrap cannot start here ({trial.stderr.strip()})" if trial.returncode else None


def confined(private: Sequence[Path]) -> list[str]:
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
