"""The walls of the sandbox: the command that builds them, and why it may not work here."""

import shutil
import site
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

INSTALLED = Path(__file__).resolve().parents[2]
PACKAGES = [INSTALLED / "course_lib", INSTALLED / "course_tools"]
SCRATCH_BYTES = 256 * 2**20

APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
# AppArmor lets the namespace be made, and then denies the first step that needs a right in it.
APPARMOR_SYMPTOMS = ["setting up uid map", "loopback: Failed RTM_NEW", "namespace"]
CONTAINER_MARKS = [Path("/.dockerenv"), Path("/run/.containerenv")]
# An engine's default filters forbid the namespaces and mounts that bubblewrap makes.
CONTAINER_OPTIONS = [
    "--security-opt=seccomp=unconfined",
    "--security-opt=apparmor=unconfined",
    "--security-opt=label=disable",
]

NOT_LINUX = """the sandbox needs Linux. Install Docker Desktop or Podman, and add --container \
to this command."""
NOT_INSTALLED = """bubblewrap (bwrap) is not installed. Install it with \
`sudo apt-get install bubblewrap`, or on Fedora `sudo dnf install bubblewrap`."""
IN_CONTAINER = """this container does not let bubblewrap start ({error}). Start the container \
with these options:

  {options}

If it has them already, its host forbids user namespaces. Run this command on the host, for the \
remedy there."""
# The lines are not indented, so that they work when pasted.
APPARMOR = """AppArmor does not let bubblewrap start ({error}). To allow it, run this once:

sudo tee /etc/apparmor.d/course-bwrap <<'END'
abi <abi/4.0>,
include <tunables/global>
profile course-bwrap "{bwrap}" flags=(unconfined) {{
  userns,
}}
END
sudo apparmor_parser -r /etc/apparmor.d/course-bwrap
"""
OTHER_CAUSE = """bubblewrap cannot start here ({error}). It needs user namespaces: \
`sysctl user.max_user_namespaces` must be above 0, and so must \
`sysctl kernel.unprivileged_userns_clone` where it exists."""


class SandboxError(OSError):
    """The fault is ours or the machine's, and not the student's."""


def why_no_sandbox() -> str | None:
    """The cause and its remedy, or None if the sandbox works."""
    if sys.platform != "linux":
        return NOT_LINUX
    if not (bwrap := shutil.which("bwrap")):
        return NOT_INSTALLED
    _, error = _working_command(bwrap)
    if not error:
        return None
    if any(mark.exists() for mark in CONTAINER_MARKS):
        return IN_CONTAINER.format(error=error, options=" ".join(CONTAINER_OPTIONS))
    if _apparmor_restricts() and any(symptom in error for symptom in APPARMOR_SYMPTOMS):
        return APPARMOR.format(error=error, bwrap=Path(bwrap).resolve())
    return OTHER_CAUSE.format(error=error)


def confined(private: Sequence[Path]) -> list[str]:
    """No network, and nothing to see but Python and its libraries. Only /scratch can be written."""
    visible = [folder.resolve() for folder in _visible()]
    for path in private:
        if any(path.resolve().is_relative_to(folder) for folder in visible):
            raise SandboxError(
                f"{path} is among Python's own files, which students can read; move it"
            )
    if not (bwrap := shutil.which("bwrap")):
        raise SandboxError(NOT_INSTALLED)
    command, _ = _working_command(bwrap)
    return list(command)


@cache
def _working_command(bwrap: str) -> tuple[list[str], str]:
    """The command that suits this bubblewrap, and its error if it fails all the same."""
    command = _walls(bwrap, scratch=["--size", str(SCRATCH_BYTES), "--tmpfs", "/scratch"])
    error = _error_of(command)
    if "Unknown option --size" in error:
        # Before 0.7 it cannot limit a tmpfs. So mount one first, in a namespace that only it sees.
        mount = f'mount -n -t tmpfs -o size={SCRATCH_BYTES} scratch /dev/shm && exec "$@"'
        outer = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"]
        command = [*outer, *_walls(bwrap, scratch=["--bind", "/dev/shm", "/scratch"])]
        error = _error_of(command)
    return command, error


def _walls(bwrap: str, scratch: list[str]) -> list[str]:
    command = [bwrap, "--unshare-all", "--die-with-parent", "--as-pid-1", "--new-session"]
    command += ["--cap-drop", "ALL", "--dev", "/dev", "--remount-ro", "/dev"]
    for folder in _visible():
        command += ["--ro-bind", str(folder), str(folder)]
    return [*command, *scratch, "--chdir", "/scratch", "--remount-ro", "/"]


def _visible() -> list[Path]:
    prefixes = {Path(sys.prefix), Path(sys.base_prefix), Path("/usr"), Path("/")}
    paths = {prefix / part for prefix in prefixes for part in ("lib", "lib64", "bin", "pyvenv.cfg")}
    paths |= {*PACKAGES, Path("/etc/ld.so.cache"), Path(sys.executable).resolve()}
    paths |= {Path(folder) for folder in (*site.getsitepackages(), site.getusersitepackages())}
    paths = {path for path in paths if path.exists()}
    return sorted(path for path in paths if not paths & set(path.parents))


def _error_of(command: list[str]) -> str:
    try:
        trial = subprocess.run(
            [*command, sys.executable, "-S", "-c", ""], capture_output=True, text=True
        )
    except OSError as error:
        return str(error)
    if trial.returncode == 0:
        return ""
    return trial.stderr.strip() or f"exit status {trial.returncode}"


def _apparmor_restricts() -> bool:
    try:
        return APPARMOR_SWITCH.read_text(encoding="ascii").strip() == "1"
    except OSError:
        return False
