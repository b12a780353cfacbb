"""Take a download into a term: what must be graded, and what only lies beside the work."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from course_tools.grading.assignments import Assignment
from course_tools.grading.grades import Grade
from course_tools.grading.platforms import Origin
from course_tools.grading.submissions import Submission
from course_tools.grading.term.journal import Journal, Key


def take_in(journal: Journal, submissions: Sequence[Submission]) -> dict[Key, Submission]:
    """Keep a copy of each file. One that is known keeps its grade, and its earliest time."""
    taken = {}
    for submission in submissions:
        digest = ""
        with suppress(ValueError):  # marking will say why it cannot be read
            digest = journal.keep(submission.file, submission.read())
        if known := journal.grades.get((submission.file, digest)):
            origin = _merged(known, submission.origin)
            journal.record(replace(known, origin=origin))
            submission = replace(submission, origin=origin)
        taken[submission.file, digest] = submission
    return taken


def to_grade(
    journal: Journal,
    taken: dict[Key, Submission],
    assignments: Sequence[Assignment],
    *,
    every: bool,
) -> list[Submission]:
    """What is new, what was not graded in full, and what was graded by checks that have changed.

    A grade of version 1 does not say which checks gave it, so it stays unless `every` is asked for.
    """
    digests = {assignment.name: assignment.digest for assignment in assignments}
    waiting = [each for key, each in taken.items() if key not in journal.grades]
    for key, grade in journal.grades.items():
        is_stale = bool(grade.checks) and grade.checks != digests.get(grade.assignment)
        is_unfinished = grade.status != "graded" and key in taken
        can_be_graded = grade.assignment in digests or not grade.questions
        if can_be_graded and (every or is_stale or is_unfinished):
            waiting += filter(None, [taken.get(key) or journal.kept(grade)])
    return waiting


def time_granted(journal: Journal, waiting: list[Submission]) -> float:
    """An answer that was given more time must not lose its marks in a regrade."""
    files = {submission.file for submission in waiting}
    finished = [each for each in journal.grades.values() if each.status == "graded"]
    return max((grade.seconds for grade in finished if grade.file in files), default=0)


def with_what_was_settled(journal: Journal, grade: Grade) -> Grade:
    """Grading a file again does not undo what the files beside it showed."""
    if not (before := journal.grades.get((grade.file, grade.digest))):
        return grade
    is_aside = before.is_aside and _answers_nothing(grade)
    return replace(grade, assignment=grade.assignment or before.assignment, is_aside=is_aside)


def settle(journal: Journal, taken: dict[Key, Submission]) -> None:
    """Read each file that answers nothing in the light of the rest of its download."""
    grades = {key: journal.grades[key] for key in taken if key in journal.grades}
    real = [grade for grade in grades.values() if grade.questions and not _answers_nothing(grade)]
    workers, assignments = (
        {grade.origin.key for grade in real},
        {grade.assignment for grade in real},
    )
    for key, grade in grades.items():
        # Everyone has a clone, whether or not they have done any work.
        is_beside_work = grade.origin.platform == "github" or grade.origin.key in workers
        if is_beside_work and _answers_nothing(grade):
            journal.record(replace(grade, is_aside=True))
        elif not grade.assignment and len(assignments) == 1:
            journal.record(replace(grade, assignment=min(assignments)))


def _answers_nothing(grade: Grade) -> bool:
    return grade.is_other_work or grade.is_untouched


def _merged(known: Grade, new: Origin) -> Origin:
    times = [new.handed_in]
    if known.checks:  # version 1 knew no more than the file's name
        times.append(known.origin.handed_in)
    return replace(new, handed_in=min(times), sequence=known.origin.sequence)
