"""Read a solution notebook: its questions, their checks, and what a student may see of them."""

import ast
import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from textwrap import indent

from course_lib._internal.answers import PACKAGES

HEADING = re.compile(r"## Question (\d+): (.+)")
POINTS = re.compile(r"(\d+) points?\b")
SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION *\n(.*?)^ *### END SOLUTION *$", re.M | re.S)
SOLUTION_MARKER = re.compile(r"(?i)(begin|end) +(solution|hidden)")
OTHER_MARKER = re.compile(r"(?im)^\s*#+ *hidden +checks|^[ *#_]*rubric\b")
PUBLIC, HIDDEN, RUBRIC = "# Public checks", "# Hidden checks", "**Rubric.**"
EDITION_TAG = re.compile(r"edition-(\d+)")

ALLOWED = (
    "You may import from Python's standard library, and from "
    f"{', '.join(f'`{name}`' for name in PACKAGES)}. The grader has no other packages."
)
ANSWER_HERE = """\
**Your answer to question {}.**

*Write it here, in place of this line. You may add cells below, with code, figures or pictures.*"""
HAND_IN = """\
## Hand in

Restart the kernel, and run all the cells. The cell below totals your public checks. Then save the \
notebook, and hand in the `.ipynb` file where your lecturer asks. In Colab, get it from File, \
Download. Work that is unfinished is still marked, check by check."""


@dataclass(frozen=True)
class Cell:
    kind: str
    source: str
    role: str = "text"  # or "given", "exhibit", "answer", "checks", "written", "hand-in"
    question: int = 0


@dataclass
class Question:
    number: int
    title: str
    points: int
    edition: int = 1  # the first edition of the assignment that had it
    text: str = ""
    solution: str = ""
    public: str = ""
    hidden: list[str] = field(default_factory=list)  # a check to a cell
    rubric: str = ""
    attempts: list[str] = field(default_factory=list)  # raw cells: other answers, for the tests

    @cached_property
    def functions(self) -> list[str]:
        """The functions that the student writes: those with a solution marker inside."""
        lines = self.solution.splitlines()
        marked = [i for i, line in enumerate(lines, start=1) if "### BEGIN SOLUTION" in line]
        return [
            node.name
            for node in ast.parse(self.solution).body
            if isinstance(node, ast.FunctionDef)
            and any(node.lineno < line <= (node.end_lineno or 0) for line in marked)
        ]

    @cached_property
    def choices(self) -> list[str]:
        """The variables that the student fills in: those set between markers outside a function."""
        blocks = [body for margin, body in SOLUTION.findall(self.solution) if not margin]
        return [name for body in blocks for name in _assigned(body)]

    @property
    def names(self) -> list[str]:
        return self.functions + self.choices


@dataclass
class Assignment:
    name: str
    title: str
    cells: list[Cell]  # what the student is handed
    questions: list[Question]

    @property
    def automatic(self) -> list[Question]:
        return [question for question in self.questions if not question.rubric]

    @cached_property
    def names(self) -> set[str]:
        return {name for question in self.questions for name in question.names}

    @cached_property
    def given(self) -> list[str]:
        """The set-up, which the checks may use too."""
        return [cell.source for cell in self.cells if cell.role == "given"]

    @cached_property
    def digest(self) -> str:
        """It changes with anything that could change a mark."""
        parts = [(q.title, q.points, q.solution, q.public, q.hidden) for q in self.questions]
        return hashlib.sha256(json.dumps([self.given, parts]).encode()).hexdigest()[:16]


def read_assignment(path: Path) -> Assignment:
    cells, questions = list[Cell](), list[Question]()
    for index, cell in enumerate(_cells_of(path), start=1):
        kind, source = cell["cell_type"], "".join(cell["source"]).strip()
        where = f"{path.name}, cell {index}"
        if kind == "markdown" and HEADING.match(source):
            questions.append(_new_question(source, cell["metadata"].get("tags", []), where))
        if not questions:
            shown = [] if kind == "raw" else [Cell(kind, source, _plain_role(kind, cell))]
        else:
            shown = _add_to(questions[-1], kind, source, _plain_role(kind, cell))
        # A mistyped marker must never hand out what it was meant to hide.
        for each in shown:
            if marker := SOLUTION_MARKER.search(each.source) or OTHER_MARKER.search(each.source):
                raise ValueError(
                    f"{where}: the marker {marker[0].strip()!r} is misplaced or unpaired"
                )
        cells += shown
    _require_whole(questions, path.name)
    cells = _with_self_checks_imported(cells)
    title = cells[0].source.splitlines()[0].lstrip("# ")
    if cells[0].kind == "markdown":
        cells[0] = Cell("markdown", f"{cells[0].source}\n\n{ALLOWED}")
    return Assignment(path.stem, title, cells + _closing_cells(questions), questions)


