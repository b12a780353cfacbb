"""Mark one submission. Checks run here, and reach the student's functions through a socket."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from types import CodeType
from typing import Any

import numpy as np

from course_tools.grading.assignments import Assignment, Question, recognise
from course_tools.grading.sandbox import Nursery
from course_tools.grading.student import SUBMISSION_LIMITS, OutOfTime, Student, StudentError
from course_tools.grading.submissions import Submission

SECONDS = 10.0
MAX_CELL_ERRORS = 20


@dataclass
class Grade:
    file: str
    student: str
    digest: str = ""
    assignment: str = ""
    reason: str = ""  # why it could not be graded
    # For each question: its title, the points earned, the points possible, and a comment.
    questions: list[tuple[str, int, int, str]] = field(default_factory=list)
    cell_errors: list[str] = field(default_factory=list)

    @property
    def status(self) -> str:
        return "graded" if self.questions else "needs-review"

    @property
    def score(self) -> int | None:
        if not self.questions:
            return None
        return sum(earned for _, earned, _, _ in self.questions)

    @property
    def max_score(self) -> int:
        return sum(points for _, _, points, _ in self.questions)


def mark(
    submission: Submission,
    assignments: Sequence[Assignment],
    nursery: Nursery,
    seconds: float = SECONDS,
) -> Grade:
    grade = Grade(submission.file, submission.student)
    try:
        content = submission.read()
        grade.digest = submission.digest(content)
        cells = read_cells(content)
        assignment = recognise("\n".join(source for _, source in cells), assignments)
        grade.assignment = assignment.name
        # An untouched cell is skipped, so that a blank copy cannot undo an answer above it.
        code = {
            number: source
            for number, (kind, source) in enumerate(cells, start=1)
            if kind == "code" and source.strip() and source.strip() not in assignment.handed_out
        }
        student = Student(nursery, code, assignment.given, seconds)
        try:
            _run_checks(assignment, student, grade)
        finally:
            student.close()
    except ValueError as error:
        grade.reason = str(error)
    except OutOfTime:
        grade.reason = f"it took more than {SUBMISSION_LIMITS * seconds:g} seconds in all"
    return grade


def read_cells(content: bytes) -> list[tuple[str, str]]:
    """Each cell's type and source. Metadata and outputs are ignored, so they cannot be wrong."""
    try:
        cells = json.loads(content)["cells"]
        return [(cell["cell_type"], "".join(cell.get("source", ""))) for cell in cells]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ValueError("it is not a Jupyter notebook, or it is damaged") from None


def _run_checks(assignment: Assignment, student: Student, grade: Grade) -> None:
    given: dict[str, Any] = {}
    for source in assignment.given:
        exec(_compiled(source), given)
    given |= {name: partial(student.call, name) for name in assignment.names}

    def complaint(question: Question, hidden: bool) -> str:
        checks = question.hidden if hidden else question.public
        student.new_check()
        try:
            with np.errstate(all="ignore"):
                exec(_compiled(checks), dict(given))
        except StudentError as error:
            if error.kind == "NotImplementedError":
                return "Not attempted."
            if hidden:
                return f"On a hidden input: {error.kind}."
            return f"Your code failed: {error}"
        except Exception as error:
            if hidden:
                return "The public checks pass, but a hidden one does not. Does it work in general?"
            if isinstance(error, AssertionError):
                return f"A public check failed. {error}"
            return f"A public check could not use your result. Is it of the right form? ({error})"
        return ""

    # All that we quote from the student is collected before they have seen a hidden input.
    public_complaints = [complaint(question, hidden=False) for question in assignment.questions]
    first_errors = sorted(student.cell_errors.items())[:MAX_CELL_ERRORS]
    grade.cell_errors = [f"Cell {number}: {error}" for number, error in first_errors]

    marks = []
    for question, public_complaint in zip(assignment.questions, public_complaints, strict=True):
        if comment := public_complaint or complaint(question, hidden=True):
            marks.append((question.title, 0, question.points, comment))
        else:
            marks.append((question.title, question.points, question.points, "Correct."))
    grade.questions = marks  # only now, so that running out of time leaves no partial score


@cache
def _compiled(source: str) -> CodeType:
    return compile(source, "<check>", "exec", optimize=0)  # python -O must not drop the asserts
