"""`course report DIR`: write a term's tables and pages again. It runs no student's code."""

from argparse import Namespace

from course_tools.cli.grade import report
from course_tools.grading.term.folder import open_folder


def run(arguments: Namespace) -> int:
    report(open_folder(arguments.folder))
    return 0
