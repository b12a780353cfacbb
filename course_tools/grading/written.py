"""Find what a student wrote in answer to a written question."""

import hashlib
import re
from dataclasses import replace

from course_tools.grading.assignments import Assignment, Question
from course_tools.grading.notebooks import HandedCell

MARGIN = " \t\r#\"'"  # a script's export holds prose in comments, or in strings
SCRIPT_MARKER = re.compile(r"In\[[ \d]*\]:|%%.*")


def written_answer(
    cells: list[HandedCell], assignment: Assignment, question: Question
) -> list[HandedCell]:
    """The cells under the question, less the lines that were handed out.

    Prose that is further down counts too. If the question was deleted, all their prose does.
    """
    handed_out = {_bare(line) for cell in assignment.cells for line in cell.source.splitlines()}
    start = re.compile(
        rf"Question {question.number}:|\**Your answer to question {question.number}\b"
    )
    end = re.compile(rf"Question {question.number + 1}:|Hand in$")
    has_start = any(start.match(_bare(line)) for c in cells for line in c.source.splitlines())
    inside, takes_prose = False, not has_start
    answer = []
    for cell in cells:
        own = []
        for line in cell.source.splitlines():
            if start.match(bare := _bare(line)):
                inside = takes_prose = True
            elif end.match(bare):
                inside, takes_prose = False, takes_prose and bare == "Hand in"
            is_new = bare not in handed_out and not SCRIPT_MARKER.fullmatch(bare)
            if (is_new or not bare) and (inside or (takes_prose and cell.kind != "code")):
                own.append(line)
        if any(map(_bare, own)):
            is_code_cell = cell.kind == "code" and cell.stored
            answer.append(cell if is_code_cell else replace(cell, source="\n".join(own).strip()))
    return answer


def fingerprint(answer: list[HandedCell]) -> str:
    """A mark belongs to an answer, and outlives a resubmission that leaves the answer alone."""
    parts = [(cell.source, cell.pictures) for cell in answer]
    return "a" + hashlib.sha256(ascii(parts).encode()).hexdigest()[:9]  # never a number to Excel


def _bare(line: str) -> str:
    return line.strip(MARGIN)
