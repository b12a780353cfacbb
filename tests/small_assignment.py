"""A solution notebook of two questions, so that the grader can be tested without solutions/."""

import os

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from course_tools.grading.assignments import read_assignment

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="grading needs fork")

MAKERS = {"markdown": new_markdown_cell, "code": new_code_cell, "raw": new_raw_cell}
SET_UP = "import numpy as np\nfrom course_lib.checks import checking, chose, close, tally\nTWO = 2"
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


# The same with all that a later edition may add: more checks, a judgement, and a written answer.
FOUR_TIMES = "def four_times(x):\n    return double(double(x))"
CHOICES = 'sign = "plus"\nsize = "large"'
LATER = {
    "hidden 2b": ("code", "# Hidden checks\nassert total([-1, -2]) == -3, 'Wrong below zero.'"),
    "question 3": ("markdown", "## Question 3: Twice over\n\n4 points."),
    "solution 3": ("code", with_markers(FOUR_TIMES)),
    "public 3": ("code", "# Public checks\nten = 10\nassert four_times(ten) == 40, 'Twice twice.'"),
    "hidden 3": ("code", "# Hidden checks\nassert four_times(-3) == -12, 'Wrong in general.'"),
    "question 4": ("markdown", "## Question 4: Which?\n\n2 points.", "edition-2"),
    "exhibit": ("code", "evidence = 1000\nprint(evidence)", "exhibit"),
    "solution 4": ("code", f"### BEGIN SOLUTION\n{CHOICES}\n### END SOLUTION"),
    "public 4": ("code", "# Public checks\nassert chose(sign, 'plus', 'minus') and size, 'Form.'"),
    "hidden 4a": ("code", "# Hidden checks\nassert chose(sign, 'plus'), 'Wrong sign.'"),
    "hidden 4b": ("code", "# Hidden checks\nassert chose(size, 'large'), 'Wrong size.'"),
    "question 5": ("markdown", "## Question 5: Explain\n\n3 points. Say why.", "edition-2"),
    "rubric": ("markdown", "**Rubric.**\n\n- 3 points: says <because>."),
}


def write_solution(path, cells=CELLS):
    """`cells` maps labels to a type and a source. A cell that is None is left out."""
    made = [
        MAKERS[kind](source, metadata={"tags": tags})
        for kind, source, *tags in filter(None, cells.values())
    ]
    path.write_text(nbformat.writes(new_notebook(cells=made)), encoding="utf-8")
    return path


def small_assignment(folder, changes=None, name="01-sums"):
    return read_assignment(write_solution(folder / f"{name}.ipynb", CELLS | (changes or {})))
