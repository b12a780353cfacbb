"""A student's notebook, running in a process of its own, as seen from the grader."""

import builtins
import socket
import time
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from course_tools.analysis.steps import words_in
from course_tools.grading import wire
from course_tools.grading.assignments import Assignment, Question
from course_tools.grading.judging import CRASH, OUT_OF_TIME, StudentError
from course_tools.grading.program import Line
from course_tools.grading.sandbox import Nursery

SUBMISSION_LIMITS = 15  # a whole submission may take this many times the limit for one step
SET_UP_SECONDS = 60
MAX_MESSAGE_LENGTH = 300
BROKEN = (OSError, EOFError, ValueError, TypeError, KeyError, RecursionError, OverflowError)


class CannotGrade(BaseException):
    """The whole submission needs review. No check may catch this."""


@dataclass
class Allowance:
    """What all the runs of one submission share."""

    seconds: float  # for each statement or check
    spent: float = 0.0
    fatal: dict[Line, StudentError] = field(default_factory=dict)  # lines that end the process


class Student:
    def __init__(
        self,
        nursery: Nursery,
        assignment: Assignment,
        lines: list[Line],
        allowance: Allowance,
        lent: tuple[Question, ...] = (),
    ) -> None:
        """Our solutions to the `lent` questions take the place of the student's."""
        self._nursery = nursery
        self._assignment = assignment
        self._allowance = allowance
        self._lent = lent
        self._lent_names = {name for question in lent for name in question.names}
        self._lines = [line for line in lines if not line.step.binds & self._lent_names]
        self._channel: socket.socket | None = None
        self._left = allowance.seconds
        self.failures = dict(allowance.fatal)

    def answers(self, question: Question) -> dict[str, Any]:
        """For the next check: a stand-in for each function, and this question's choices."""
        self._load()
        self._left = self._allowance.seconds
        functions = [name for each in self._assignment.questions for name in each.functions]
        choices = {name: self._ask({"value": name}) for name in question.choices}
        return choices | {name: partial(self._call, name) for name in functions}

    def close(self) -> None:
        if self._channel is not None:
            self._channel.close()
            self._channel = None
            self._nursery.reap()

    def _call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        return self._ask({"call": name, "args": args, "kwargs": kwargs})

    def _load(self) -> None:
        """Run the notebook. A line that hangs or crashes is dropped, and the rest run again."""
        while self._channel is None:
            self._start()
            waiting = [
                each for each in self._lines if each.cell and each not in self._allowance.fatal
            ]
            while waiting and self._channel is not None:
                # A line that needs a name from further down gets another turn.
                again = [line for line in waiting if self._channel and self._needs_more(line)]
                if len(again) == len(waiting):
                    break
                waiting = again

    def _start(self) -> None:
        requests: list[dict[str, Any]] = [
            {"run": line.step.code} for line in self._lines if line.cell == 0
        ]
        if self._lent:
            earlier = self._assignment.questions[: self._lent[-1].number]
            code = "\n".join([*self._assignment.given, *(each.solution for each in earlier)])
            requests.append({"lend": code, "names": sorted(self._lent_names)})
        self._channel = self._nursery.spawn(words_in(" ".join(n.step.code for n in self._lines)))
        try:
            wire.receive(self._channel, time.monotonic() + SET_UP_SECONDS)
            for request in requests:
                self._left = SET_UP_SECONDS
                self._ask(request)
        except (StudentError, OSError, EOFError) as error:
            raise CannotGrade(f"the assignment's own set-up failed: {error!r}") from None

    def _needs_more(self, line: Line) -> bool:
        self._left = self._allowance.seconds
        try:
            self._ask({"run": line.step.code})
        except StudentError as error:
            self.failures[line] = error
            if self._channel is None:
                self._allowance.fatal[line] = error
            return error.kind == "NameError"
        self.failures.pop(line, None)
        return False

    def _ask(self, request: dict[str, Any]) -> Any:
        start, seconds = time.monotonic(), self._allowance.seconds
        if self._allowance.spent > SUBMISSION_LIMITS * seconds:
            raise CannotGrade(f"it took more than {SUBMISSION_LIMITS * seconds:g} seconds in all")
        if self._channel is None:
            raise StudentError(CRASH, "the process had ended")
        self._channel.settimeout(max(self._left, 0.001))
        try:
            wire.send(self._channel, request)
            reply = wire.receive(self._channel, start + self._left)
            if "error" not in reply:
                return reply["value"]
            kind = reply["error"] if reply["error"] in vars(builtins) else "Exception"
            message = str(reply["message"])[:MAX_MESSAGE_LENGTH]
        except TimeoutError:
            self.close()
            raise StudentError(
                OUT_OF_TIME, f"it did not finish within {seconds:g} seconds"
            ) from None
        except BROKEN:
            self.close()
            raise StudentError(CRASH, "it crashed Python") from None
        finally:
            self._left -= time.monotonic() - start
            self._allowance.spent += time.monotonic() - start
        if kind == "MemoryError":  # the memory may still be held
            self.close()
        raise StudentError(kind, f"{kind}: {message}" if message else kind)
