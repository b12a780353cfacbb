"""A notebook as a list of steps: which must run, and on which each answer depends."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from course_tools.analysis.steps import Step, data_names, steps_of
from course_tools.grading.assignments import HEADING, PUBLIC, Assignment, Question
from course_tools.grading.notebooks import HandedCell, uncommented

INSTALL_CELL = "# Run this first."
FENCE = re.compile(r"^ *```.*?\n(.*?)^ *```", re.M | re.S)
FUNCTION = re.compile(r"^def .*(?:\n(?:[ \t]+.*)?$)*", re.M)
MOST_RETRIES = 3


@dataclass(frozen=True)
class Line:
    """A step in its place. The assignment's own set-up is cell 0."""

    cell: int
    step: Step
    is_own: bool  # otherwise it runs only if it sets a name that is needed
    is_check: bool = False


class Program:
    def __init__(self, cells: list[HandedCell], assignment: Assignment) -> None:
        self._assignment = assignment
        self._all = [*self._set_up(), *self._code(cells)]
        self.recovered = self._recover(cells)  # cells of prose that hold a missing definition
        self.lines = self._needed(assignment.names)

    def reach(self, question: Question) -> set[str]:
        """The answer's names, and every name that goes into making them."""
        names, before = set(question.names), -1
        while before < len(names):
            before = len(names)
            for line in self.lines:
                if self._changes(line.step, names):
                    names |= line.step.reads
        return names

    def defining(self, names: Iterable[str]) -> list[Line]:
        wanted = set(names)
        return [line for line in self.lines if line.step.binds & wanted]

    def earlier_states(self, question: Question) -> list[list[Line]]:
        """The notebook as far as the question's checks, if what follows could change the answer.

        Where its checks are gone, each cell that changes it is a place to stop before.
        """
        answers = self.defining(question.names)
        if not answers:
            return []
        reach, defined = self.reach(question), answers[0].cell
        changing = {line.cell for line in self.lines if self._changes(line.step, reach)}
        checks = {
            line.cell
            for line in self._all
            if line.is_check and line.cell > defined and line.step.reads & set(question.names)
        }
        stops = checks or {cell for cell in changing if cell > defined}
        # Two stops with no change between them give the same answer.
        distinct = {sum(cell < stop for cell in changing): stop for stop in sorted(stops)}
        distinct.pop(len(changing), None)
        return [
            [line for line in self.lines if line.cell < stop]
            for stop in list(distinct.values())[:MOST_RETRIES]
        ]

    def _changes(self, step: Step, names: set[str]) -> bool:
        return "*" in step.binds or bool((step.binds | (step.alters & self._data)) & names)

    @cached_property
    def _data(self) -> set[str]:
        return data_names(line.step for line in self._all)

    def _set_up(self) -> list[Line]:
        steps = [step for source in self._assignment.given for step in steps_of(source)]
        return [Line(0, step, is_own=step.kind != "import" or "*" in step.binds) for step in steps]

    def _code(self, cells: list[HandedCell]) -> list[Line]:
        ours = [cell.source for cell in self._assignment.cells if cell.kind == "code"]
        handed_out = {step.code for source in ours for step in steps_of(source)}
        written = {question.title for question in self._assignment.questions if question.rubric}
        lines, in_written_answer = [], False
        for number, cell in enumerate(cells, start=1):
            source = cell.source.strip()
            if cell.kind == "markdown" and source.startswith("## "):
                heading = HEADING.match(source)
                in_written_answer = bool(heading and heading[2] in written)  # its figures are drawn
            if cell.kind != "code" or source.startswith(INSTALL_CELL):
                continue
            is_check = source.startswith(PUBLIC)
            for step in steps_of(cell.source):
                is_ours = is_check or step.code in handed_out or step.code == "passed()"
                is_own = not (is_ours or in_written_answer) or "*" in step.binds
                if not self._is_blank_answer(step):  # a blank copy cannot undo an answer
                    lines.append(Line(number, step, is_own, is_check))
        return lines

    def _is_blank_answer(self, step: Step) -> bool:
        return step.kind == "blank" and step.binds <= self._assignment.names

    def _recover(self, cells: list[HandedCell]) -> set[int]:
        """Take in each Markdown or raw cell that defines a needed name which no code does."""
        ours = {cell.source for cell in self._assignment.cells}
        prose = {
            number: _code_in(cell.source if cell.stored else _prose_of_script(cell.source))
            for number, cell in enumerate(cells, start=1)
            # A script holds its prose in comments or strings, among the code.
            if (cell.kind != "code" or not cell.stored) and cell.source.strip() not in ours
        }
        taken: set[int] = set()
        while prose:
            needed = self._assignment.names.union(*(line.step.reads for line in self._all))
            missing = needed.difference(*(line.step.binds for line in self._all))
            for number, code in reversed(prose.items()):
                steps = [step for step in code if not self._is_blank_answer(step)]
                if any(step.binds & missing for step in steps):
                    self._all += [Line(number, step, is_own=True) for step in steps]
                    taken.add(number)
                    del prose[number]
                    break
            else:
                break
        self._all.sort(key=lambda line: line.cell)
        return taken

    def _needed(self, answers: set[str]) -> list[Line]:
        names, lines = set(answers), list[Line]()
        while True:
            wanted = [line for line in self._all if line.is_own or line.step.binds & names]
            if len(wanted) == len(lines):
                return lines
            lines = wanted
            names = names.union(*(line.step.reads for line in lines))


def _prose_of_script(source: str) -> str:
    return uncommented(source).replace('"""', "\n")


def _code_in(prose: str) -> list[Step]:
    """The whole if it is code, or else what it fences, or else the functions in it."""
    if not re.search(r"(?m)^(?:def |import |from |\w+ *=)", prose):
        return []
    for code in ("\n".join(FENCE.findall(prose)), prose, "\n".join(FUNCTION.findall(prose))):
        if steps := [step for step in steps_of(code) if step.binds and step.kind != "unreadable"]:
            return steps
    return []
