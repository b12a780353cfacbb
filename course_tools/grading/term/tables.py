"""The term's spreadsheets: grades.csv, term.csv and changes.csv."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from course_tools.grading.grades import Grade
from course_tools.grading.term.journal import write_whole
from course_tools.grading.term.pages import feedback_name, points
from course_tools.grading.term.people import Member
from course_tools.grading.term.results import Result, Term
from course_tools.pages.spreadsheets import inert

FIRST_COLUMNS = [
    "file",
    "student",
    "assignment",
    "score",
    "max_score",
    "status",
    "reason",
    "note",
    "feedback",
]
LAST_COLUMNS = [
    "platform",
    "id",
    "counts",
    "handed_in",
    "days_late",
    "mark",
    "out_of",
    "waiting_for",
]
CHANGE_COLUMNS = ["student", "assignment", "file", "was", "now", "questions"]


def write_grades(term: Term) -> None:
    most = max((len(result.grade.questions) for result in term.results), default=0)
    header = [*FIRST_COLUMNS, *(f"q{number + 1}" for number in range(most)), *LAST_COLUMNS]
    _write(term.folder / "grades.csv", [header, *(_row(term, each, most) for each in term.results)])


def write_totals(term: Term, members: list[Member]) -> None:
    assignments = sorted(term.out_of)
    header = ["student", "id", *assignments, "total", "out_of", "missing", "waiting"]
    rows = [header]
    for member in members:
        marks = {name: _scaled(term, each) for name, each in member.results.items()}
        missing = [name for name in assignments if name not in marks]
        if not missing:  # then a file of no known assignment leaves nothing open
            marks.pop("", None)
        waiting = [name or "a file" for name, mark in sorted(marks.items()) if mark is None]
        total = None if waiting else sum(filter(None, marks.values()))
        numbers = [*map(marks.get, assignments), total, sum(term.out_of.values())]
        rows.append(
            [member.name, member.id, *map(points, numbers), " ".join(missing), " ".join(waiting)]
        )
    _write(term.folder / "term.csv", rows)


def write_changes(term: Term) -> None:
    if changes := term.journal.changes:
        _write(term.folder / "changes.csv", [CHANGE_COLUMNS, *(change(*each) for each in changes)])


def change(before: Grade, after: Grade) -> list[str]:
    pairs = zip(before.questions, after.questions, strict=False)
    differing = [str(n) for n, (old, new) in enumerate(pairs, start=1) if old.earned != new.earned]
    scores = [points(before.score), points(after.score) or "needs review"]
    return [after.origin.label, after.assignment, after.file, *scores, " ".join(differing)]


def _scaled(term: Term, result: Result) -> float | None:
    """A notebook of an earlier edition has fewer points, and counts in proportion."""
    mark = result.mark()
    if mark is None or not result.out_of:
        return mark
    return round(mark * term.out_of[result.grade.assignment] / result.out_of, 2)


def _row(term: Term, result: Result, most: int) -> list[str]:
    grade, when = result.grade, term.rules.time_of(result.grade)
    held = [result.waiting(written=False)] if result.status == "provisional" else []
    return [
        grade.file,
        grade.origin.label,
        grade.assignment,
        points(grade.score),
        points(grade.max_score or None),
        result.status,
        grade.reason,
        "; ".join([*held, *grade.flags, *result.notes]),
        feedback_name(grade),
        *(points(mark.earned) for mark in grade.questions),
        *[""] * (most - len(grade.questions)),
        grade.origin.platform,
        grade.origin.id,
        "yes" if result.counts else "no",
        when.isoformat(timespec="seconds") if when else "",
        points(result.days_late or None),
        points(result.mark()),
        points(result.out_of or None),
        result.waiting() if result.counts else "",
    ]


def _write(path: Path, rows: Iterable[Sequence[str]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(map(inert, row) for row in rows)
    try:
        write_whole(path, text.getvalue().encode(errors="replace"))
    except PermissionError:
        raise ValueError(f"{path} cannot be written; close it, and run `course report`") from None
