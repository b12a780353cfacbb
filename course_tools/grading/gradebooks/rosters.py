"""Who is in the class, from a platform's gradebook or the lecturer's own list."""

from pathlib import Path

from course_tools.grading.gradebooks import headings, layouts
from course_tools.grading.gradebooks.people import Person
from course_tools.grading.gradebooks.sheets import Sheet, read_sheet

EXPECTED = "a roster: it needs a first row with headings such as name, id, username or email"
CANVAS_TEST_STUDENT = ("Student, Test", "Test Student")


def read_roster(path: Path) -> list[Person]:
    people: list[Person] = []
    seen = set()
    for person in read_sheet(path, _people, EXPECTED):
        is_repeat = person.logins and person in seen  # two bare names may be two people
        if person.name and person.name not in CANVAS_TEST_STUDENT and not is_repeat:
            people.append(person)
        seen.add(person)
    if not people:
        raise ValueError(f"{path} lists nobody")
    return people


def _people(sheet: Sheet) -> list[Person] | None:
    if gradebook := layouts.recognise(sheet):
        return gradebook.people
    return headings.people_in(sheet) if sheet.positions(headings.IDENTIFYING) else None
