"""To try a real old bubblewrap too, name it in the variable OLD_BWRAP."""

import os
import shutil
import socket
import subprocess
import sys

import pytest
from conftest import need

from course_tools.grading import bubblewrap
from course_tools.grading.bubblewrap import SCRATCH_BYTES, SandboxError, confined, why_no_sandbox

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")

BWRAP = shutil.which("bwrap")
WITHOUT_SIZE = f"""
case " $* " in *" --size "*) echo "bwrap: Unknown option --size" >&2; exit 1; esac
exec {BWRAP} "$@"
"""
FILL = """
import errno, itertools
try:
    for megabytes in itertools.islice(itertools.count(), 300):
        with open(str(megabytes), "wb") as file:
            file.write(bytes(2**20))
except OSError as error:
    print(errno.errorcode[error.errno], megabytes)
"""
# As users of Ubuntu 24.04 report them.
UBUNTU_ERRORS = [
    "bwrap: setting up uid map: Permission denied",
    "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted",
]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a script first on PATH as bwrap, on a machine with no AppArmor and no container."""
    monkeypatch.setattr(bubblewrap, "APPARMOR_SWITCH", tmp_path / "switch")
    monkeypatch.setattr(bubblewrap, "CONTAINER_MARKS", [tmp_path / ".dockerenv"])
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def install(script):
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bwrap").chmod(0o755)

    return install


@pytest.fixture(params=["current", "old"])
def inside(request, install):
    need(BWRAP, "bubblewrap")
    old = f'exec {os.environ["OLD_BWRAP"]} "$@"' if "OLD_BWRAP" in os.environ else WITHOUT_SIZE
    install(old if request.param == "old" else f'exec {BWRAP} "$@"')
    reason = why_no_sandbox()
    need(not reason, f"A working bubblewrap ({reason})")

    def inside(code):
        command = [*confined([]), sys.executable, "-S", "-c", code]
        return subprocess.run(command, capture_output=True, text=True)

    return inside


def test_the_scratch_space_is_bounded_and_is_gone_afterwards(inside):
    assert inside(FILL).stdout.split() == ["ENOSPC", str(SCRATCH_BYTES // 2**20)]
    assert inside("import os; print(os.listdir(), os.getpid())").stdout == "[] 1\n"
    assert not os.path.exists("/dev/shm/0")  # noqa: PTH110


def test_only_the_scratch_space_can_be_written(inside):
    for folder in ("/", "/dev", "/dev/shm", f"{sys.prefix}/lib"):
        assert "Read-only" in inside(f"open('{folder}/written.txt', 'w')").stderr


def test_the_lecturers_files_and_network_are_out_of_reach(inside, tmp_path):
    (tmp_path / "marks.csv").touch()
    assert "FileNotFoundError" in inside(f"open('{tmp_path}/marks.csv')").stderr
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()})"
        assert "ConnectionRefusedError" in inside(connect).stderr


def test_a_current_bubblewrap_is_tried_once(install, tmp_path):
    install(f"echo launched >> {tmp_path}/log")
    assert why_no_sandbox() is None
    assert confined([])[0] == confined([tmp_path])[0] == str(tmp_path / "bwrap")
    assert (tmp_path / "log").read_text() == "launched\n"


def test_private_files_that_students_could_read_are_refused():
    with pytest.raises(SandboxError, match="students can read"):
        confined([bubblewrap.PACKAGES[0] / "solutions"])


@pytest.mark.parametrize("error", UBUNTU_ERRORS)
def test_apparmor_is_blamed_only_when_it_restricts(install, tmp_path, error):
    install(f"echo '{error}' >&2; exit 1")
    assert error in why_no_sandbox() and "AppArmor" not in why_no_sandbox()
    (tmp_path / "switch").write_text("0\n")
    assert "AppArmor" not in why_no_sandbox()
    (tmp_path / "switch").write_text("1\n")
    assert error in why_no_sandbox()
    assert f'"{tmp_path}/bwrap" flags=(unconfined) {{\n  userns,\n}}\nEND\n' in why_no_sandbox()


@pytest.mark.parametrize("script", ["echo 'bwrap: execvp: No such file' >&2; exit 1", "exit 3"])
def test_another_fault_is_not_put_down_to_apparmor(install, tmp_path, script):
    install(script)
    (tmp_path / "switch").write_text("1\n")
    assert why_no_sandbox().startswith("bubblewrap cannot start here")


def test_in_a_container_the_remedy_is_its_options(install, tmp_path):
    install("echo 'bwrap: Creating new namespace failed: Operation not permitted' >&2; exit 1")
    (tmp_path / "switch").write_text("1\n")  # the host's, which nobody inside can act on
    (tmp_path / ".dockerenv").touch()
    assert "seccomp=unconfined" in why_no_sandbox() and "sudo" not in why_no_sandbox()


def test_each_system_is_told_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "apt-get install bubblewrap" in why_no_sandbox()
    monkeypatch.setattr(sys, "platform", "darwin")
    assert "--container" in why_no_sandbox() and "apt-get" not in why_no_sandbox()
