"""`course exercises`: write the students' notebooks from the solutions."""

from argparse import Namespace

import nbformat

from course_tools.cli.folders import solutions_folder
from course_tools.grading.assignments import read_assignments
from course_tools.grading.exercises import exercise_notebook


def run(arguments: Namespace) -> int:
    solutions = arguments.solutions or solutions_folder()
    folder = solutions.resolve().parent / "exercises"
    wanted = {
        f"{a.name}.ipynb": nbformat.writes(exercise_notebook(a)) + "\n"
        for a in read_assignments(solutions)
    }
    present = {path.name: path.read_text(encoding="utf-8") for path in folder.glob("*.ipynb")}
    stale = sorted(name for name in wanted if wanted[name] != present.get(name))
    if arguments.check:
        if differing := stale + sorted(present.keys() - wanted.keys()):
            raise ValueError(f"these differ from their solutions: {', '.join(differing)}")
        return 0
    for name in stale:  # someone may have been working in one
        if name in present and _has_been_run(present[name]):
            raise ValueError(f"{folder / name} has been run, and may hold work; move it away first")
    folder.mkdir(exist_ok=True)
    for name in stale:
        (folder / name).write_text(wanted[name], encoding="utf-8", newline="\n")
    print(f"Wrote {len(stale)} of {len(wanted)} exercises to {folder}")
    return 0


def _has_been_run(text: str) -> bool:
    return any(cell.get("execution_count") for cell in nbformat.reads(text, as_version=4).cells)
