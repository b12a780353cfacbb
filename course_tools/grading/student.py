"""A student's notebook, running in a process of its own, as seen from the grader."""

import builtins
import socket
import time
from collections.abc import Sequence
from typing import Any

from course_tools.grading import wire
from course_tools.grading.sandbox import Nursery

SUBMISSION_LIMITS = 15  # a whole submission may take this many times the limit for one step
SET_UP_SECONDS = 60
MAX_MESSAGE_LENGTH = 300


class StudentError(Exception):
    """`kind` is from a fixed list. `detail` is the student's text, and may quote their inputs."""

    def __init__(self, kind: str, detail: str = "") -> None:
        super().__init__(f"{kind}: {detail}" if detail else kind)
        self.kind = kind


class OutOfTime(BaseException):
    """The whole submission has taken too long. No check may catch this."""


class Student:
    def __init__(
        self, nursery: Nursery, cells: dict[int, str], given: Sequence[str], seconds: float
    ) -> None:
        """`cells` holds the student's code by cell number. `seconds` limits each cell or check."""
        self._nursery = nursery
        self._cells = dict(cells)
        self._given = given
        self._seconds = seconds
        self._channel: socket.socket | None = None
        self._give_up = time.monotonic() + SUBMISSION_LIMITS * seconds
        self._left = seconds
        self.cell_errors: dict[int, str] = {}

    def load(self) -> None:
        """Run the notebook. A cell that hangs or crashes is dropped, and the rest run again."""
        while self._channel is None:
            self._start()
            waiting = list(self._cells)
            while waiting and self._channel is not None:
                # A cell that needs a name from further down gets another turn.
                again = [number for number in waiting if self._channel and self._needs_more(number)]
                if len(again) == len(waiting):
                    break
                waiting = again

    def new_check(self) -> None:
        self.load()
        self._left = self._seconds

    def call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        return self._ask({"name": name, "args": args, "kwargs": kwargs})

    def close(self) -> None:
        if self._channel is not None:
            self._channel.close()
            self._channel = None
            self._nursery.reap()

    def _start(self) -> None:
        self._channel = self._nursery.spawn()
        try:
            wire.receive(self._channel, time.monotonic() + SET_UP_SECONDS)
            for source in self._given:  # in case the student deleted it
                self._left = SET_UP_SECONDS
                self._ask({"cell": source})
        except (StudentError, OSError, EOFError) as error:
            raise ValueError(f"the assignment's own set-up failed: {error!r}") from None

    def _needs_more(self, number: int) -> bool:
        self._left = self._seconds
        try:
            self._ask({"cell": self._cells[number]})
        except StudentError as error:
            self.cell_errors[number] = str(error)
            if self._channel is None or error.kind == "MemoryError":  # the memory may still be held
                del self._cells[number]
                self.close()
            return error.kind == "NameError"
        self.cell_errors.pop(number, None)
        return False

    def _ask(self, request: dict[str, Any]) -> Any:
        start = time.monotonic()
        if start > self._give_up:
            raise OutOfTime
        if self._channel is None:
            raise StudentError("the process had ended")
        self._channel.settimeout(max(self._left, 0.001))
        try:
            wire.send(self._channel, request)
            reply = wire.receive(self._channel, start + self._left)
            if "error" not in reply:
                return reply["value"]
            kind = reply["error"] if reply["error"] in vars(builtins) else "Exception"
            error = StudentError(kind, str(reply["message"])[:MAX_MESSAGE_LENGTH])
        except TimeoutError:
            self.close()
            raise StudentError(f"it did not finish within {self._seconds:g} seconds") from None
        except (OSError, EOFError, ValueError, TypeError, KeyError, RecursionError, OverflowError):
            self.close()
            raise StudentError("it crashed Python") from None
        finally:
            self._left -= time.monotonic() - start
        if "name" in request and error.kind == "MemoryError":
            self.close()
        raise error
