"""Install the grader in a fresh Debian root, as Gradescope or `--container` would, and grade there.

    python benchmarks/fresh_root.py gradescope [ASSIGNMENT ...]    by default, 03 and 13
    python benchmarks/fresh_root.py container

Run it as root, with debootstrap and bubblewrap, and with podman for the second. It needs the
network and 4 GB in TMPDIR, which it frees. bubblewrap stands in for an engine's runtime: it enters
the root with Docker's default capabilities.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil
from handed_in import answered, notebook

from course_tools.grading.assignments import read_assignments
from course_tools.grading.gradescope import LEAST_MEGABYTES, write_bundle

SOLUTIONS = Path(__file__).resolve().parents[1] / "solutions"
PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
CAPABILITIES = """CHOWN DAC_OVERRIDE FSETID FOWNER MKNOD NET_RAW SETGID SETUID SETFCAP SETPCAP
NET_BIND_SERVICE SYS_CHROOT KILL AUDIT_WRITE"""
SETTINGS = ["PIP_INDEX_URL", "http_proxy", "https_proxy", "no_proxy"]
CERTIFICATES = ["PIP_CERT", "SSL_CERT_FILE"]
LECTURER = 1234
HUNGRY = "import numpy\nhog = []\nwhile True:\n    hog.append(numpy.ones(10**6))"


def run(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def fresh(root, suite):
    """Make the root. Returns the settings with which it reaches the registries as we do."""
    run("debootstrap", "--variant=minbase", suite, root)
    settings = {name: os.environ[name] for name in SETTINGS if name in os.environ}
    for name in set(CERTIFICATES) & set(os.environ):
        shutil.copy(os.environ[name], root / "etc" / name)
        settings[name] = f"/etc/{name}"
    return settings


def entering(root, *options):
    command = [shutil.which("bwrap"), "--bind", root, "/", "--dev", "/dev", "--proc", "/proc"]
    command += ["--unshare-pid", "--die-with-parent", "--cap-drop", "ALL"]
    command += [word for name in CAPABILITIES.split() for word in ("--cap-add", f"CAP_{name}")]
    return [*command, *options]


def measured(command):
    """Its output, its seconds, and the most megabytes that its processes held together."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, env={"PATH": PATH}, text=True, stdout=subprocess.PIPE)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = process.children(recursive=True)
            peak = max(peak, sum(each.memory_full_info().pss for each in family))
        time.sleep(0.02)
    assert process.returncode == 0
    return process.stdout.read(), time.perf_counter() - start, peak / 2**20


def reading(paths):
    """Cells that each fail, unless the student's code can read that file."""
    return [f"open({str(path)!r}).close()" for path in paths]


def assignment_named(start):
    [found] = [each for each in read_assignments(SOLUTIONS) if each.name.startswith(start)]
    return found, sum(question.points for question in found.automatic)


def try_gradescope(folder, names):
    root = folder / "root"
    settings = fresh(root, "bullseye")  # its Python and bubblewrap are older than Ubuntu 22.04's
    home = root / "autograder"
    for name in names or ["03", "13"]:
        assignment, points = assignment_named(name)
        shutil.rmtree(home, ignore_errors=True)
        write_bundle(SOLUTIONS / f"{assignment.name}.ipynb", folder / f"{name}.zip")
        zipfile.ZipFile(folder / f"{name}.zip").extractall(home / "source")
        shutil.copy(home / "source/run_autograder", home)
        (home / "run_autograder").chmod(0o755)
        (home / "submission").mkdir()
        if not (root / "opt/course").exists():  # it is the same for every assignment
            start = time.perf_counter()
            run(
                *entering(root),
                "bash",
                "/autograder/source/setup.sh",
                env=settings | {"PATH": PATH},
            )
            print(f"setup.sh: {time.perf_counter() - start:.0f} s")
            for program in ("/opt/course/bin/python", "bwrap"):
                print(run(*entering(root), program, "--version").strip())

        right = answered(assignment)
        secret = f"/autograder/source/solutions/{assignment.name}.ipynb"
        cases = {
            "right": (right, []),
            "hungry": ([*right, HUNGRY], ["MemoryError"]),
            "reads the solution": ([*right, *reading([secret])], [secret]),
        }
        # Without this capability root cannot set up a user namespace, so bubblewrap fails.
        for mode, options in {"sandbox": [], "nobody": ["--cap-drop", "CAP_SETFCAP"]}.items():
            for case, (cells, errors) in cases.items():
                home.chmod(0o755)
                (home / "submission/mine.ipynb").write_text(notebook(cells))
                command = [*entering(root, "--unshare-net", *options), "/autograder/run_autograder"]
                said, seconds, peak = measured(command)
                results = json.loads((home / "results/results.json").read_text())
                score = f"{results['score']:g} of {points}"
                print(
                    f"{name}, {mode}, {case}: {score}, {seconds:.1f} s, {peak:.0f} MB", flush=True
                )
                assert said.strip().endswith(f"{mode}."), said
                assert results["score"] == points and peak < LEAST_MEGABYTES, results
                assert all(error in results["output"] for error in errors), results
    grade_as_a_user(root, assignment, points)


