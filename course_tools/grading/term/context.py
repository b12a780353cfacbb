"""Read each file in the light of those that came with it."""

from collections import Counter, defaultdict
from dataclasses import replace

from course_tools.grading.grades import NOT_ATTEMPTED, Grade
from course_tools.grading.platforms import origin_of
from course_tools.grading.term.journal import Delivery, Journal, Key

DOCUMENTS = (".pdf", ".docx", ".doc", ".odt", ".pages", ".png", ".jpg", ".jpeg")
MOST = 0.8  # a download is for an assignment if this share of its work is
ELSEWHERE = "the written answer is blank, and may be in a document that came with the notebook"


def in_context(journal: Journal) -> tuple[list[Grade], list[str]]:
    """The grades that have a row, and the names of the files that only lay beside them."""
    grades = {key: replace(each, flags=[*each.flags]) for key, each in journal.grades.items()}
    aside: set[Key] = set()
    times = defaultdict(list)
    for _, delivery in sorted(journal.deliveries.items()):
        delivered = {key: grades[key] for key in delivery.files if key in grades}
        aside |= _beside_work(delivered)
        _read_together([each for key, each in delivered.items() if key not in aside], delivery)
        for key in delivered:
            times[key].append(delivery.handed_in)
    for key, stated in times.items():  # the earliest counts, and no time means on time
        origin = grades[key].origin
        grades[key].origin = replace(origin, handed_in=origin.handed_in or min(stated))

    # A PDF stands for its student only until it is seen beside their notebook.
    side_files = {file for each in journal.deliveries.values() for file in each.side_files}
    aside |= {key for key, each in grades.items() if each.file in side_files and not each.questions}
    rows = [grade for key, grade in sorted(grades.items()) if key not in aside]
    return rows, sorted(side_files | {file for file, _ in aside})


def _beside_work(delivered: dict[Key, Grade]) -> set[Key]:
    workers = {grade.origin.key for grade in delivered.values() if _is_work(grade)}
    return {
        key
        for key, grade in delivered.items()
        if grade.is_other_work or grade.is_untouched
        # Everyone has a clone, whether or not they have done any work.
        if grade.origin.key in workers or grade.origin.platform == "github"
    }


def _read_together(grades: list[Grade], delivery: Delivery) -> None:
    counts = Counter(grade.assignment for grade in grades if _is_work(grade))
    usual = next((name for name, count in counts.items() if count >= MOST * counts.total()), "")
    did_it = {grade.origin.key for grade in grades if grade.assignment == usual}
    documents = [file for file in delivery.side_files if file.lower().endswith(DOCUMENTS)]
    with_document = {origin_of(file).key for file in documents}
    for grade in grades:
        grade.assignment = grade.assignment or usual
        flags = []
        if usual and grade.assignment != usual and grade.origin.key not in did_it:
            flags.append(f"it is {grade.assignment}, and came among work for {usual}")
        is_blank = any(mark.written and mark.comment == NOT_ATTEMPTED for mark in grade.questions)
        if is_blank and grade.origin.key in with_document:
            flags.append(ELSEWHERE)
        grade.flags = list(dict.fromkeys(grade.flags + flags))


def _is_work(grade: Grade) -> bool:
    return bool(grade.questions) and not grade.is_untouched
