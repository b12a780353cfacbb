"""`course grade SUBMISSIONS --out DIR`."""

import os
import signal
from argparse import Namespace
from contextlib import closing, suppress
from pathlib import Path

from tqdm import tqdm

from course_lib._internal.arrays import require_between
from course_tools.cli.folders import solutions_folder
from course_tools.grading import records
from course_tools.grading.assignments import read_assignments
from course_tools.grading.batch import grade_all
from course_tools.grading.bubblewrap import why_no_sandbox
from course_tools.grading.marking import Grade
from course_tools.grading.submissions import Submission, list_submissions


def run(arguments: Namespace) -> int:
    out = arguments.out
    solutions = arguments.solutions or solutions_folder()
    require_between(arguments.timeout, "--timeout", 0, 3600, strict=True)
    mode = _mode(arguments.no_sandbox)
    assignments = read_assignments(solutions)
    submissions = list_submissions(arguments.submissions, ignore=out)
    _prepare(out, arguments.resume)

    grades, waiting = _kept_and_waiting(submissions, out)
    private = [solutions, arguments.submissions, out]
    marking = grade_all(waiting, assignments, mode=mode, private=private, seconds=arguments.timeout)
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with closing(marking):
            for grade in tqdm(marking, initial=len(grades), total=len(submissions), unit="file"):
                records.record(out, grade)
                grades.append(grade)
    finally:
        signal.signal(signal.SIGTERM, before)
        _finish(out, grades, len(submissions))
    return 0


def _kept_and_waiting(
    submissions: list[Submission], out: Path
) -> tuple[list[Grade], list[Submission]]:
    """The earlier grades of unchanged files, and the submissions that are still to be graded."""
    earlier = records.recorded(out)
    if not earlier:
        return [], submissions
    kept, waiting = [], []
    for submission in submissions:
        old = None
        with suppress(ValueError):  # marking will say why it cannot be read
            digest = submission.digest(submission.read())
            old = earlier.get((submission.file, digest))
        if old and old.questions:
            kept.append(old)
        else:
            waiting.append(submission)
    return kept, waiting


def _finish(out: Path, grades: list[Grade], handed_in: int) -> None:
    for line in records.write_tables(out, grades):
        print(line)
    graded = sum(grade.status == "graded" for grade in grades)
    print(f"{graded} graded, {len(grades) - graded} need review: {out / 'grades.csv'}")
    if to_go := handed_in - len(grades):
        print(f"Stopped with {to_go} to go. Add --resume to go on.")


def _mode(opted_out: bool) -> str:
    if not hasattr(os, "fork"):
        raise ValueError("grading needs Linux or macOS; on Windows, run it inside WSL 2")
    if not opted_out and (reason := why_no_sandbox()):
        raise ValueError(
            f"{reason}, so no code will be run. On Linux, install it (sudo apt-get "
            "install bubblewrap) and allow user namespaces. Elsewhere, use a Linux VM. "
            "Or, if you trust this code with your files and network, add --no-sandbox"
        )
    return "bare" if opted_out else "sandbox"


def _prepare(out: Path, resume: bool) -> None:
    if out.exists() and any(out.iterdir()):
        if not (out / records.JOURNAL).exists():
            raise ValueError(f"{out} is not empty; choose a new folder for --out")
        if not resume:
            raise ValueError(
                f"{out} holds earlier results. Choose a new folder, or add --resume to keep its "
                "grades, grade the rest and rewrite grades.csv"
            )
    out.mkdir(parents=True, exist_ok=True)
    (out / records.JOURNAL).touch()