def read_assignments(folder: Path) -> list[Assignment]:
    if not (paths := sorted(folder.glob("*.ipynb"))):
        raise ValueError(
            f"there are no solution notebooks in {folder}; name theirs with --solutions"
        )
    return [read_assignment(path) for path in paths]


def recognise(text: str, assignments: Iterable[Assignment]) -> Assignment:
    """The assignment whose answers and title best match the text of a notebook."""
    defined = set(re.findall(r"^(?:def +)?(\w+) *[(=]", text, re.M))
    scored = [(len(defined & each.names) + 2 * (each.title in text), each) for each in assignments]
    best = max(score for score, _ in scored)
    matches = [each for score, each in scored if score == best]
    if best == 0:
        raise NoAssignment("it has neither the title nor the functions of any assignment")
    if len(matches) > 1:
        raise ValueError(f"it matches {' and '.join(each.name for each in matches)} equally")
    return matches[0]


class NoAssignment(ValueError):
    """The file can be read, and is something else."""


def _cells_of(path: Path) -> list[dict]:
    try:
        return json.loads(path.read_bytes())["cells"]  # nbformat takes a second to import
    except (ValueError, KeyError):
        raise ValueError(f"{path} is not a Jupyter notebook") from None


def _new_question(source: str, tags: list[str], where: str) -> Question:
    heading, _, text = source.partition("\n")
    if not (points := POINTS.search(text)):
        raise ValueError(f"{where}: a question must state its points, as in '2 points'")
    [(number, title)] = HEADING.findall(heading)
    editions = [int(found[1]) for found in map(EDITION_TAG.fullmatch, tags) if found]
    return Question(int(number), title, int(points[1]), max(editions, default=1), text.strip())


def _plain_role(kind: str, cell: dict) -> str:
    if kind != "code":
        return "text"
    return "exhibit" if "exhibit" in cell["metadata"].get("tags", []) else "given"


def _add_to(question: Question, kind: str, source: str, plain_role: str) -> list[Cell]:
    """Put a cell in its place in the question. Returns what the student sees of it."""
    number = question.number
    if kind == "raw":
        question.attempts.append(source)
        return []
    if kind == "markdown" and source.startswith(RUBRIC):
        question.rubric = source.removeprefix(RUBRIC).strip()
        return [Cell(kind, ANSWER_HERE.format(number), "written", number)]
    if kind == "code" and source.startswith(HIDDEN):
        question.hidden.append(source)
        return []
    if kind == "code" and source.startswith(PUBLIC):
        question.public += source + "\n"
        return [Cell(kind, _self_check(question, source), "checks", number)]
    if kind == "code" and SOLUTION.search(source):
        if question.public:
            raise ValueError(f"question {number}: an answer's marker comes after its checks")
        question.solution += source + "\n"
        return [Cell(kind, SOLUTION.sub(_blank, source), "answer", number)]
    return [Cell(kind, source, plain_role, number)]


def _blank(solution: re.Match[str]) -> str:
    margin, body = solution.groups()
    if margin:
        return f"{margin}raise NotImplementedError  # your code here"
    return "\n".join(f"{name} = ...  # your answer here" for name in _assigned(body))


def _assigned(code: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"^([^\W_]\w*) *=", code, re.M)))


def _self_check(question: Question, public: str) -> str:
    heading, _, checks = public.partition("\n")
    arguments = ", ".join([str(question.number), *map(json.dumps, question.names)])
    return f"{heading}\nwith checking({arguments}):\n{indent(checks, '    ')}"


def _with_self_checks_imported(cells: list[Cell]) -> list[Cell]:
    """A solution's set-up need not import what only the student's copy calls."""
    if any(re.search(r"import .*\bchecking\b.*\btally\b", cell.source) for cell in cells):
        return cells
    first = next(index for index, cell in enumerate(cells) if cell.question)
    imports = Cell("code", "from course_lib.checks import checking, tally", "given")
    return [*cells[:first], imports, *cells[first:]]


def _closing_cells(questions: list[Question]) -> list[Cell]:
    points = {question.number: question.points for question in questions if not question.rubric}
    return [Cell("markdown", HAND_IN, "hand-in"), Cell("code", f"tally({points})", "hand-in")]


def _require_whole(questions: list[Question], file: str) -> None:
    if not questions:
        raise ValueError(f"{file} has no '## Question 1: ...' heading")
    for number, question in enumerate(questions, start=1):
        parts = [question.names, question.public, "assert" in "".join(question.hidden)]
        whole = not any(parts) if question.rubric else all(parts)
        if question.number != number or not whole:
            raise ValueError(
                f"{file}: question {number} needs that number, and either a '{RUBRIC}' cell, or an "
                f"answer with solution markers, a '{PUBLIC}' cell and a '{HIDDEN}' cell"
            )
