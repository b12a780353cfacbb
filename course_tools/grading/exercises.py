"""The notebook that a student is handed."""

from typing import Any

import nbformat

from course_tools.grading.assignments import Assignment, Cell
from course_tools.install.cell import add_install_cell

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
NEW_CELL = {"code": nbformat.v4.new_code_cell, "markdown": nbformat.v4.new_markdown_cell}


def exercise_notebook(assignment: Assignment) -> nbformat.NotebookNode:
    cells = [
        NEW_CELL[cell.kind](cell.source, id=f"cell-{index}", metadata=_place(cell, assignment))
        for index, cell in enumerate(assignment.cells)
    ]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
    add_install_cell(notebook)
    return notebook


def _place(cell: Cell, assignment: Assignment) -> dict[str, Any]:
    """What the assignment's page in the book needs to know, since it never reads the solutions."""
    place: dict[str, Any] = {"role": cell.role, "question": cell.question}
    if cell.role in ("answer", "written"):
        question = assignment.questions[cell.question - 1]
        place |= {"names": question.names, "points": question.points}
    return {"course": place}
