"""Run a question's checks on an answer, and turn what happens into points and a comment."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from types import CodeType
from typing import Any

import numpy as np

from course_lib._internal.answers import NO_RETURN, watched
from course_tools.analysis.statements import is_idle_import, parse
from course_tools.analysis.steps import words_in
from course_tools.grading.assignments import Assignment, Question

SHOWN = "Wrong"  # only a hidden check's message that opens so is meant for students
UNNAMED = "A hidden check failed. Does your answer work in general?"
OUT_OF_TIME, CRASH = "time", "crash"


class StudentError(Exception):
    """`kind` is from a fixed list. The message is the student's, and may quote their inputs."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


@dataclass
class Outcome:
    """What one answer did in a question's checks."""

    question: Question
    public: str = ""  # the complaint, if there is one
    hidden: list[str] = field(default_factory=list)  # the same, for each check that was run
    errors: list[str] = field(default_factory=list)  # the kinds that the answer raised

    @property
    def earned(self) -> float:
        """The checks share the points. Passing only those that one can see earns nothing."""
        passed = self.hidden.count("")
        count = sum(_is_check(source) for source in self.question.hidden)
        if self.question.functions:  # for choices, the public checks look only at the form
            count += 1
            passed += passed > 0 and not self.public
        return round(self.question.points * passed / count, 2)

    @property
    def is_full(self) -> bool:
        return self.earned == self.question.points

    @property
    def comment(self) -> str:
        if self.is_full:
            return "Correct."
        if self.public and not self.earned:
            return self.public
        # The first check is the general case. If it fails, the special cases are not to blame.
        is_general = self.question.functions and any(self.hidden[:1])
        shown = self.hidden[:1] if is_general else self.hidden
        return " ".join(dict.fromkeys(filter(None, [self.public, *shown])))


class Judge:
    """`answers` gives the student's functions and choices by name, before each check."""

    def __init__(self, assignment: Assignment, answers: Callable[[Question], dict[str, Any]]):
        self._assignment = assignment
        self._answers = answers

    def public(self, question: Question) -> Outcome:
        outcome = Outcome(question)
        error, silent = self._run(question.public, self._set_up(), outcome)
        if isinstance(error, StudentError):
            outcome.public = f"Your code failed: {str(error).rstrip('.')}."
        elif error and silent:
            outcome.public = NO_RETURN.format(silent[0])
        elif isinstance(error, AssertionError):
            outcome.public = f"A public check failed. {error}".strip()
        elif error:
            outcome.public = (
                f"A public check could not use your result. Is its form right? ({error})"
            )
        return outcome

    def hidden(self, outcome: Outcome) -> Iterator[str]:
        """Run the hidden checks in turn. Nothing that the answer says about them is quoted."""
        names = self._set_up()
        for source in outcome.question.hidden:
            if OUT_OF_TIME in outcome.errors:
                return
            error, silent = self._run(source, names, outcome)
            if _is_check(source):
                outcome.hidden.append(_complaint(source, error, silent) if error else "")
                yield outcome.hidden[-1]

    def _set_up(self) -> dict[str, Any]:
        checks = (q.public + "\n".join(q.hidden) for q in self._assignment.questions)
        return dict(_set_up("\n".join(self._assignment.given), "\n".join(checks)))

    def _run(
        self, source: str, names: dict[str, Any], outcome: Outcome
    ) -> tuple[Exception | None, list[str]]:
        returned_nothing: list[str] = []
        try:
            for name, answer in self._answers(outcome.question).items():
                names[name] = watched(name, answer, returned_nothing)
            with np.errstate(all="ignore"):
                exec(_compiled(source), names)
        except Exception as error:
            if isinstance(error, StudentError):
                outcome.errors.append(error.kind)
            return error, returned_nothing
        return None, returned_nothing


@cache
def properties(source: str) -> list[str]:
    """The messages of a hidden check that a student may read. Each is a literal."""
    messages = [node.msg for node in ast.walk(parse(source)) if isinstance(node, ast.Assert)]
    literals = [message.value for message in messages if isinstance(message, ast.Constant)]
    return [text for text in literals if isinstance(text, str) and text.startswith(SHOWN)]


def _complaint(source: str, error: Exception, returned_nothing: list[str]) -> str:
    named = properties(source) or [UNNAMED]
    if isinstance(error, StudentError):
        happened = {OUT_OF_TIME: "ran out of time", CRASH: "crashed Python"}
        return f"{named[0]} (Your code {happened.get(error.kind, f'raised {error.kind}')}.)"
    if returned_nothing:
        return f"{named[0]} (It returned None.)"
    return str(error) if str(error) in named else named[0]


def _is_check(source: str) -> bool:
    """A hidden cell with no assert only prepares for those below it."""
    return bool(re.search(r"^\s*assert\b", source, re.M))


@cache
def _set_up(given: str, checks: str) -> dict[str, Any]:
    """The set-up's names, without importing what is there only for the student's use."""
    statements = parse(given).body
    rest = [each for each in statements if not isinstance(each, ast.Import | ast.ImportFrom)]
    words = words_in("\n".join([checks, *map(ast.unparse, rest)]))
    names: dict[str, Any] = {}
    for statement in statements:
        if not is_idle_import(statement, words):
            exec(_compiled(ast.unparse(statement)), names)
    return names


@cache
def _compiled(source: str) -> CodeType:
    return compile(source, "<check>", "exec", optimize=0)  # python -O must not drop the asserts
