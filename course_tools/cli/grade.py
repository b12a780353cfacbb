"""`course grade SUBMISSIONS --out DIR`."""

import os
import signal
from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from course_lib._internal.arrays import require_between
from course_tools.cli.folders import solutions_folder
from course_tools.grading.assignments import read_assignments
from course_tools.grading.batch import grade_all
from course_tools.grading.bubblewrap import NOT_LINUX, why_no_sandbox
from course_tools.grading.submissions import Download, read_download
from course_tools.grading.term import intake, pages, tables
from course_tools.grading.term.context import in_context
from course_tools.grading.term.folder import open_folder, require_usable, write_reports
from course_tools.grading.term.journal import Journal
from course_tools.grading.term.rules import as_time

NAMED_SIDE_FILES = 10


def run(arguments: Namespace) -> int:
    require_usable(arguments.out, arguments.resume)
    download = read_download(arguments.submissions, ignore=arguments.out)
    when = as_time(arguments.handed_in, "--handed-in").isoformat() if arguments.handed_in else ""
    return grade_into(arguments.out, download, arguments, [arguments.submissions], when)


def grade_into(
    out: Path,
    download: Download | None,
    arguments: Namespace,
    private: Sequence[Path] = (),
    handed_in: str = "",
) -> int:
    """With no download, everything in the folder is graded again."""
    solutions = arguments.solutions or solutions_folder()
    require_between(arguments.timeout, "--timeout", 0, 3600, strict=True)
    mode = _mode(arguments.no_sandbox)
    assignments = read_assignments(solutions)
    journal = open_folder(out, create=download is not None)
    changes_before, side_files_before = len(journal.changes), set(in_context(journal)[1])

    taken = intake.take_in(journal, download, handed_in) if download else {}
    waiting = intake.to_grade(journal, taken, assignments, every=download is None)
    seconds = max(arguments.timeout, intake.time_granted(journal, waiting))
    private = [solutions, out, *private]
    marking = grade_all(waiting, assignments, mode=mode, private=private, seconds=seconds)
    to_go = len(waiting)
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with closing(marking):
            for grade in tqdm(marking, total=len(waiting), unit="file", disable=None):
                journal.record(grade)
                to_go -= 1
    finally:
        signal.signal(signal.SIGTERM, before)
        _say_what_lay_beside(sorted(set(in_context(journal)[1]) - side_files_before))
        for pair in journal.changes[changes_before:]:
            print("Changed: {} in {} ({}), from {} to {}".format(*tables.change(*pair)))
        report(journal)
        if to_go:
            print(f"Stopped with {to_go} to go." + " Add --resume to go on." * bool(download))
    return 0


def report(journal: Journal) -> None:
    """Write the tables and pages, and say what is left to do."""
    term = write_reports(journal)
    for line in pages.attention(term):
        print(line)
    if count := pages.unmarked(term.results):
        print(f"Written answers to mark: {count}. Run: course mark {term.folder}")
    counting = [result for result in term.results if result.counts]
    review = sum(bool(result.waiting(written=False)) for result in counting)
    print(f"{len(counting) - review} graded, {review} need review: {term.folder / 'grades.csv'}")


def _say_what_lay_beside(files: list[str]) -> None:
    if files:
        more = len(files) - NAMED_SIDE_FILES
        rest = f", and {more} more that summary.html lists" if more > 0 else ""
        print(f"Not graded, since they answer nothing: {', '.join(files[:NAMED_SIDE_FILES])}{rest}")


def _mode(opted_out: bool) -> str:
    if not hasattr(os, "fork"):
        raise ValueError(f"no code was run: {NOT_LINUX} Or run it inside WSL 2.")
    if not opted_out and (reason := why_no_sandbox()):
        advice = "Or, if you trust this code with your files and network, add --no-sandbox."
        raise ValueError(f"no code was run: {reason}\n{advice}")
    return "bare" if opted_out else "sandbox"
