"""Each platform's gradebook: how to recognise it, and what its importer needs back."""

import csv
import re
from dataclasses import dataclass, field, replace

from course_tools.grading.gradebooks import headings
from course_tools.grading.gradebooks.people import Person
from course_tools.grading.gradebooks.sheets import Sheet, letters, number

CANVAS_COLUMN = re.compile(r"(?s)(.*) \(\d+\)")
BLACKBOARD_COLUMN = re.compile(r"(?s)(.*?)\s*(?:\[([^\[\]]*)\]\s*)?\|\s*\d+")
BLACKBOARD_POINTS = re.compile(r"[^:]*:\s*(?P<up_to>\D*)(?P<points>\d[\d.,]*)\s*(?P<shown>.*)")
NOT_POINTS = re.compile(r"(?i)p\w+cent|prozent|lett|letra|buchst|te[xk]s?t|complet")
BRIGHTSPACE_COLUMN = re.compile(
    r"(?is)(.*) Points Grade\s*(?:<(\w+)(?: Max ?Points: ?([\d.,]+))?.*>)?"
)
PARTICIPANT = re.compile(r"(\D+)(\d+)")
STATUS = {"status", "statut", "estado", "estat", "stato", "etat"}
NO = {"no", "nein", "non", "nee", "nao", "nej", "nei", "nie", "ei"}


@dataclass(frozen=True)
class Column:
    position: int
    title: str
    maximum: float | None
    obstacle: str = ""  # why it cannot take a mark in points


@dataclass(frozen=True)
class Gradebook:
    platform: str
    sheet: Sheet  # with the students' rows alone
    people: list[Person]
    columns: list[Column]
    kept: list[int]  # written back with the marks; any other column could be stale by then
    advice: str
    top_rows: list[list[str]] = field(default_factory=list)
    closed: dict[int, str] = field(default_factory=dict)  # rows that take no mark, and why
    encoding: str = "utf-8"
    separator: str = ","
    quoting: int = csv.QUOTE_MINIMAL


def recognise(sheet: Sheet) -> Gradebook | None:
    return _canvas(sheet) or _blackboard(sheet) or _brightspace(sheet) or _moodle(sheet)


def _canvas(sheet: Sheet) -> Gradebook | None:
    names = list(map(letters, sheet.header))
    starts = names[:2] == ["student", "id"] or names[:3] == ["lastname", "firstname", "id"]
    if not starts or "section" not in names:
        return None
    id_column, width = names.index("id"), names.index("section") + 1
    # The rows of posting policies and of points possible have nothing where a student has ids.
    students = [row for row in sheet.rows if "".join(row[id_column:width]).strip()]
    top_rows = [row for row in sheet.rows if letters(row[0]) == "pointspossible"][:1]
    points = top_rows[0] if top_rows else [""] * len(names)
    sheet = replace(sheet, rows=students)
    people = [
        replace(person, id=row[id_column].strip(), platform="canvas")
        for person, row in zip(headings.people_in(sheet), students, strict=True)
    ]
    columns = [
        Column(place, found[1], number(points[place]))
        for place, cell in enumerate(sheet.header)
        if (found := CANVAS_COLUMN.fullmatch(cell.strip())) and "read only" not in points[place]
    ]
    advice = "In Canvas, open Grades and choose Import."
    return Gradebook("Canvas", sheet, people, columns, _first(width, sheet), advice, top_rows)


def _blackboard(sheet: Sheet) -> Gradebook | None:
    found = [BLACKBOARD_COLUMN.fullmatch(cell.strip()) for cell in sheet.header]
    columns = [
        _blackboard_column(place, *each.groups("")) for place, each in enumerate(found) if each
    ]
    if not columns:
        return None
    width = columns[0].position
    people = headings.people_in(sheet)
    [username, *_] = [*sheet.positions(headings.USERNAME), 2]
    if username >= width:
        return None
    if not sheet.positions(headings.USERNAME):  # another language, in the same order
        names = [f"{row[1]} {row[0]}".strip() for row in sheet.rows]
        people = [replace(person, name=name) for person, name in zip(people, names, strict=True)]
    people = [
        replace(person, id=row[username].strip(), platform="blackboard")
        for person, row in zip(people, sheet.rows, strict=True)
    ]
    advice = "In Blackboard, open the gradebook and choose Upload."
    book = Gradebook("Blackboard", sheet, people, columns, _first(width, sheet), advice)
    if sheet.separator == "\t":
        return replace(book, encoding="utf-16", separator="\t", quoting=csv.QUOTE_ALL)
    return replace(book, encoding="utf-8-sig", quoting=csv.QUOTE_ALL)


