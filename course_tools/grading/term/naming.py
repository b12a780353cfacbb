"""How a lecturer may name an assignment or a student, in a file or a command."""

import unicodedata
from collections.abc import Iterable

from course_tools.grading.grades import Grade


def is_assignment(name: str, assignment: str) -> bool:
    """03-projection is also 03, and 3, as a spreadsheet would leave it."""
    name, number = _plain(name).removesuffix(".ipynb"), assignment.partition("-")[0]
    same_number = name.isdecimal() and number.isdecimal() and int(name) == int(number)
    return same_number or name == _plain(assignment)


def find_assignment(name: str, assignments: Iterable[str]) -> str:
    assignments = sorted(assignments)
    exact = [each for each in assignments if is_assignment(name, each)]
    found = exact or [each for each in assignments if each.startswith(name)]
    if len(found) != 1:
        raise ValueError(f"name one assignment, or its number: {', '.join(assignments)}")
    return found[0]


def is_student(name: str, grade: Grade) -> bool:
    """By what grades.csv has under `student`, `id`, `file` or `feedback`, or by the name alone."""
    known = [grade.origin.label, grade.origin.name, grade.origin.id, grade.file]
    return bool(name) and (_plain(name) in map(_plain, known) or is_file(name, grade))


def is_file(name: str, grade: Grade) -> bool:
    """By the name of its feedback page, whose last eight letters never change."""
    return _plain(name).removesuffix(".html").endswith(grade.code[-9:])


def _plain(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).casefold().removeprefix("'").split())
    return text.lstrip("0") if text.isdecimal() and int(text) else text  # as a spreadsheet would
