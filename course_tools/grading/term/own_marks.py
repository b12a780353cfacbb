"""The lecturer's own marks: those typed into marks.csv, and those given on the marking page."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path

from course_tools.grading.gradebooks.sheets import Sheet, read_sheet
from course_tools.grading.term.journal import append_line, read_lines

MARKS, FROM_THE_PAGE = "marks.csv", "written.jsonl"
COLUMNS = ["student", "assignment", "question", "points", "comment"]
TEMPLATE = ",".join(COLUMNS) + "\n"
VERSION = 1  # of written.jsonl
WHOLE = ("", "total", "all")


@dataclass(frozen=True)
class OwnMark:
    student: str
    assignment: str
    question: int | None  # None for the assignment as a whole
    points: float | None  # None for a comment alone
    comment: str


@dataclass(frozen=True)
class WrittenMark:
    student: str  # the key of an Origin
    assignment: str
    question: int
    answer: str  # its fingerprint, so that a mark never passes to a changed answer
    points: float | None
    comment: str

    @property
    def key(self) -> tuple[str, str, int, str]:
        return self.student, self.assignment, self.question, self.answer


def read_own_marks(folder: Path) -> list[OwnMark]:
    path = folder / MARKS
    if not path.exists() or not path.read_bytes().strip():
        return []
    marks = []
    for cells in read_sheet(path, _rows, f"a table with the columns {', '.join(COLUMNS)}"):
        try:
            marks.append(_own_mark(*cells))
        except ValueError as error:
            raise ValueError(f"{path}, in the row {', '.join(cells[:4])}: {error}") from None
    return marks


def read_written_marks(folder: Path) -> dict[tuple[str, str, int, str], WrittenMark]:
    lines = read_lines(folder / FROM_THE_PAGE, VERSION)
    marks = [
        WrittenMark(**{name: line[name] for name in line if name != "version"}) for line in lines
    ]
    return {mark.key: mark for mark in marks}


def save_written_mark(folder: Path, mark: WrittenMark) -> None:
    append_line(folder / FROM_THE_PAGE, {"version": VERSION} | asdict(mark))


def _rows(sheet: Sheet) -> list[list[str]] | None:
    places = [sheet.positions([column]) for column in COLUMNS]
    if not all(len(found) == 1 for found in places):
        return None
    return [[row[place].strip() for [place] in places] for row in sheet.rows]


def _own_mark(student: str, assignment: str, question: str, points: str, comment: str) -> OwnMark:
    if not (student and assignment):
        raise ValueError("it needs a student and an assignment")
    number = question.lower().removeprefix("question").removeprefix("q").removesuffix(".0").strip()
    if number not in WHOLE and not number.isdecimal():
        raise ValueError(f"the question must be a number, or empty for the total, not {question!r}")
    which = None if number in WHOLE else int(number)
    return OwnMark(student, assignment, which, _points(points) if points else None, comment)


def _points(text: str) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise ValueError(f"the points must be a number, 0 or more, not {text!r}")
    return value
