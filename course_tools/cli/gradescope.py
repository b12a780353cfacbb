"""`course gradescope NAME`: an autograder zip for one assignment."""

from argparse import Namespace
from pathlib import Path

from course_tools.cli.folders import solutions_folder
from course_tools.grading.assignments import read_assignments
from course_tools.grading.gradescope import write_bundle


def run(arguments: Namespace) -> int:
    solutions = arguments.solutions or solutions_folder()
    assignments = read_assignments(solutions)
    found = [each for each in assignments if each.name.startswith(arguments.name)]
    if len(found) != 1:
        names = ", ".join(each.name for each in assignments)
        raise ValueError(f"name one assignment, or its number: {names}")
    [assignment] = found
    out = arguments.out or Path(f"{assignment.name}-autograder.zip")
    write_bundle(solutions / f"{assignment.name}.ipynb", out, arguments.memory)
    print(f"Wrote {out}. It holds the solutions, so give it to Gradescope only.")
    points = sum(question.points for question in assignment.automatic)
    print(f"There, give the autograder {points} points, and {arguments.memory} MB or more.")
    for question in assignment.questions:
        if question.rubric:
            print(
                f"Question {question.number} is written, so the autograder leaves it out. "
                f"Enable manual grading, and add it to the outline with {question.points} points."
            )
    return 0
