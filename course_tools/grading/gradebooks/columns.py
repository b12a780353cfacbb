"""Which column of a gradebook an assignment's marks belong in."""

import re

from course_tools.grading.gradebooks.layouts import Column, Gradebook
from course_tools.grading.gradebooks.sheets import letters, number

HOMEWORK = re.compile(r"(?i)\b(assignment|homework|hw|problem.?set|pset|ps|exercises?)[\W_]*\d")
OTHER_WORK = re.compile(
    r"(?i)\b(exam|midterm|final|quiz|test|attendance|participation|project|total|reading)(s|\d*)\b"
)


def choose_column(book: Gradebook, assignment: str, title: str, asked: str | None) -> Column:
    usable = [column for column in book.columns if not column.obstacle]
    if not book.columns:
        raise ValueError(
            f"the gradebook has no column for marks; make one in {book.platform}, and export again"
        )
    if asked is not None:
        exact = [each for each in book.columns if book.sheet.header[each.position] == asked]
        fitting = exact or [each for each in book.columns if _is_called(each, asked, book)]
        trouble = f"{len(fitting) or 'no'} columns are called {asked!r}"
    else:
        fitting = _likely(book, usable, assignment, title)
        trouble = f"it is not clear which column is for {assignment}"
    if len(fitting) != 1:
        listed = "".join(
            f"\n  {book.sheet.header[each.position]}" for each in usable or book.columns
        )
        raise ValueError(f"{trouble}. Give one of these as --column:{listed}")
    [column] = fitting
    if column.obstacle:
        raise ValueError(f"the column {column.title!r} cannot take marks: {column.obstacle}")
    return column


def _is_called(column: Column, name: str, book: Gradebook) -> bool:
    spellings = (column.title, book.sheet.header[column.position])
    return " ".join(name.casefold().split()) in [" ".join(s.casefold().split()) for s in spellings]


def _likely(book: Gradebook, columns: list[Column], assignment: str, title: str) -> list[Column]:
    if book.platform == "Moodle":  # a worksheet is for one assignment
        return columns
    if exact := [
        each for each in columns if letters(each.title) in map(letters, (assignment, title))
    ]:
        return exact
    prefix, _, slug = assignment.partition("-")
    topics = [letters(topic) for topic in (slug, title.rpartition(":")[2]) if letters(topic)]
    own = _numbers(prefix)
    harmless = own | _numbers(f"{slug} {title}")

    def could_be(column: Column) -> bool:
        return _numbers(column.title) <= harmless

    def is_named(column: Column) -> bool:
        has_number = bool(own) and own <= _numbers(column.title)
        has_topic = any(topic in letters(column.title) for topic in topics)
        is_homework = has_number and HOMEWORK.search(column.title)
        return bool(has_topic or is_homework) and not OTHER_WORK.search(column.title)

    possible = list(filter(could_be, columns))
    if named := list(filter(is_named, possible)):
        return named
    if len(columns) == len(possible) == 1:
        [only] = possible
        is_empty = all(number(row[only.position]) is None for row in book.sheet.rows)
        if _numbers(only.title) or (is_empty and not OTHER_WORK.search(only.title)):
            return possible
    return []


def _numbers(text: str) -> set[float]:
    return {value for value in map(float, re.findall(r"\d+(?:\.\d+)?", text)) if value < 100}
