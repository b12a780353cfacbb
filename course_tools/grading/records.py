"""What a run leaves in its folder: a journal, grades.csv, feedback and a class summary."""

import csv
import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from statistics import fmean, mode

from course_lib._internal.tables import Table
from course_tools.grading.marking import Grade
from course_tools.pages import write_page
from course_tools.pages.spreadsheets import inert

JOURNAL = "journal.jsonl"
COLUMNS = ["file", "student", "assignment", "score", "max_score", "status", "reason", "note"]

FILES_IN_A_NOTE = 5


def record(out: Path, grade: Grade) -> None:
    """One line for each finished grade, on disk at once. The other files are made from these."""
    with (out / JOURNAL).open("a", encoding="utf-8") as journal:
        journal.write("\n" + json.dumps(asdict(grade)))  # a new line, even after a cut-off one
        journal.flush()
        os.fsync(journal.fileno())
    (out / "feedback").mkdir(exist_ok=True)
    write_page(out / feedback_name(grade), "feedback.html", grade=grade, marks=_marks(grade))


def recorded(out: Path) -> dict[tuple[str, str], Grade]:
    """The latest grade of each file's content, by (file, digest)."""
    return {(grade.file, grade.digest): grade for grade in _journal(out / JOURNAL)}


def _journal(path: Path) -> Iterator[Grade]:
    with suppress(FileNotFoundError), path.open(encoding="utf-8") as journal:
        for line in journal:
            with suppress(ValueError):  # a blank line, or one that a kill cut short
                yield Grade(**json.loads(line))


def feedback_name(grade: Grade) -> str:
    readable = re.sub(r"\W+", "-", grade.student).strip("-")[:40] or "student"
    unique = hashlib.sha256((grade.file + grade.digest).encode()).hexdigest()[:8]
    return f"feedback/{readable}-{unique}.html"


def write_tables(out: Path, grades: list[Grade]) -> list[str]:
    """Write grades.csv and summary.html. Returns a line for each file that needs attention."""
    grades = sorted(grades, key=lambda grade: grade.file)
    notes = _notes_on_repeats(grades)
    _write_csv(out, grades, notes)
    attention = [
        f"{grade.file}: {grade.reason or note}"
        for grade, note in zip(grades, notes, strict=True)
        if grade.reason or note
    ]
    write_page(
        out / "summary.html", "summary.html", assignments=_summaries(grades), attention=attention
    )
    return attention


def _notes_on_repeats(grades: list[Grade]) -> list[str]:
    """A note for each grade. It is empty unless the student handed that assignment in again."""
    files = defaultdict(list)
    for grade in grades:
        files[grade.student.casefold(), grade.assignment].append(grade.file)

    def note(grade: Grade) -> str:
        same = files[grade.student.casefold(), grade.assignment]
        if not grade.assignment or len(same) == 1:
            return ""
        listed = ", ".join(same[:FILES_IN_A_NOTE])
        return f"one of {len(same)} submissions by this student: {listed}"

    return [note(grade) for grade in grades]


def _write_csv(out: Path, grades: list[Grade], notes: list[str]) -> None:
    most_questions = max((len(grade.questions) for grade in grades), default=0)
    question_columns = [f"q{number}" for number in range(1, most_questions + 1)]
    unfinished = out / "grades.partial"
    with unfinished.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow([*COLUMNS, "feedback", *question_columns])
        for grade, note in zip(grades, notes, strict=True):
            by_question = [earned for _, earned, _, _ in grade.questions]
            padding = [None] * (most_questions - len(by_question))
            row = [
                grade.file,
                grade.student,
                grade.assignment,
                grade.score,
                grade.max_score or None,
                grade.status,
                grade.reason,
                note,
                feedback_name(grade),
                *by_question,
                *padding,
            ]
            writer.writerow(map(inert, row))
    unfinished.replace(out / "grades.csv")


def _marks(grade: Grade) -> Table:
    rows = [
        [f"{number}. {title}", f"{earned} / {points}", comment]
        for number, (title, earned, points, comment) in enumerate(grade.questions, start=1)
    ]
    return Table(["Question", "Points", "Comment"], rows)


def _summaries(grades: list[Grade]) -> list[dict[str, object]]:
    """How the class did on each assignment, among the files that were graded."""
    by_assignment = defaultdict(list)
    for grade in grades:
        if grade.questions:
            by_assignment[grade.assignment].append(grade)
    return [
        {
            "name": name,
            "mean_score": fmean(grade.score or 0 for grade in marked),
            "most_missed": _most_missed(marked),
        }
        for name, marked in sorted(by_assignment.items())
    ]


def _most_missed(marked: list[Grade]) -> Table:
    complaints: dict[str, list[str]] = {}
    for grade in marked:
        for number, (title, earned, points, comment) in enumerate(grade.questions, start=1):
            about_question = complaints.setdefault(f"{number}. {title}", [])
            if earned < points:
                about_question.append(comment)
    rows = []
    for question, comments in sorted(complaints.items(), key=lambda pair: -len(pair[1])):
        most_common = mode(comments) if comments else ""
        rows.append([question, f"{len(comments)} of {len(marked)}", most_common])
    return Table(["Question", "Missed by", "Most common comment"], rows)
