"""The bundle, on Gradescope's layout. benchmarks/fresh_root.py also runs its setup.sh."""

import io
import json
import os
import subprocess
import sys
import tomllib
import zipfile

import pytest
from browser import ROOT
from grading_helpers import need_sandbox
from handed_in import notebook
from packaging.requirements import Requirement
from small_assignment import CELLS, DOUBLE, SET_UP, TOTAL, write_solution

from course_tools import cli
from course_tools.grading import gradescope

WRITTEN = {
    "question 3": ("markdown", "## Question 3: Why?\n\n4 points."),
    "rubric 3": ("markdown", "**Rubric.** Any reason."),
}
RIGHT = [SET_UP, DOUBLE, TOTAL]
HUNGRY = "hog = np.ones(10**8)"  # 800 MB, which `course grade` would allow


def write_bundle(folder, *options):
    write_solution(folder / "01-sums.ipynb", CELLS | WRITTEN)
    out = folder / "bundle.zip"
    return cli.main(["gradescope", "01", "--solutions", str(folder), "--out", str(out), *options])


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    assert write_bundle(folder) == 0
    with zipfile.ZipFile(folder / "bundle.zip") as archive:
        yield archive


@pytest.fixture
def root(bundle, tmp_path):
    need_sandbox()
    root = tmp_path / "autograder"
    bundle.extractall(root / "source")
    (root / "source/run_autograder").rename(root / "run_autograder")
    (root / "submission").mkdir()
    return root


def results(root, python=sys.executable, **files):
    for name, sources in files.items():
        (root / f"submission/{name}.ipynb").write_text(notebook(sources), encoding="utf-8")
    environment = os.environ | {"COURSE_PYTHON": str(python)}
    subprocess.run(["bash", root / "run_autograder"], env=environment, check=True)
    return json.loads((root / "results/results.json").read_text(encoding="utf-8"))


def test_the_bundle_has_every_dependency_and_scripts_that_can_run(bundle):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    listed = bundle.read("requirements.txt").decode().split()
    assert {Requirement(line).name for line in listed} == {
        Requirement(line).name for line in project["dependencies"]
    }
    for script in ("setup.sh", "run_autograder", "environment.sh"):
        assert bundle.read(script).startswith(b"#!") and b"\r" not in bundle.read(script)
        assert bundle.getinfo(script).external_attr >> 16 & 0o100


def test_what_is_installed_where_students_can_read_holds_no_solution(bundle):
    [name] = [name for name in bundle.namelist() if name.endswith(".whl")]
    installed = zipfile.ZipFile(io.BytesIO(bundle.read(name))).namelist()
    assert "course_tools/grading/gradescope.py" in installed
    assert not [name for name in installed if "solutions/" in name]


def test_the_lecturer_is_told_what_to_set(tmp_path, capsys):
    assert write_bundle(tmp_path, "--memory", "384") == 1
    assert "768 MB" in capsys.readouterr().err and not (tmp_path / "bundle.zip").exists()
    assert write_bundle(tmp_path, "--memory", "2048") == 0
    said = capsys.readouterr().out
    assert "5 points" in said and "Question 3 is written" in said
    assert zipfile.ZipFile(tmp_path / "bundle.zip").read("megabytes.txt") == b"2048"


def test_a_hungry_cell_costs_nothing_and_a_written_answer_is_left_out(root):
    found = results(root, mine=[*RIGHT, HUNGRY])
    assert found["score"] == 5 and found["extra_data"] == {"status": "graded"}
    marks = [test for test in found["tests"] if test["visibility"] != "hidden"]
    assert [(test["score"], test["max_score"]) for test in marks] == [(2, 2), (3, 3)]
    assert {test["visibility"] for test in marks} == {"after_published"}
    assert "MemoryError" in found["output"] and "Question 3 is a written" in found["output"]


def test_an_answer_that_lacks_memory_or_a_package_is_not_an_ordinary_zero(root):
    double = f"def double(x):\n    {HUNGRY}\n    return 2 * x"
    total = "def total(values, start=0):\n    import absent\n    return absent.sum(values, start)"
    found = results(root, mine=[SET_UP, double, total])
    assert found["extra_data"] == {"status": "provisional"}
    assert [test["name"].startswith("NEEDS REVIEW") for test in found["tests"][:2]] == [True, True]


@pytest.mark.parametrize("files", [{}, {"other": ["1"]}, {"one": RIGHT, "two": RIGHT}])
def test_anything_but_one_notebook_is_not_graded(root, files):
    output = results(root, **files)["output"]
    assert output.startswith("NOT GRADED") and "Submit one notebook" in output
    assert all(f"{name}.ipynb" in output for name in files)


def test_there_are_results_if_the_grader_raises_or_is_killed(root, tmp_path):
    (root / "source/solutions/01-sums.ipynb").write_text("damaged")
    assert "The grader stopped" in results(root, mine=RIGHT)["output"]
    (root / "results/results.json").unlink()
    killed = tmp_path / "killed"
    killed.write_text("#!/bin/sh\nkill -KILL $$\n")
    killed.chmod(0o755)
    assert "The grader stopped" in results(root, python=killed)["output"]


@pytest.mark.skipif(os.name != "posix", reason="it needs Unix users")
def test_without_a_sandbox_the_solutions_are_shut_away_or_nothing_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    tmp_path.chmod(0o755)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(OSError, match="only root"):
        gradescope._mode(tmp_path)
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert gradescope._mode(tmp_path) == "nobody"
    assert tmp_path.stat().st_mode & 0o777 == 0o700
