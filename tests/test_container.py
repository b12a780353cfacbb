"""What `--container` asks of an engine. benchmarks/fresh_root.py builds the image and grades."""

import csv
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path, PureWindowsPath

import pytest
from small_assignment import write_solution

from course_tools import cli
from course_tools.grading import container, hosts

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-in engine is a script")

ENGINE = """#!{python} -S
import json, os, shutil, sys
home, verb = os.path.dirname(os.path.dirname(__file__)), sys.argv[1]
with open(home + "/calls", "a") as log:
    print(json.dumps([os.path.basename(__file__), *sys.argv[1:]]), file=log)
if verb == "{fails}":
    sys.exit("it went wrong")
if verb == "build":
    shutil.copytree(sys.argv[-1], home + "/context")
if verb == "run":
    print("Run: course mark", *[each[10:] for each in sys.argv if each.startswith("--workdir=")])
if verb == "image":
    sys.exit(not os.path.exists(home + "/context"))
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    for folder in ("bin", "solutions", "Week 3, late"):
        (tmp_path / folder).mkdir()
    write_solution(tmp_path / "solutions/01-sums.ipynb")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))

    def install(name, fails=""):
        (tmp_path / "bin" / name).write_text(ENGINE.format(python=sys.executable, fails=fails))
        (tmp_path / "bin" / name).chmod(0o755)

    return install


def grade(*options, source="Week 3, late"):
    return cli.main(["grade", source, "--out", "term", "--container", *options])


def calls(verb):
    made = map(json.loads, Path("calls").read_text().splitlines())
    return [call for call in made if call[1] == verb]


def mounts(options):
    rows = [each.removeprefix("--mount=") for each in options if each.startswith("--mount=")]
    return {row[1].removeprefix("source="): row[2:] for row in csv.reader(rows)}


def test_the_container_has_no_network_and_can_write_only_the_term(install, tmp_path):
    install("docker")
    assert grade("--timeout", "20") == 0
    [call] = calls("run")
    source, solutions, out = (tmp_path / name for name in ("Week 3, late", "solutions", "term"))
    assert "--network=none" in call and f"--workdir=/host{out}" in call and out.is_dir()
    assert mounts(call) == {
        str(source): [f"target=/host{source}", "readonly"],
        str(solutions): [f"target=/host{solutions}", "readonly"],
        str(out): [f"target=/host{out}"],
    }
    inner = cli.build_parser().parse_args(call[call.index("grade") :])
    assert (inner.submissions, inner.out) == (Path(f"/host{source}"), Path(f"/host{out}"))
    assert (inner.solutions, inner.timeout) == (Path(f"/host{solutions}"), 20)
    assert not inner.no_sandbox and not inner.container


def test_a_regrade_has_the_lecturers_time_zone_and_paths(install, tmp_path, monkeypatch, capsys):
    install("podman")
    monkeypatch.setattr(container, "get_localzone_name", lambda: "Asia/Tokyo")
    (tmp_path / "term").mkdir()
    assert cli.main(["regrade", "term", "--container"]) == 0
    [call] = calls("run")
    assert "--env=TZ=Asia/Tokyo" in call
    inner = cli.build_parser().parse_args(call[call.index("regrade") :])
    assert mounts(call)[str(tmp_path / "term")] == [f"target={inner.folder}"]
    assert capsys.readouterr().out == f"Run: course mark {tmp_path / 'term'}\n"


def test_the_image_is_built_once_from_all_that_it_copies_and_no_solution(install, tmp_path):
    install("docker")
    assert grade() == grade("--resume") == 0
    [build] = calls("build")
    assert all(build[build.index("--tag") + 1] in call for call in calls("run"))
    assert ["--resume" in call for call in calls("run")] == [False, True]
    context = tmp_path / "context"
    lines = (context / "Containerfile").read_text().splitlines()
    copied = [name for line in lines if line.startswith("COPY") for name in line.split()[1:-1]]
    found = [path for name in copied for path in context.glob(name)]
    assert len(found) == len(copied)
    assert set(context.iterdir()) == {*found, context / "Containerfile"}
    with zipfile.ZipFile(next(context.glob("*.whl"))) as wheel:
        notebooks = [name for name in wheel.namelist() if name.endswith(".ipynb")]
        assert notebooks and not any(b"# Hidden checks" in wheel.read(name) for name in notebooks)


def test_a_changed_grader_gets_a_new_image(install, monkeypatch):
    install("docker")
    before = container.current_image("docker")
    monkeypatch.setattr(hosts, "version", lambda name: "1.0")
    assert container.current_image("docker") != before


def test_an_engine_that_is_not_running_is_passed_over(install, capsys):
    assert grade() == 1 and "install one" in capsys.readouterr().err
    install("docker", fails="info")
    assert grade() == 1 and "Start Docker Desktop" in capsys.readouterr().err
    install("podman")
    assert grade() == 0 and calls("run")[0][0] == "podman"


@pytest.mark.parametrize("step", ["build", "run"])
def test_a_failure_in_the_engine_is_ours(install, step):
    install("docker", fails=step)
    assert grade() == 1
    assert len(calls("run")) == (step == "run")


def test_a_missing_download_is_named_before_anything_is_made(install, tmp_path, capsys):
    install("docker")
    assert grade(source="typo.zip") == 1
    assert "typo.zip does not exist" in capsys.readouterr().err
    assert not (tmp_path / "term").exists() and not (tmp_path / "calls").exists()


def test_paths_on_windows():
    source, out = PureWindowsPath(r"C:\Users\Zoë\hw 3, late.zip"), PureWindowsPath(r"D:\term")
    assert mounts(container.run_options([source], out)) == {
        str(source): ["target=/host/C/Users/Zoë/hw 3, late.zip", "readonly"],
        str(out): ["target=/host/D/term"],
    }


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="it needs Linux's root")
def test_files_belong_to_the_owner_of_the_term_folder(tmp_path):
    os.chown(tmp_path, 1234, 5678)
    script = Path(hosts.__file__).with_name("as_owner.sh")
    subprocess.run(["sh", script, "touch", "grades.csv"], cwd=tmp_path, check=True)
    written = (tmp_path / "grades.csv").stat()
    assert (written.st_uid, written.st_gid) == (1234, 5678)
