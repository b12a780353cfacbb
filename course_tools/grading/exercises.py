"""The notebook that a student is handed."""

import nbformat

from course_tools.grading.assignments import Assignment
from course_tools.install.cell import add_install_cell

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
NEW_CELL = {"code": nbformat.v4.new_code_cell, "markdown": nbformat.v4.new_markdown_cell}


def exercise_notebook(assignment: Assignment) -> nbformat.NotebookNode:
    cells = [
        NEW_CELL[cell.kind](cell.source, id=f"cell-{index}")
        for index, cell in enumerate(assignment.cells)
    ]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
    add_install_cell(notebook)
    return notebook
