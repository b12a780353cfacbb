"""Take a download into a term: keep its files, and see what must be graded."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from course_tools.grading.assignments import Assignment
from course_tools.grading.platforms import Origin
from course_tools.grading.submissions import Download, Submission
from course_tools.grading.term.journal import Delivery, Journal, Key


def take_in(journal: Journal, download: Download, handed_in: str = "") -> dict[Key, Submission]:
    """Keep a copy of each file. One that is known keeps its grade."""
    # Canvas numbers each file, but those of a student in one download are one attempt.
    by_order = sorted(download.submissions, key=lambda each: each.origin.sequence)
    attempts = {each.origin.key: each.origin.sequence for each in by_order}
    taken = {}
    for submission in download.submissions:
        digest = ""
        with suppress(ValueError):  # marking will say why it cannot be read
            digest = journal.keep(submission.file, submission.read())
        origin = replace(submission.origin, sequence=attempts[submission.origin.key])
        if known := journal.grades.get((submission.file, digest)):
            origin = _merged(known.origin, origin)
            journal.record(replace(known, origin=origin))
        taken[submission.file, digest] = replace(submission, origin=origin)
    journal.record_delivery(Delivery(tuple(sorted(taken)), download.side_files, handed_in))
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


def _merged(known: Origin, new: Origin) -> Origin:
    """Handing in the same file again does not make it late."""
    earliest = min(filter(None, [known.handed_in, new.handed_in]), default="")
    was_replaced = known.sequence < 0  # in a journal of version 1
    sequence = known.sequence if was_replaced else max(known.sequence, new.sequence)
    return replace(new, handed_in=earliest, sequence=sequence)
