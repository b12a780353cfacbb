"""`course gradescope NAME`: an autograder zip for one assignment."""

from argparse import Namespace
from pathlib import Path

from course_tools.cli.folders import solutions_folder
from course_tools.grading.assignments import read_assignments
from course_tools.grading.gradescope import write_bundle


def run(arguments: Namespace) -> int:
    solutions = arguments.solutions or solutions_folder()
    names = [assignment.name for assignment in read_assignments(solutions)]
    if len(found := [name for name in names if name.startswith(arguments.name)]) != 1:
        raise ValueError(f"name one assignment, or its number: {', '.join(names)}")
    out = arguments.out or Path(f"{found[0]}-autograder.zip")
    write_bundle(solutions / f"{found[0]}.ipynb", out)
    print(f"Wrote {out}. It holds the solutions, so give it to Gradescope only.")
    return 0