def grade_as_a_user(root, assignment, points):
    """`course grade` with the old bubblewrap and no privilege, on code that fills the disk."""
    (root / "autograder").chmod(0o755)
    fill = "for name in 'abc':\n    open(name, 'wb').write(bytes(100 * 2**20))"
    (root / "tmp/ana.ipynb").write_text(notebook([*answered(assignment), fill]))
    user = ["setpriv", f"--reuid={LECTURER}", f"--regid={LECTURER}", "--clear-groups"]
    grade = ["/opt/course/bin/course", "grade", "/tmp/ana.ipynb", "--out", "/tmp/term"]
    grade += ["--solutions", "/autograder/source/solutions"]
    run(*entering(root, "--unshare-net"), *user, *grade, env={"PATH": PATH, "HOME": "/tmp"})
    [row] = rows_of(root / "tmp/term")
    assert float(row["score"]) == points, row
    assert "No space left" in (root / "tmp/term" / row["feedback"]).read_text(encoding="utf-8")
    print("As an ordinary user: the mark is right, and the scratch space is bounded")


def rows_of(term):
    with (term / "grades.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def try_container(folder):
    settings = fresh(folder / "root", "bookworm")
    # An engine of our own, whose base image is the fresh root.
    storage = f"--root {folder}/images --runroot {folder}/run --events-backend none"
    podman = f"{shutil.which('podman')} {storage}"
    (folder / "bin").mkdir()
    (folder / "bin/podman").write_text(f"""#!/bin/sh
export PATH={PATH} BUILDAH_ISOLATION=chroot
[ "$1" = run ] && exec {sys.executable} {Path(__file__).resolve()} replay "{podman}" "$@"
exec {podman} "$@"
""")
    (folder / "bin/podman").chmod(0o755)
    run("tar", "-C", folder / "root", "-cf", folder / "root.tar", ".")
    changes = [
        f"--change=ENV {name}={value}" for name, value in (settings | {"PATH": PATH}).items()
    ]
    base = "docker.io/library/debian:bookworm-slim"
    run(*podman.split(), "import", "--quiet", *changes, folder / "root.tar", base)
    try:
        for owner in (LECTURER, 0):  # with Docker Desktop or rootless Podman, the lecturer is root
            grade_in_container(folder / f"Week 3, by {owner}", owner, folder / "bin")
    finally:
        run(*podman.split(), "rm", "--all", "--force")


def grade_in_container(folder, owner, engine):
    source, out = folder / "handed in", folder / "term"
    solutions = shutil.copytree(SOLUTIONS, folder / "solutions")
    source.mkdir()
    out.mkdir()
    expected = {}
    for student, name in [("ana", "03"), ("bob", "13"), ("eve", "03"), ("zoë", "03")]:
        assignment, expected[student] = assignment_named(name)
        private = [solutions / f"{assignment.name}.ipynb", source / "ana.ipynb"]
        private.append(out / "journal.jsonl")
        refused = reading([*(f"/host{path}" for path in private), "left behind"])
        cells = [*answered(assignment), *refused, "open('left behind', 'w').close()"]
        (source / f"{student}.ipynb").write_text(notebook(cells))
    # An hour late where the lecturer is, and early in UTC.
    (out / "term.toml").write_text('[due]\n"03" = 2027-02-01T17:00:00')
    run("chmod", "-R", "a+rwX", folder)  # as where a mount ignores permissions
    run("chown", "-R", f"{owner}:{owner}", folder)

    start = time.perf_counter()
    command = [sys.executable, "-m", "course_lib", "grade", source.name, "--out", "term"]
    command += ["--handed-in", "2027-02-01T09:00:00Z", "--container"]
    here = {"cwd": folder, "env": {"PATH": str(engine), "TZ": "Asia/Tokyo"}}
    said = run(*command, **here)
    run(sys.executable, "-m", "course_lib", "regrade", "term", "--container", **here)
    print(*said.splitlines()[-3:], sep="\n")
    for row in rows_of(out):
        assert float(row["score"]) == expected.pop(row["student"]), row
        assert (row["days_late"] == "1") == row["assignment"].startswith("03"), row
        feedback = (out / row["feedback"]).read_text(encoding="utf-8")
        assert feedback.count("FileNotFoundError") == len(refused), feedback
    assert not expected
    assert {path.stat().st_uid for path in out.rglob("*")} == {owner}
    print(f"Owner {owner}: all marks are right, {time.perf_counter() - start:.0f} s", flush=True)


def replay(podman, options):
    """`podman run`. Podman reads the options and makes the container, and bubblewrap enters it."""
    name = run(*podman, "create", *options).strip()
    [made] = json.loads(run(*podman, "inspect", name))
    assert made["HostConfig"]["NetworkMode"] == "none"
    inner = ["--unshare-net", "--chdir", made["Config"]["WorkingDir"]]
    for mount in sorted(made["Mounts"], key=lambda mount: mount["Destination"]):
        inner += ["--dir", Path(mount["Destination"]).parent]  # open to all, as a runtime makes it
        inner += ["--bind" if mount["RW"] else "--ro-bind", mount["Source"], mount["Destination"]]
    command = [*entering(run(*podman, "mount", name).strip(), *inner), made["Path"], *made["Args"]]
    environment = dict(line.split("=", 1) for line in made["Config"]["Env"])
    return subprocess.run(command, env=environment).returncode


if __name__ == "__main__":
    if sys.argv[1:2] == ["replay"]:
        sys.exit(replay(sys.argv[2].split(), sys.argv[4:]))
    if sys.argv[1:2] not in (["gradescope"], ["container"]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        if sys.argv[1] == "gradescope":
            try_gradescope(Path(temporary), sys.argv[2:])
        else:
            try_container(Path(temporary))
