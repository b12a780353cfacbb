"""Read a solution notebook, and make the student's version from it."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import nbformat

from course_tools.install.cell import add_install_cell

HEADING = re.compile(r"## Question (\d+): (.+)")
POINTS = re.compile(r"(\d+) points?\b")
SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION *\n.*?^ *### END SOLUTION *$", re.M | re.S)
PUBLIC, HIDDEN = "# Public checks", "# Hidden checks"


@dataclass
class Question:
    number: int
    title: str
    points: int
    solution: str = ""
    public: str = ""
    hidden: str = ""
    attempts: list[str] = field(default_factory=list)  # raw cells: other answers, for the tests

    @property
    def names(self) -> list[str]:
        """The functions that the student writes: those with a solution marker inside."""
        lines = self.solution.splitlines()
        marked = [i for i, line in enumerate(lines, start=1) if "### BEGIN SOLUTION" in line]
        return [
            node.name
            for node in ast.parse(self.solution).body
            if isinstance(node, ast.FunctionDef)
            and any(node.lineno < line <= (node.end_lineno or 0) for line in marked)
        ]


@dataclass
class Assignment:
    name: str
    title: str
    given: list[str]  # code cells that the student is handed
    questions: list[Question]
    exercise: nbformat.NotebookNode

    @property
    def points(self) -> int:
        return sum(question.points for question in self.questions)

    @cached_property
    def names(self) -> set[str]:
        return {name for question in self.questions for name in question.names}

    @cached_property
    def handed_out(self) -> set[str]:
        return {cell.source.strip() for cell in self.exercise.cells if cell.cell_type == "code"}


def read_assignment(path: Path) -> Assignment:
    notebook = nbformat.read(path, as_version=4)
    given, questions, kept = [], list[Question](), list[nbformat.NotebookNode]()
    for index, cell in enumerate(notebook.cells, start=1):
        source, where = cell.source.strip(), f"{path.name}, cell {index}"
        marked = re.search(
            r"(?i)(begin|end) +(solution|hidden)|^\s*#+ *hidden +checks", source, re.M
        )
        if cell.cell_type == "markdown" and (heading := HEADING.match(source)):
            if not (points := POINTS.search(source, heading.end())):
                raise ValueError(f"{where}: a question must state its points, as in '2 points'")
            questions.append(Question(int(heading[1]), heading[2], int(points[1])))
        if cell.cell_type == "raw":
            if questions:
                questions[-1].attempts.append(source)
            continue
        if cell.cell_type == "code" and questions and source.startswith(HIDDEN):
            questions[-1].hidden += source + "\n"
            continue
        if cell.cell_type == "code" and questions and source.startswith(PUBLIC):
            questions[-1].public += source + "\n"
            source += "\npassed()"
        elif cell.cell_type == "code" and questions and marked:
            questions[-1].solution += source + "\n"
            source = SOLUTION.sub(r"\1raise NotImplementedError  # your code here", source)
        elif cell.cell_type == "code":
            given.append(source)
        # A mistyped marker must never hand out what it was meant to hide.
        if marked and (marked[0] in source or re.search(r"(?i)(begin|end) +solution", source)):
            raise ValueError(f"{where}: the marker {marked[0].strip()!r} is misplaced or unpaired")
        make = (
            nbformat.v4.new_code_cell if cell.cell_type == "code" else nbformat.v4.new_markdown_cell
        )
        kept.append(make(source, id=f"cell-{len(kept)}"))
    for number, question in enumerate(questions, start=1):
        if question.number != number or not (
            question.names and question.public and question.hidden
        ):
            raise ValueError(
                f"{path.name}: question {number} needs that number, a function with solution "
                f"markers inside, a '{PUBLIC}' cell and a '{HIDDEN}' cell"
            )
    if not questions:
        raise ValueError(f"{path.name} has no '## Question 1: ...' heading")
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    exercise = nbformat.v4.new_notebook(cells=kept, metadata={"kernelspec": kernel})
    title = kept[0].source.splitlines()[0].lstrip("# ")
    add_install_cell(exercise)
    return Assignment(path.stem, title, given, questions, exercise)


def read_assignments(folder: Path) -> list[Assignment]:
    if not (paths := sorted(folder.glob("*.ipynb"))):
        raise ValueError(
            f"there are no solution notebooks in {folder}; name theirs with --solutions"
        )
    return [read_assignment(path) for path in paths]


def recognise(text: str, assignments: Iterable[Assignment]) -> Assignment:
    """The assignment whose functions and title best match the text of a notebook."""
    defined = set(re.findall(r"^(?:def +)?(\w+) *[(=]", text, re.M))
    scored = [(len(defined & each.names) + 2 * (each.title in text), each) for each in assignments]
    best = max(score for score, _ in scored)
    matches = [each for score, each in scored if score == best]
    if best == 0:
        raise ValueError("it has neither the title nor the functions of any assignment")
    if len(matches) > 1:
        raise ValueError(f"it matches {' and '.join(each.name for each in matches)} equally")
    return matches[0]
