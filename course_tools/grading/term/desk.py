"""The written answers of a term, question by question, and the marks that are given to them."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from course_tools.grading.assignments import Assignment, Question
from course_tools.grading.notebooks import read_cells
from course_tools.grading.term.own_marks import WrittenMark, save_written_mark
from course_tools.grading.term.results import Result, Term
from course_tools.grading.written import written_answer

MAX_COMMENT = 10_000
MAX_PRINTED = 5000


@dataclass
class Pile:
    """All the answers to one question."""

    assignment: Assignment
    question: Question
    results: list[Result] = field(default_factory=list)


class Desk:
    def __init__(self, term: Term, assignments: Sequence[Assignment]) -> None:
        self._term = term
        piles = [self._pile(each, q) for each in assignments for q in each.questions if q.rubric]
        self.piles = [pile for pile in piles if pile.results]
        self._given: dict[tuple[int, int], WrittenMark] = {}

    def overview(self) -> list[dict[str, Any]]:
        return [
            {
                "title": f"{pile.assignment.name}: {pile.question.title}",
                "text": pile.question.text,
                "rubric": pile.question.rubric,
                "points": pile.question.points,
                "answers": [self._state(index, place) for place in range(len(pile.results))],
            }
            for index, pile in enumerate(self.piles)
        ]

    def answer(self, index: int, place: int) -> list[dict[str, Any]]:
        pile = self.piles[index]
        grade = pile.results[place].grade
        if not (copy := self._term.journal.kept(grade)):
            raise ValueError(f"the folder has no copy of {grade.file}; grade its download again")
        cells = written_answer(read_cells(grade.file, copy.read()), pile.assignment, pile.question)
        return [
            {
                "kind": "code" if cell.kind == "code" else "prose",
                "source": cell.source,
                "printed": cell.printed[:MAX_PRINTED],
                "pictures": [_address(*picture) for picture in cell.pictures],
            }
            for cell in cells
        ]

    def give(self, index: int, place: int, points: float | None, comment: str) -> None:
        pile = self.piles[index]
        grade, question = pile.results[place].grade, pile.question
        if points is not None and not 0 <= points <= question.points:
            raise ValueError(f"the points must be from 0 to {question.points}")
        if len(comment) > MAX_COMMENT:
            raise ValueError(f"a comment may have {MAX_COMMENT:,} characters")
        answer = grade.questions[question.number - 1].answer
        mark = WrittenMark(
            grade.origin.key, grade.assignment, question.number, answer, points, comment
        )
        save_written_mark(self._term.folder, mark)
        self._given[index, place] = mark

    def _pile(self, assignment: Assignment, question: Question) -> Pile:
        def has_answer(result: Result) -> bool:
            marks = result.grade.questions[question.number - 1 : question.number]
            return result.total is None and any(mark.answer for mark in marks)

        def shuffled(result: Result) -> str:  # so that nobody is always read last
            return hashlib.sha256(
                ascii((assignment.name, result.grade.origin.key)).encode()
            ).hexdigest()

        results = filter(has_answer, self._term.counting(assignment.name))
        return Pile(assignment, question, sorted(results, key=shuffled))

    def _state(self, index: int, place: int) -> dict[str, Any]:
        result, number = self.piles[index].results[place], self.piles[index].question.number
        mark, given = result.grade.questions[number - 1], self._given.get((index, place))
        return {
            "student": result.grade.origin.label,
            "points": given.points if given else mark.earned,
            "comment": given.comment if given else mark.comment,
            "fixed": number in result.set_in_file,
        }


def _address(kind: str, content: str) -> str:
    """In an <img>, even an SVG runs no script."""
    if kind == "image/svg+xml" and "<" in content:  # an output holds text, and an attachment base64
        content = base64.b64encode(content.encode(errors="replace")).decode()
    return f"data:{kind};base64,{''.join(content.split())}"
