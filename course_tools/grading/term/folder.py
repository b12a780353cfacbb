"""Open a term's folder, and bring its tables and pages up to date."""

import shutil
from pathlib import Path

from course_tools.grading.term import own_marks, pages, rules, tables
from course_tools.grading.term.journal import JOURNAL, Journal
from course_tools.grading.term.people import class_list
from course_tools.grading.term.register import ROSTER
from course_tools.grading.term.results import Term

TEMPLATES = {rules.RULES: rules.TEMPLATE, own_marks.MARKS: own_marks.TEMPLATE}
OLD_GRADES = "grades-version-1.csv"


def require_usable(folder: Path, resume: bool) -> None:
    if (folder / JOURNAL).exists():
        if not resume:
            raise ValueError(
                f"{folder} holds earlier results. Add --resume to keep them and add these, or "
                "choose a new folder"
            )
    elif any(not _is_the_lecturers(path) for path in folder.glob("*")):
        raise ValueError(f"{folder} is not empty; choose a new folder for --out")


def open_folder(folder: Path, *, create: bool = False) -> Journal:
    """A fault in one of the lecturer's own files is reported now, before any work is done."""
    if create:
        folder.mkdir(parents=True, exist_ok=True)
    elif not (folder / JOURNAL).exists():
        raise ValueError(f"{folder} has no {JOURNAL}; name a folder that `course grade` wrote")
    journal = Journal(folder)
    Term(journal)
    is_first_use = not (folder / OLD_GRADES).exists()
    if journal.has_version_1 and is_first_use and (folder / "grades.csv").exists():
        shutil.copyfile(folder / "grades.csv", folder / OLD_GRADES)  # it may have been edited
    (folder / JOURNAL).touch()
    for name, template in TEMPLATES.items():
        if not (folder / name).exists():
            (folder / name).write_text(template, encoding="utf-8")
    return journal


def write_reports(journal: Journal) -> Term:
    term = Term(journal)
    members = class_list(term)
    pages.write_feedback(term)
    pages.write_summary(term, members)
    tables.write_grades(term)
    tables.write_totals(term, members)
    tables.write_changes(term)
    return term


def _is_the_lecturers(path: Path) -> bool:
    return path.name in TEMPLATES or path.stem == ROSTER or path.name.startswith(".")
