"""A solution notebook of two questions, so that the grader can be tested without solutions/."""

import os

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from course_tools.grading.assignments import read_assignment

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="grading needs fork")

MAKERS = {"markdown": new_markdown_cell, "code": new_code_cell, "raw": new_raw_cell}
SET_UP = "import numpy as np\nfrom course_lib.checks import close, passed\nTWO = 2"
DOUBLE = "def double(x):\n    return TWO * x"
TOTAL = "def total(values, start=0):\n    return start + np.sum(values)"


def with_markers(function):
    signature, body = function.split("\n")
    return f"{signature}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"


CELLS = {
    "title": ("markdown", "# Small sums\n\nTwo questions."),
    "set-up": ("code", SET_UP),
    "question 1": ("markdown", "## Question 1: Double\n\n2 points, 5 minutes."),
    "solution 1": ("code", with_markers(DOUBLE)),
    "public 1": ("code", "# Public checks\nassert double(1) + double(2) == 6, 'Twice x.'"),
    "hidden 1": ("code", "# Hidden checks\nassert double(617) == 617 * TWO, 'It is 1234.'"),
    "question 2": ("markdown", "## Question 2: Total, for 9 points of data\n\n3 points."),
    "solution 2": ("code", with_markers(TOTAL)),
    "public 2": ("code", "# Public checks\nassert close(total(np.arange(4)), 6)"),
    "hidden 2": ("code", "# Hidden checks\nassert close(total([5, 6], start=1), 12)"),
}


def write_solution(path, cells=CELLS):
    """`cells` maps labels to a type and a source. A cell that is None is left out."""
    made = [MAKERS[kind](source) for kind, source in filter(None, cells.values())]
    path.write_text(nbformat.writes(new_notebook(cells=made)), encoding="utf-8")
    return path


def small_assignment(folder, changes=None, name="01-sums"):
    return read_assignment(write_solution(folder / f"{name}.ipynb", CELLS | (changes or {})))
