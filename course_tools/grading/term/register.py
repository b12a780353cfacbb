"""Who is who: one student's files may come from a platform, by e-mail, and under no name."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from course_tools.grading.gradebooks import Person, match, read_roster
from course_tools.grading.grades import Grade
from course_tools.grading.platforms import Origin
from course_tools.grading.term.naming import is_student

ROSTER = "roster"


class Register:
    def __init__(self, folder: Path, grades: list[Grade]) -> None:
        paths = sorted(folder.glob(f"{ROSTER}.*"))
        self.people = read_roster(paths[0]) if paths else []
        self._persons = {
            origin.key: person
            for origin, person in match({each.origin for each in grades}, self.people).items()
        }
        self._named: dict[str, Person | None] = {}
        self._earlier_keys: dict[str, set[str]] = defaultdict(set)
        self.grades = self._without_anonymous_copies(grades)
        for assignment in {grade.assignment for grade in self.grades}:
            self._join([grade for grade in self.grades if grade.assignment == assignment])
        for grade in self.grades:
            grade.assignment = grade.assignment or self._likely_assignment(grade)

    def person(self, origin: Origin) -> Person | None:
        return self._persons.get(origin.key)

    def keys_of(self, grade: Grade) -> list[str]:
        """Every key under which a written answer of this student may have been marked."""
        return [grade.origin.key, *sorted(self._earlier_keys[grade.origin.key])]

    def is_named(self, name: str, grade: Grade) -> bool:
        """By anything that grades.csv or the roster calls them."""
        if name not in self._named:
            self._named[name] = match([Origin(name)], self.people).get(Origin(name))
        person = self._named[name]
        return is_student(name, grade) or bool(person and person == self.person(grade.origin))

    def _without_anonymous_copies(self, grades: list[Grade]) -> list[Grade]:
        """Canvas's download with the names holds the same files as the one without."""
        canvas = [grade for grade in grades if grade.origin.platform == "canvas"]
        named = {(g.digest, g.origin.sequence): g for g in canvas if not g.origin.is_anonymous}
        kept = []
        for grade in grades:
            twin = named.get((grade.digest, grade.origin.sequence))
            if twin and grade.origin.is_anonymous:
                self._earlier_keys[twin.origin.key].add(grade.origin.key)
            else:
                kept.append(grade)
        return kept

    def _join(self, grades: list[Grade]) -> None:
        """Give a file from no platform to the student that the roster or its name points to."""
        plain = [grade for grade in grades if not grade.origin.platform]
        latest = sorted(grades, key=lambda grade: grade.origin.sequence)
        known = {grade.origin.key: grade.origin for grade in latest if grade.origin.platform}
        names = {grade.origin.key: grade.origin.name for grade in plain}
        by_name = match(known.values(), [Person(name, key) for key, name in names.items()])
        for grade in plain:
            if person := self.person(grade.origin):
                same = [origin for origin in known.values() if self.person(origin) == person]
                same = same or [min(self._spellings(person, plain), key=lambda each: each.key)]
            else:
                same = [origin for origin, each in by_name.items() if each.id == grade.origin.key]
            if len(same) == 1 and same[0].key != grade.origin.key:
                self._earlier_keys[same[0].key].add(grade.origin.key)
                grade.origin = replace(same[0], handed_in=grade.origin.handed_in, late=False)

    def _spellings(self, person: Person, grades: list[Grade]) -> list[Origin]:
        return [grade.origin for grade in grades if self.person(grade.origin) == person]

    def _likely_assignment(self, grade: Grade) -> str:
        """A file that cannot be read is taken for a new try at the student's last assignment."""

        def order(each: Grade) -> tuple[str, int]:
            return each.origin.handed_in, each.origin.sequence

        theirs = [g for g in self.grades if g.origin.key == grade.origin.key and g.questions]
        if grade.origin.platform != "moodle":  # whose id is for one assignment alone
            theirs = [each for each in theirs if order(each) < order(grade)]
        return max(theirs, key=order).assignment if theirs else ""
