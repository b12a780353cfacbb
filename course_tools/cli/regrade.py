"""`course regrade DIR`: grade a term's files again, and list whose mark changed."""

from argparse import Namespace

from course_tools.cli.grade import grade_into
from course_tools.grading.term.journal import Journal


def run(arguments: Namespace) -> int:
    status = grade_into(arguments.folder, None, arguments)
    journal = Journal(arguments.folder)
    if count := sum(bool(g.questions) and not journal.kept(g) for g in journal.grades.values()):
        print(
            f"{count} were not graded again, since the folder has no copy of them. "
            "Give their download to `course grade --resume` once, and then regrade."
        )
    return status