def _blackboard_column(position: int, title: str, details: str) -> Column:
    stated = BLACKBOARD_POINTS.fullmatch(details)
    if not stated:
        return Column(position, title, None)
    obstacle = ""
    if stated["up_to"]:
        obstacle = "Blackboard calculates it"
    elif NOT_POINTS.match(stated["shown"]):
        obstacle = f"it is shown as {stated['shown']}; set it to Score, and export again"
    thousands = re.fullmatch(r"[1-9]\d{0,2}[.,]\d00", stated["points"])
    points = letters(stated["points"]) if thousands else stated["points"]
    return Column(position, title, number(points), obstacle)


def _brightspace(sheet: Sheet) -> Gradebook | None:
    keys = sheet.positions({"orgdefinedid", "username"})
    end = sheet.positions({"endoflineindicator"})
    columns = []
    for place, cell in enumerate(sheet.header):
        if found := BRIGHTSPACE_COLUMN.fullmatch(cell.strip()):
            title, kind, maximum = found.groups("")
            obstacle = "" if kind.lower() in ("numeric", "") else f"it is of the type {kind}"
            columns.append(Column(place, title, number(maximum), obstacle))
    if not keys or not (end or columns):
        return None
    people = [replace(person, platform="brightspace") for person in headings.people_in(sheet)]
    width = len(sheet.header)
    rows = [[*row[:width], "#"] for row in sheet.rows]
    ended = Sheet([*sheet.header, "End-of-Line Indicator"], rows, sheet.separator)
    advice = "In Brightspace, open Grades, then Enter Grades, and choose Import."
    return Gradebook("Brightspace", ended, people, columns, [*keys, width], advice)


def _moodle(sheet: Sheet) -> Gradebook | None:
    """The headings are in the site's language, so this goes by the cells and their order."""
    participants = [PARTICIPANT.fullmatch(row[0].strip()) for row in sheet.rows]
    found = [participant for participant in participants if participant]
    is_headed = letters(sheet.header[0]).isalpha()
    if not (is_headed and found and all(participants) and (grade := _moodle_grade(sheet))):
        return None
    is_blind = grade == 2 or letters(sheet.header[1]) in STATUS
    people = [
        replace(
            person,
            name=participant[0] if is_blind else row[1].strip(),
            id=participant[2],
            platform="moodle",
            logins=tuple(dict.fromkeys([participant[0], *person.logins])),
        )
        for person, row, participant in zip(
            headings.people_in(sheet), sheet.rows, found, strict=True
        )
    ]
    column = Column(grade, sheet.header[grade], number(sheet.rows[0][grade + 1]))
    # The importer needs "Last modified (grade)". The feedback comments come after it.
    bracketed = [place for place, cell in enumerate(sheet.header) if re.search("[(（]", cell)]
    width = bracketed[-1] + 1 if bracketed and bracketed[-1] > grade else len(sheet.header)
    closed = {
        place: "Moodle has locked the grade"
        for place, row in enumerate(sheet.rows)
        if NO.intersection(map(letters, row[grade + 2 : grade + 4]))
    }
    advice = "In Moodle, upload the grading worksheet first, and then the zip of feedback files."
    book = Gradebook("Moodle", sheet, people, [column], list(range(width)), advice, closed=closed)
    return replace(book, encoding="utf-8-sig")


def _moodle_grade(sheet: Sheet) -> int | None:
    """Marks or gaps, then one maximum in every row, then words."""

    def fits(place: int) -> bool:
        marks, maxima, after = zip(*(row[place : place + 3] for row in sheet.rows), strict=True)
        return (
            all(not mark.strip() or number(mark) is not None for mark in marks)
            and len(set(map(number, maxima))) == 1
            and number(maxima[0]) is not None
            and all(letters(cell).isalpha() for cell in after)
        )

    return next(filter(fits, range(len(sheet.header) - 4, 1, -1)), None)


def _first(width: int, sheet: Sheet) -> list[int]:
    """The first columns, without those that the lecturer added for us."""
    added = sheet.positions(headings.ALSO | headings.GROUP)
    return [place for place in range(width) if place not in added]
