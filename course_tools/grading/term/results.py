"""From grades to marks: which submission counts, the lecturer's own marks, and lateness."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from course_tools.grading.grades import Grade, Mark
from course_tools.grading.platforms import Origin
from course_tools.grading.term.context import in_context
from course_tools.grading.term.journal import Journal
from course_tools.grading.term.naming import is_assignment, is_file
from course_tools.grading.term.own_marks import MARKS, OwnMark, read_own_marks, read_written_marks
from course_tools.grading.term.register import Register
from course_tools.grading.term.rules import RULES, read_rules


@dataclass
class Result:
    """One row of grades.csv. Its grade has the lecturer's marks in place of the grader's."""

    grade: Grade
    out_of: float
    days_late: int = 0
    percent_lost: float = 0
    counts: bool = True
    total: float | None = None  # the lecturer's, which replaces everything else
    comments: list[str] = field(default_factory=list)  # the lecturer's, on the whole
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # faults in the lecturer's files
    set_in_file: set[int] = field(default_factory=set)  # questions that marks.csv settles

    @property
    def status(self) -> str:
        settled = self.total is not None and self.grade.status != "graded"
        return "settled" if settled else self.grade.status

    @property
    def written(self) -> list[Mark]:
        return [mark for mark in self.grade.questions if mark.written]

    def waiting(self, *, written: bool = True) -> str:
        """Why there is no mark yet, or nothing."""
        if self.doubts or self.total is not None:
            return "; ".join(self.doubts)
        reasons = [self.grade.reason] if self.grade.reason else []
        for number, mark in enumerate(self.grade.questions, start=1):
            if mark.held:
                reasons.append(f"question {number} needs your eye: {mark.held}")
            elif mark.earned is None and written:
                reasons.append(f"the written answer to question {number} is not marked")
        return "; ".join(reasons)

    def mark(self, *, written: bool = True) -> float | None:
        """What goes into the gradebook."""
        if not self.counts or self.waiting(written=written):
            return None
        if self.total is not None:
            return self.total
        marks = self.grade.questions if written else self.grade.automatic
        return round(sum(each.earned or 0 for each in marks) * (1 - self.percent_lost / 100), 2)


class Term:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.folder: Path = journal.folder
        self.problems: list[str] = []  # lines of the lecturer's files that apply to nobody
        rules = read_rules(self.folder)
        grades, self.side_files = in_context(journal)
        self.register = Register(self.folder, self._without(rules.ignore, grades))
        self.rules = replace(rules, is_named=self.register.is_named)
        grades = self.register.grades
        self.out_of: dict[str, float] = {}  # by assignment
        for grade in grades:
            if grade.assignment:
                before = self.out_of.get(grade.assignment, 0)
                self.out_of[grade.assignment] = max(before, _points_in(grade))
        self.results = [self._result(grade) for grade in grades]
        self._add_written_marks()
        self._add_own_marks()
        self._check_rules()
        self._choose()
        self.results.sort(key=lambda result: (result.grade.file, result.counts))

    def counting(self, assignment: str) -> list[Result]:
        return [
            each for each in self.results if each.counts and each.grade.assignment == assignment
        ]

    def _result(self, grade: Grade) -> Result:
        out_of = _points_in(grade) or self.out_of.get(grade.assignment, 0)
        days, lost = self.rules.days_late(grade), self.rules.percent_lost(grade)
        result = Result(replace(grade, questions=list(grade.questions)), out_of, days, lost)
        if grade.origin.late and self.rules.time_of(grade) is None:
            result.notes.append("late, by the platform's word" + "; taken as one day" * bool(days))
        elif days:
            result.notes.append(f"{days} day{'s' * (days > 1)} late")
        return result

    def _without(self, ignored: tuple[str, ...], grades: list[Grade]) -> list[Grade]:
        for name in ignored:
            found = [grade for grade in grades if is_file(name, grade)]
            if not found:
                self.problems.append(f"{RULES}, ignore: no feedback page is called {name!r}")
            self.side_files += [grade.file for grade in found]
            grades = [grade for grade in grades if grade not in found]
        return grades

    def _add_written_marks(self) -> None:
        given = read_written_marks(self.folder)
        for grade in (result.grade for result in self.results):
            for index, mark in enumerate(grade.questions):
                answer = grade.assignment, index + 1, mark.answer
                keys = [(student, *answer) for student in self.register.keys_of(grade)]
                if own := next(filter(None, map(given.get, keys)), None):
                    grade.questions[index] = replace(mark, earned=own.points, comment=own.comment)

    def _add_own_marks(self) -> None:
        for own in read_own_marks(self.folder):
            found = self._named(own.student, own.assignment, MARKS) or self._without_a_file(own)
            if not found:
                self.problems.append(f"{MARKS}: no work by {own.student!r} for {own.assignment!r}")
            # Points that were given to one file must not pass to a resubmission unseen.
            is_unclear = own.points is not None and len({r.grade.digest for r in found}) > 1
            for result in found:
                if is_unclear:
                    fault = (
                        f"{own.student!r} has several files; name this one as {result.grade.code}"
                    )
                else:
                    fault = _apply(own, result)
                result.doubts += [f"{MARKS}: {fault}"] if fault else []

    def _without_a_file(self, own: OwnMark) -> list[Result]:
        """A total may be for a file of no known assignment, or for work that came on paper."""
        assignments = [name for name in self.out_of if is_assignment(own.assignment, name)]
        if own.question is not None or own.points is None or len(assignments) != 1:
            return []
        theirs = [each for each in self.results if self.register.is_named(own.student, each.grade)]
        found = [each for each in theirs if not each.grade.assignment]
        if not found:
            origins = {each.grade.origin.key: each.grade.origin for each in theirs}
            origin = next(iter(origins.values())) if len(origins) == 1 else Origin(own.student)
            plain = Origin(origin.name, origin.platform, origin.id)
            found = [Result(Grade("", plain, reason="no file was handed in"), 0)]
            found[0].notes.append(f"no file; the mark is from {MARKS}")
            self.results += found
        for result in found:
            result.grade.assignment, result.out_of = assignments[0], self.out_of[assignments[0]]
        return found

    def _named(self, student: str, assignment: str, where: str) -> list[Result]:
        found = [
            each
            for each in self.results
            if is_assignment(assignment, each.grade.assignment)
            and self.register.is_named(student, each.grade)
        ]
        if len({each.grade.origin.key for each in found}) > 1:
            for each in found:
                each.doubts.append(f"{where}: several students are {student!r}, so give the id")
        return found

    def _check_rules(self) -> None:
        tables = {"extensions": self.rules.extensions, "handed_in": self.rules.handed_in}
        for title, table in tables.items():
            for assignment, students in table.items():
                for student in students:
                    if not self._named(student, assignment, f"{RULES}, {title}"):
                        self.problems.append(
                            f"{RULES}, {title}: no work by {student!r} for {assignment!r} so far"
                        )

    def _choose(self) -> None:
        by_student = defaultdict(list)
        for result in self.results:
            if result.grade.assignment:
                by_student[result.grade.origin.key, result.grade.assignment].append(result)
        for several in by_student.values():
            if len(several) > 1:
                chosen = max(several, key=self._rank)
                for result in several:
                    result.counts = result is chosen
                    which = "this one" if result.counts else chosen.grade.code
                    result.notes.append(
                        f"one of {len(several)} submissions by this student; {which} counts"
                    )

    def _rank(self, result: Result) -> tuple[float, ...]:
        """It depends on nothing but the submissions, so the order of runs cannot matter."""
        grade, when = result.grade, self.rules.time_of(result.grade)
        # Work that waits for the lecturer is taken at its best, so that it is not passed over.
        points = [m.points if m.held or m.answer else m.earned or 0 for m in grade.questions]
        share = sum(points) / result.out_of if grade.questions else -1
        merit = share * (1 - result.percent_lost / 100), grade.status == "graded"
        order = when.timestamp() if when else -math.inf, grade.origin.sequence
        first = result.total is not None, result.percent_lost < 100, not grade.is_untouched
        if self.rules.counts == "best":
            return *first, *merit, *order
        return *first, *order, *merit


def _points_in(grade: Grade) -> int:
    return sum(mark.points for mark in grade.questions)


def _apply(own: OwnMark, result: Result) -> str:
    """Returns what is wrong with the mark, or nothing."""
    marks = result.grade.questions
    is_set = (
        result.total is not None if own.question is None else own.question in result.set_in_file
    )
    if is_set and own.points is not None:
        return "two rows give points for the same thing"
    if own.question is None:
        if own.points is not None and result.out_of and own.points > result.out_of:
            return f"{own.points:g} is more than the assignment's {result.out_of:g} points"
        result.total = result.total if own.points is None else own.points
        result.comments += [own.comment] if own.comment else []
        return ""
    if not 1 <= own.question <= len(marks):
        return f"this file has no question {own.question}; leave that column empty to give a total"
    mark = marks[own.question - 1]
    if own.points is None:
        marks[own.question - 1] = replace(mark, comment=f"{mark.comment} {own.comment}".strip())
    elif own.points > mark.points:
        return f"{own.points:g} is more than the question's {mark.points} points"
    else:
        comment = own.comment or "Marked by your lecturer."
        marks[own.question - 1] = replace(mark, earned=own.points, comment=comment, held="")
        result.set_in_file.add(own.question)
    return ""
