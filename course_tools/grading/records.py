"""What a run leaves in its folder: a journal, grades.csv, feedback and a class summary."""

import csv
import hashlib
import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from html import escape
from pathlib import Path

from course_lib._internal.tables import Table
from course_tools.grading.marking import Grade
from course_tools.pages import html_page

JOURNAL = "journal.jsonl"


def record(out: Path, grade: Grade) -> None:
    """One line for each finished grade, on disk at once. The other files are made from these."""
    with (out / JOURNAL).open("a", encoding="utf-8") as journal:
        journal.write("\n" + json.dumps(asdict(grade)))  # a new line, even after a cut-off one
        journal.flush()
        os.fsync(journal.fileno())
    (out / "feedback").mkdir(exist_ok=True)
    _write(out / feedback_name(grade), _feedback(grade))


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
    files = defaultdict(list)
    for grade in grades:
        files[grade.student.casefold(), grade.assignment].append(grade.file)
    most = max((len(grade.questions) for grade in grades), default=0)
    header = ["file", "student", "assignment", "score", "max_score", "status", "reason", "note"]
    attention = []
    with (out / "grades.partial").open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow([*header, "feedback", *(f"q{i + 1}" for i in range(most))])
        for grade in grades:
            same = files[grade.student.casefold(), grade.assignment] if grade.assignment else []
            note = f"one of {len(same)} submissions by this student: {', '.join(same[:5])}" * (
                len(same) > 1
            )
            if grade.reason or note:
                attention.append(f"{grade.file}: {grade.reason or note}")
            earned = [question[1] for question in grade.questions]
            possible = sum(question[2] for question in grade.questions) or None
            row = [grade.file, grade.student, grade.assignment, grade.score, possible, grade.status]
            row += [
                grade.reason,
                note,
                feedback_name(grade),
                *earned,
                *[None] * (most - len(earned)),
            ]
            writer.writerow(map(_inert, row))
    (out / "grades.partial").replace(out / "grades.csv")
    _write(out / "summary.html", _summary(grades, attention))
    return attention


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell


def _write(path: Path, page: str) -> None:
    path.write_text(page, encoding="utf-8", errors="replace")


def _listing(heading: str, items: list[str]) -> str:
    lines = "".join(f"<li>{escape(item)}</li>" for item in items)
    return f"<h2>{heading}</h2><ul>{lines}</ul>" if items else ""


def _feedback(grade: Grade) -> str:
    body = f"<p>File: {escape(grade.file)}</p>"
    if grade.score is None:
        body += f"<p>This could not be graded, because {escape(grade.reason)}. It needs review.</p>"
    else:
        rows = [
            [f"{number}. {title}", f"{earned} / {points}", comment]
            for number, (title, earned, points, comment) in enumerate(grade.questions, start=1)
        ]
        body += (
            f"<p><strong>Score: {grade.score} of {sum(q[2] for q in grade.questions)}</strong></p>"
        )
        body += Table(["Question", "Points", "Comment"], rows)._repr_html_()
        body += _listing("Cells that did not run", grade.cell_errors)
    return html_page(f"{grade.student}: {grade.assignment or 'submission'}", body)


def _summary(grades: list[Grade], attention: list[str]) -> str:
    body = ""
    for name in sorted({grade.assignment for grade in grades if grade.questions}):
        marked = [grade for grade in grades if grade.assignment == name and grade.questions]
        missed: dict[str, Counter[str]] = defaultdict(Counter)
        for grade in marked:
            for number, (title, earned, points, comment) in enumerate(grade.questions, start=1):
                missed[f"{number}. {title}"].update([comment] * (earned < points))
        rows = [
            [title, f"{why.total()} of {len(marked)}", why.most_common(1)[0][0] if why else ""]
            for title, why in sorted(missed.items(), key=lambda pair: -pair[1].total())
        ]
        mean = sum(grade.score or 0 for grade in marked) / len(marked)
        body += f"<h2>{escape(name)}</h2><p>Mean score: {mean:.1f}</p>"
        body += Table(["Question", "Missed by", "Most common comment"], rows)._repr_html_()
    return html_page("Class summary", body + _listing("Needs your attention", attention))
