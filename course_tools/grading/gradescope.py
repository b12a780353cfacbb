"""A Gradescope autograder: the zip to upload, and the program that it runs there."""

import json
import os
import sys
import zipfile
from pathlib import Path
from typing import Any

from course_tools.grading.assignments import Assignment, read_assignments
from course_tools.grading.batch import grade_all
from course_tools.grading.bubblewrap import why_no_sandbox
from course_tools.grading.grades import Grade, Mark
from course_tools.grading.hosts import installation
from course_tools.grading.submissions import read_download

LEAST_MEGABYTES = 768
RESERVED_MEGABYTES = 256  # of the container's memory, for all but the student's process
SECONDS = 30  # for a step. Gradescope gives a fraction of a core, and 10 minutes in all.
REVIEW = "NEEDS REVIEW"

Results = dict[str, Any]


def write_bundle(solution: Path, out: Path, megabytes: int = LEAST_MEGABYTES) -> None:
    """`megabytes` is the memory that the assignment's settings on Gradescope give a container."""
    if megabytes < LEAST_MEGABYTES:
        raise ValueError(f"the autograder needs {LEAST_MEGABYTES} MB or more, not {megabytes}")
    unfinished = _not_graded("The grader stopped before it had finished. Tell your lecturer.")
    files = installation("setup.sh", "run_autograder") | {
        f"solutions/{solution.name}": solution.read_bytes(),
        "megabytes.txt": str(megabytes).encode(),
        "unfinished.json": json.dumps(unfinished).encode(),
    }
    with zipfile.ZipFile(out, "x") as bundle:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or the mode is ignored in a zip made on Windows
            entry.external_attr = 0o100755 << 16
            bundle.writestr(entry, content, zipfile.ZIP_DEFLATED)


def main(root: Path) -> None:
    _limit_memory(int((root / "source" / "megabytes.txt").read_text(encoding="ascii")))
    draft = root / "results" / "draft.json"
    draft.write_text(json.dumps(_graded(root, _mode(root))), encoding="utf-8")
    draft.replace(root / "results" / "results.json")


def _limit_memory(megabytes: int) -> None:
    """Students' code then gets a MemoryError, where the kernel might kill the whole container."""
    import resource  # Windows lacks it, and writes bundles

    most = (megabytes - RESERVED_MEGABYTES) * 2**20
    resource.setrlimit(resource.RLIMIT_DATA, (most, most))


def _mode(root: Path) -> str:
    """A container may allow no sandbox. The student then runs as nobody, outside `root`."""
    if not (reason := why_no_sandbox()):
        print("The submission runs in the sandbox.")
        return "sandbox"
    if os.geteuid() != 0:
        raise OSError(f"only root can run the submission as another user, and {reason}")
    root.chmod(0o700)
    print("There is no sandbox here, so the submission runs as the user nobody.")
    return "nobody"


def _graded(root: Path, mode: str) -> Results:
    advice = "Submit one notebook, for this assignment."
    [assignment] = read_assignments(root / "source" / "solutions")
    try:
        submissions = read_download(root / "submission").submissions
    except ValueError as error:
        return _not_graded(advice, str(error))
    marked, reasons = list[Grade](), []
    for submission in submissions:  # one at a time, since each worker loads the libraries
        [grade] = grade_all([submission], [assignment], mode=mode, seconds=SECONDS)
        reasons.append(f"{grade.file}: {grade.reason or 'one of several notebooks'}")
        if grade.questions:
            marked.append(grade)
        if len(marked) > 1:
            break
    if len(marked) != 1:
        return _not_graded(advice, *reasons)
    return _results(marked[0], assignment)


def _results(grade: Grade, assignment: Assignment) -> Results:
    lines = ["Your notebook was graded. You will see the marks when they are published."]
    tests = []
    for number, mark in enumerate(grade.questions, start=1):
        if mark.written:
            lines.append(f"Question {number} is a written answer, which your lecturer marks.")
        else:
            tests.append(_test(number, mark))
    status = grade.status
    if len(grade.automatic) < len(assignment.automatic):  # Gradescope has one total for everyone
        status = "provisional"
        lines.append(
            f"{REVIEW}. It is an earlier edition, with fewer questions. Tell your lecturer."
        )
    return {
        "score": grade.score,
        "output": "\n".join([*lines, *grade.cell_errors]),
        "output_format": "text",
        "tests": tests + _notes(grade),
        "extra_data": {"status": status},
    }


def _test(number: int, mark: Mark) -> Results:
    name, output = mark.title, mark.comment
    if mark.held:
        name = f"{REVIEW}: {name}"
        output = f"This mark is not final, since {mark.held}. Ask your lecturer to look.\n{output}"
    return {
        "number": str(number),
        "name": name,
        "score": mark.earned,
        "max_score": mark.points,
        "output": output,
        # Results on hidden checks wait, or resubmitting would turn them into an oracle.
        "visibility": "after_published",
    }


def _notes(grade: Grade) -> list[Results]:
    if not grade.flags:
        return []
    output = "\n".join(grade.flags)
    return [{"name": "Notes for the lecturer", "output": output, "visibility": "hidden"}]


def _not_graded(*lines: str) -> Results:
    """The format has no empty score, so this 0 says loudly that it is not a grade."""
    return {
        "score": 0,
        "output": "\n".join(["NOT GRADED. This 0 is not a mark.", *lines]),
        "output_format": "text",
        "extra_data": {"status": "needs-review"},
    }


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
