"""Make notebooks such as students hand in, for the grader's tests and benchmarks."""

import json

BROKEN_CELLS = {
    "endless loop": "while True:\n    pass",
    "exit": "exit()",
    "hard exit": "import os\nos._exit(0)",
    "crash": "import ctypes\nctypes.string_at(0)",
    "input": "name = input('Name? ')",
    "syntax": "def oops(:",
    "output": "for _ in range(100):\n    print('x' * 10**6)",
    "memory": "import numpy\nhog = [numpy.empty(10**8) for _ in range(10**4)]",
    "pip": "%pip install no-such-package\n!echo hello",
    "plots": "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()",
    "widgets": "from course_lib import explorers\ndisplay(explorers.first_look())",
}


def cells_of(assignment, **changes):
    """The kinds and sources of a finished notebook. `q2="..."` is another answer to question 2."""
    cells = []
    for cell in assignment.cells:
        source, change = cell.source, changes.get(f"q{cell.question}")
        if cell.role == "answer":
            source = assignment.questions[cell.question - 1].solution if change is None else change
        elif cell.role == "written" and change:
            source = source.replace(source.splitlines()[-1], change)
        cells.append((cell.kind, source))
    return cells


def answered(assignment, **changes):
    """The sources of its code alone."""
    return [source for kind, source in cells_of(assignment, **changes) if kind == "code"]


def notebook(cells, **metadata):
    """A cell is its code, a kind and a source, or a whole cell."""

    def whole(cell):
        if isinstance(cell, dict):
            return cell
        kind, source = ("code", cell) if isinstance(cell, str) else cell
        run = {"outputs": [], "execution_count": None} if kind == "code" else {}
        return {"cell_type": kind, "metadata": {}, "source": source} | run

    cells = [whole(cell) for cell in cells]
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})
