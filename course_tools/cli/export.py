"""`course export DIR --gradebook FILE --assignment NAME --out FILE`."""

from argparse import Namespace

from course_tools.grading.gradebooks import Entry, export
from course_tools.grading.term.folder import open_folder, write_reports
from course_tools.grading.term.naming import find_assignment
from course_tools.grading.term.pages import feedback_name, unmarked
from course_tools.grading.term.results import Result, Term


def run(arguments: Namespace) -> int:
    term = write_reports(open_folder(arguments.folder))
    assignment = find_assignment(arguments.assignment, term.out_of)
    results = term.counting(assignment)
    # A file of no known assignment may be for this one, if its student has nothing else for it.
    present = {result.grade.origin.key for result in results}
    results += [each for each in term.counting("") if each.grade.origin.key not in present]
    entries = [_entry(term, each, written=not arguments.automatic_only) for each in results]
    title = max(result.grade.title for result in results)
    options = {"assignment": assignment, "title": title, "column": arguments.column}
    for line in export(arguments.gradebook, entries, arguments.out, **options):
        print(line)
    flagged = [each.grade for each in results if each.grade.flags]
    for line in [f"{g.origin.label}: {'; '.join(g.flags)}" for g in flagged] + term.problems:
        print(line)
    if (count := unmarked(results)) and not arguments.automatic_only:
        print(
            f"Written answers to mark: {count}. Run `course mark {term.folder}` and export again, "
            "or add --automatic-only to leave the written questions out."
        )
    return 0


def _entry(term: Term, result: Result, *, written: bool) -> Entry:
    grade, mark, waiting = (
        result.grade,
        result.mark(written=written),
        result.waiting(written=written),
    )
    out_of = result.out_of if written or result.total is not None else grade.max_score
    if mark is not None and not out_of:
        mark, waiting = None, "no file for this assignment was graded, so its points are unknown"
    return Entry(grade.origin, mark, out_of, waiting, term.folder / feedback_name(grade))
