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


def answered(assignment, **changes):
    """The sources of a finished notebook. `q2="..."` gives another answer to question 2."""
    questions, sources = iter(assignment.questions), []
    for cell in assignment.exercise.cells:
        if "raise NotImplementedError" in cell.source:
            question = next(questions)
            sources.append(changes.get(f"q{question.number}", question.solution))
        elif cell.cell_type == "code":
            sources.append(cell.source)
    return sources


def notebook(sources, **metadata):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [cell | {"source": source} for source in sources]
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})
