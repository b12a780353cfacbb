"""Put an assignment's marks into a gradebook, and account for every student on either side."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from course_tools.grading.gradebooks import layouts
from course_tools.grading.gradebooks.columns import choose_column
from course_tools.grading.gradebooks.layouts import Column, Gradebook
from course_tools.grading.gradebooks.outputs import feedback_zip, filled_table, write_all, written
from course_tools.grading.gradebooks.people import Directory, Person
from course_tools.grading.gradebooks.sheets import letters, number, read_sheet
from course_tools.grading.platforms import Origin

EXPECTED = (
    "a gradebook as Canvas, Blackboard or Brightspace exports it, with a column for marks and "
    "the columns in their order. From Moodle, use the grading worksheet of an assignment "
    "that is marked in points"
)
EXCUSED = {"ex", "excused", "exempt"}


@dataclass(frozen=True)
class Entry:
    origin: Origin
    mark: float | None  # None if the work needs review
    out_of: float
    waiting: str  # why it does
    feedback: Path


def export(
    gradebook: Path,
    entries: Sequence[Entry],
    out: Path,
    *,
    assignment: str,
    title: str,
    column: str | None,
) -> list[str]:
    """Write the file that the platform imports. Returns lines to print."""
    if out.suffix.lower() in (".xlsx", ".ods", ".zip"):
        raise ValueError(f"the marks are written as text; end --out in .csv, not {out.suffix}")
    book = read_sheet(gradebook, layouts.recognise, EXPECTED)
    chosen = choose_column(book, assignment, title, column)
    by_row, strangers = _by_row(book, entries, insist=column is not None)

    marks, left_out, replaced = {}, [], []
    for place, own in sorted(by_row.items()):
        who, old = _described(book.people[place]), book.sheet.rows[place][chosen.position].strip()
        if reason := book.closed.get(place) or _why_no_mark(own, old, book, chosen):
            left_out.append(f"{who}: {reason}")
            continue
        marks[place] = _scaled(own[0], chosen)
        if number(old) not in (None, marks[place]):
            replaced.append(f"{who}: {old} becomes {written(marks[place])}")

    files = {out: filled_table(book, chosen, marks)}
    lines = [f"{len(marks)} of {len(book.people)} students have a mark in {chosen.title!r}: {out}"]
    if book.platform == "Moodle":
        pages = _feedback_pages(book, {place: by_row[place][0] for place in marks})
        archive = out.with_name(f"{out.stem}-feedback.zip")
        files[archive] = feedback_zip(pages)
        lines.append(f"{len(pages)} feedback pages: {archive}")
    write_all(files, gradebook)

    absent = [_described(each) for place, each in enumerate(book.people) if place not in by_row]
    lines += _on_scaling(entries, chosen)
    lines += _listed("These replace a mark that the gradebook had", replaced)
    lines += _listed(f"Left empty, so {book.platform} keeps what it has", left_out)
    lines += _listed("Handed in, but not matched to a row of the gradebook", strangers)
    lines += _listed("In the gradebook, with no work that matches, and left as they are", absent)
    return [*lines, book.advice]


def _by_row(
    book: Gradebook, entries: Sequence[Entry], insist: bool
) -> tuple[dict[int, list[Entry]], list[str]]:
    """The entries of each row, and a line on each entry that has no row."""
    directory = Directory(book.people)
    origins = [entry.origin for entry in entries if entry.origin.platform == "moodle"]
    is_own_sheet = any(directory.by_id(each) or directory.members(each) for each in origins)
    if book.platform == "Moodle" and origins and not (is_own_sheet or insist):
        raise ValueError(
            "no participant of the download is in this worksheet, so it seems to be another "
            f"assignment's. To match by name all the same, add --column {book.columns[0].title!r}"
        )
    by_row, strangers = defaultdict(list), []
    for entry in entries:
        origin = entry.origin
        fits = directory.candidates(origin)
        if book.platform == "Moodle" and origin in origins and is_own_sheet:
            fits = directory.stated(origin)  # a namesake with another id is another person
        places = directory.members(origin) or (fits if len(fits) == 1 else [])
        for place in places:
            by_row[place].append(entry)
        if not places:
            has = "" if entry.mark is None else f", {written(entry.mark)}/{written(entry.out_of)}"
            strangers.append(f"{origin.label}{has}: {_why_no_row(origin, fits, book)}")
    return by_row, strangers


def _why_no_row(origin: Origin, fits: list[int], book: Gradebook) -> str:
    if fits:
        return "could be " + " or ".join(_described(book.people[place]) for place in fits)
    if origin.is_anonymous:
        return "the download hides the name; download again once names are shown"
    return "nobody has this id, username or name"


def _why_no_mark(own: list[Entry], old: str, book: Gradebook, column: Column) -> str:
    for entry in own:
        if entry.mark is None:
            return f"needs review ({entry.waiting})" if entry.waiting else "needs review"
    marks = {_scaled(entry, column) for entry in own}
    if len(marks) > 1:
        listed = (f"{each.origin.label} has {written(_scaled(each, column))}" for each in own)
        return f"several submissions match, and their marks differ: {', '.join(listed)}"
    if letters(old) in EXCUSED:
        return "is excused"
    if book.platform == "Moodle" and max(marks) > (column.maximum or 0):
        return f"{written(max(marks))} is above the maximum, which Moodle refuses"
    return ""


def _scaled(entry: Entry, column: Column) -> float:
    assert entry.mark is not None
    factor = column.maximum / entry.out_of if column.maximum and entry.out_of else 1
    return round(entry.mark * factor, 2)


def _on_scaling(entries: Sequence[Entry], column: Column) -> list[str]:
    totals = {entry.out_of for entry in entries if entry.mark is not None} - {column.maximum}
    ours = " and ".join(written(total) for total in sorted(totals) if total)
    if not ours:
        return []
    if not column.maximum:
        return [f"The gradebook states no maximum, so the marks stay out of {ours}."]
    return [f"Marks out of {ours} are scaled to the gradebook's {written(column.maximum)}."]


def _feedback_pages(book: Gradebook, entries: dict[int, Entry]) -> dict[tuple[str, str], Path]:
    """Where students hand in as groups, only the download knows the id that Moodle expects."""
    pages = {}
    for place, entry in entries.items():
        person, origin = book.people[place], entry.origin
        if not person.group:
            pages[person.name, person.id] = entry.feedback
        elif origin.platform == "moodle" and origin.id:
            pages[origin.name, origin.id] = entry.feedback
    return pages


def _described(person: Person) -> str:
    return person.name if person.name.endswith(person.id) else f"{person.name} ({person.id})"


def _listed(heading: str, items: list[str]) -> list[str]:
    return [f"{heading}:", *(f"  {item}" for item in items)] if items else []
