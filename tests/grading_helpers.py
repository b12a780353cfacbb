import csv
import os
import sys

import pytest
from browser import ROOT
from conftest import need

from course_tools import cli
from course_tools.grading.assignments import read_assignments
from course_tools.grading.bubblewrap import why_no_sandbox

ASSIGNMENTS = read_assignments(ROOT / "solutions")
NO_SANDBOX = why_no_sandbox()


def need_sandbox():
    if sys.platform != "linux":
        pytest.skip("the sandbox needs Linux")
    need(not NO_SANDBOX, "A working bubblewrap")


def grade(source, out, *options):
    """Run `course grade`, and return its rows by file. This code is ours, so it may run bare."""
    if not hasattr(os, "fork"):
        pytest.skip("grading needs fork")
    bare = ["--no-sandbox"] if NO_SANDBOX else []
    assert cli.main(["grade", str(source), "--out", str(out), *bare, *options]) == 0
    with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def grade_files(folder, files, *options):
    for name, content in files.items():
        (folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "in" / name).write_text(content, encoding="utf-8")
    return grade(folder / "in", folder / "out", *options)
