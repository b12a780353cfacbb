"""Run `course` in a Linux container, where students' code goes into the usual sandbox."""

import csv
import hashlib
import io
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path, PurePath, PurePosixPath

from tzlocal import get_localzone_name

from course_tools.grading.bubblewrap import CONTAINER_OPTIONS
from course_tools.grading.hosts import installation

ENGINES = ["docker", "podman"]
IMAGE = "localhost/course-grader"
MAX_PROCESSES = 4096


def find_engine() -> str:
    """The first engine that is installed and running."""
    installed = [name for name in ENGINES if shutil.which(name)]
    if not installed:
        raise ValueError("--container needs Docker Desktop or Podman; install one, and start it")
    complaints = []
    for engine in installed:
        answer = subprocess.run([engine, "info"], capture_output=True, text=True, errors="replace")
        if answer.returncode == 0:
            return engine
        complaints.append(f"{engine}: {answer.stderr.strip()}")
    advice = "no engine answers. Start Docker Desktop, or run `podman machine start`."
    raise ValueError("\n".join([advice, *complaints]))


def current_image(engine: str) -> str:
    """The name of an image of this very copy of the course. It is built if there is none."""
    files = installation("Containerfile", "as_owner.sh")
    image = f"{IMAGE}:{hashlib.sha256(b''.join(files.values())).hexdigest()[:12]}"
    if subprocess.run([engine, "image", "inspect", image], capture_output=True).returncode == 0:
        return image
    print(f"Building {image}. The first build takes a few minutes.", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        build = [engine, "build", "--tag", image, "--file", str(Path(folder, "Containerfile"))]
        if subprocess.run([*build, folder]).returncode:
            raise ValueError(f"{engine} could not build the image, which needs the network")
    return image


def inside(path: PurePath) -> PurePosixPath:
    """Where the container sees an absolute path. Folders that nest here nest there too."""
    drive = path.drive.replace(":", "").replace("\\", "/").strip("/")
    return PurePosixPath("/host", drive, *path.parts[1:])


def run_options(readable: Sequence[PurePath], writable: PurePath) -> list[str]:
    """No network, and of this computer only the paths given."""
    options = ["--rm", "--network=none", f"--pids-limit={MAX_PROCESSES}", *CONTAINER_OPTIONS]
    options += ["--security-opt=no-new-privileges", f"--workdir={inside(writable)}"]
    options.append(f"--env=TZ={get_localzone_name() or 'UTC'}")  # due dates are in local time
    for path in sorted({*readable, writable}):
        fields = ["type=bind", f"source={path}", f"target={inside(path)}"]
        if path != writable:
            fields.append("readonly")
        row = io.StringIO()  # engines read this as CSV, and a folder's name may hold a comma
        csv.writer(row, lineterminator="").writerow(fields)
        options.append(f"--mount={row.getvalue()}")
    return options


def run_course(arguments: Sequence[str], readable: Sequence[Path], writable: Path) -> int:
    """Returns its exit status. What it prints names `writable` as this computer does."""
    engine = find_engine()
    command = [engine, "run", *run_options(readable, writable), current_image(engine), *arguments]
    writable.mkdir(parents=True, exist_ok=True)  # or the engine might make it, as root
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        before = signal.signal(signal.SIGINT, signal.SIG_IGN)  # the grader gets it, and reports
        try:
            for line in process.stdout or []:
                print(line.replace(str(inside(writable)), str(writable)), end="")
        finally:
            signal.signal(signal.SIGINT, before)
    return process.returncode
