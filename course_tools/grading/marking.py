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
        return sum(question[1] for question in self.questions) if self.questions else None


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
        student.new_check()
        try:
            with np.errstate(all="ignore"):
                exec(_compiled(question.hidden if hidden else question.public), dict(given))
        except StudentError as error:
            if error.kind == "NotImplementedError":
                return "Not attempted."
            return f"On a hidden input: {error.kind}." if hidden else f"Your code failed: {error}"
        except Exception as error:
            if hidden:
                return "The public checks pass, but a hidden one does not. Does it work in general?"
            if isinstance(error, AssertionError):
                return f"A public check failed. {error}"
            return f"A public check could not use your result. Is it of the right form? ({error})"
        return ""

    # All that we quote from the student is collected before they have seen a hidden input.
    complaints = [complaint(question, hidden=False) for question in assignment.questions]
    grade.cell_errors = [f"Cell {n}: {error}" for n, error in sorted(student.cell_errors.items())][
        :20
    ]
    complaints = [
        old or complaint(q, hidden=True)
        for old, q in zip(complaints, assignment.questions, strict=True)
    ]
    grade.questions = [
        (question.title, 0 if comment else question.points, question.points, comment or "Correct.")
        for question, comment in zip(assignment.questions, complaints, strict=True)
    ]


@cache
def _compiled(source: str) -> CodeType:
    return compile(source, "<check>", "exec", optimize=0)  # python -O must not drop the asserts
