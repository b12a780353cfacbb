"""Run a cell, or check it. Each run starts afresh, with only the earlier lines that it needs."""

import ast
import io
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from typing import Any

import numpy as np

from course_lib._internal.answers import UNFINISHED
from course_tools.analysis.steps import data_names
from course_tools.kernel import needs, tracebacks
from course_tools.kernel.cells import Cell
from course_tools.kernel.imports import NeedsJupyter
from course_tools.kernel.needs import Line
from course_tools.kernel.output import Output, capped
from course_tools.kernel.plots import Figure

NOT_REDRAWN = "[The book's figure is redrawn only in Jupyter. Here, try plot(x, y).]"
ONLY_IN_THE_PAGE = "{} exists only in the page. The grader lacks it: call it outside your answer."
DRAWING = ("plot", "histogram")
HANDED_OUT = ("code", "given", "exhibit")


def run(cells: list[Cell], key: str, *, check: bool = False) -> dict[str, Any]:
    """What the page should show. `used` has the keys of the cells that the result rests on."""
    place = [cell.key for cell in cells].index(key)
    cell, current = cells[place], Run()
    result: dict[str, Any] = {}
    try:
        with _apart(current.output):
            if check:
                _check(current, cells, place)
            else:
                current.execute(cell.code, _visible_from(cells, place))
            result["plot"] = current.figure.encode()
    except BaseException as error:
        result = _failure(current.cause_of(error), check)
    printed = current.output.text
    if check and "verdict" not in result:  # an assignment's checks end by printing theirs
        verdict = "Right." if cell.role == "attempt" else current.output.last
        result |= {"passed": True, "verdict": verdict}
        printed = printed if cell.role == "attempt" else printed.removesuffix(f"{verdict}\n")
    used = [each for each in cells if each.key in {key, *current.used}]
    return result | {
        "output": printed,
        "used": [each.key for each in used],
        "spent": any(_may_patch_a_library(each.code) for each in used),
    }


class Run:
    def __init__(self) -> None:
        self.output, self.figure = Output(), Figure()
        self.names: dict[str, Any] = {"__name__": "__main__"}
        self.names |= {name: getattr(self.figure, name) for name in DRAWING}
        self.used: set[str] = set()
        self._failed: dict[str, BaseException] = {}  # why a name has no value

    def execute(self, code: str, earlier: list[Line], also: frozenset[str] = frozenset()) -> None:
        """As in Jupyter, a last line that is an expression shows its value."""
        tracebacks.remember(code, tracebacks.OWN)
        body = ast.parse(code, tracebacks.OWN).body
        compile(code, tracebacks.OWN, "exec")  # some mistakes of syntax show only now
        self.prepare(needs.needed(earlier, code, also), earlier)
        self.figure.clear()
        for statement in body:
            if needs.called_on(statement) in needs.DRAWN_IN_JUPYTER - needs.bound_by(code):
                print(NOT_REDRAWN)
            elif statement is body[-1] and isinstance(statement, ast.Expr):
                last = compile(ast.Expression(statement.value), tracebacks.OWN, "eval")
                if (value := eval(last, self.names)) is not None:
                    print(repr(value))
            else:
                exec(compile(ast.Module([statement], []), tracebacks.OWN, "exec"), self.names)

    def prepare(self, lines: list[Line], among: list[Line]) -> None:
        """Run lines silently. One that fails matters only if what it makes is then asked for."""
        data, generators = data_names(line.step for line in among), needs.generator_names(among)
        names = self.names
        for line in lines:
            file = tracebacks.EARLIER.format(hash(line.step.code))
            tracebacks.remember(line.step.code, file)
            self.used.add(line.key)
            try:
                with redirect_stdout(Output()), redirect_stderr(Output()):
                    exec(compile(line.step.code, file, "exec"), names)
            except (Exception, SystemExit) as error:
                spoilt = line.step.binds | (line.works_on & data) | (line.step.reads & generators)
                self._failed |= dict.fromkeys(spoilt, self.cause_of(error))
                for name in spoilt:
                    names.pop(name, None)

    def stop_drawing(self) -> None:
        """An answer that draws must not pass here, and then fail for the grader."""
        for name in DRAWING:
            if self.names.get(name) == getattr(self.figure, name):
                del self.names[name]
                self._failed[name] = NameError(ONLY_IN_THE_PAGE.format(name))

    def cause_of(self, error: BaseException) -> BaseException:
        return self._failed.get(error.name or "", error) if isinstance(error, NameError) else error

    def require(self, answers: list[str]) -> None:
        """An answer that another cell failed to make is reported by that failure."""
        for name in answers:
            if name in self._failed and name not in self.names:
                raise self._failed[name]


def _check(current: Run, cells: list[Cell], place: int) -> None:
    """The checks get the reader's answers, and everything else as it was handed out."""
    cell = cells[place]
    theirs = [cell] if cell.role == "attempt" else [c for c in cells if c.role == "answer"]
    answers = {name for each in theirs for name in needs.bound_by(each.source)}
    asked = {name for line in needs.lines_of(cell.check) for name in line.step.reads}
    wanted = frozenset(cell.names) | asked & answers
    code = needs.without_demonstration(cell.code, cell.source, wanted)
    current.execute(
        code if cell.role == "attempt" else cell.code, _visible_from(cells, place), wanted
    )
    current.require(cell.names)
    if cell.role == "answer":
        current.stop_drawing()
    current.names = {name: current.names[name] for name in answers & current.names.keys()}
    current.names["__name__"] = "__main__"
    handed_out = _lines([replace(c, edited=None) for c in cells[:place] if c.role in HANDED_OUT])
    handed_out = [line for line in handed_out if not line.step.binds & answers]
    theirs_used = set(current.used)
    current.prepare(needs.needed(handed_out, cell.check), handed_out)
    current.used = theirs_used
    tracebacks.remember(cell.check, tracebacks.CHECK)
    exec(compile(cell.check, tracebacks.CHECK, "exec"), current.names)


def _visible_from(cells: list[Cell], place: int) -> list[Line]:
    """A problem sees the chapter as it was handed out, and no other problem."""
    before, role = cells[:place], cells[place].role
    if role == "attempt":
        chapter = _lines([replace(cell, edited=None) for cell in before if cell.role == "code"])
        # A name that the problem sets, if only in a loop, is not the chapter's of that name.
        code = cells[place].code
        read = {name for line in needs.lines_of(code) for name in line.step.reads}
        return needs.needed(chapter, "", read - needs.bound_by(code))
    earlier = _lines([cell for cell in before if cell.role in (*HANDED_OUT, "answer", "added")])
    # Like the grader, find a helper that is defined further down.
    later = _lines([cell for cell in cells[place + 1 :] if cell.role in ("answer", "added")])
    known = {name for line in earlier for name in line.step.binds}
    return earlier + [line for line in later if line.step.binds and not line.step.binds & known]


def _lines(cells: list[Cell]) -> list[Line]:
    return [line for cell in cells if cell.is_code for line in needs.lines_of(cell.code, cell.key)]


def _failure(error: BaseException, is_check: bool) -> dict[str, Any]:
    if isinstance(error, NeedsJupyter):
        return {"verdict": error.msg, "jupyter": True}
    if is_check and isinstance(error, NotImplementedError):
        return {"verdict": UNFINISHED}
    if is_check and isinstance(error, AssertionError) and not tracebacks.is_in_their_code(error):
        return {"verdict": capped(f"Not yet. {error}")}
    verdict = {"verdict": "Not yet. Checking your answer raised an error."} if is_check else {}
    return verdict | {"error": tracebacks.explain(error)}


@contextmanager
def _apart(output: Output) -> Iterator[None]:
    """Catch what is printed, and put back the settings that code may change."""
    keyboard, sys.stdin = sys.stdin, io.StringIO()
    depth = sys.getrecursionlimit()
    try:
        with (
            redirect_stdout(output),
            redirect_stderr(output),
            warnings.catch_warnings(),
            np.errstate(),
            np.printoptions(),
        ):
            yield
    finally:
        sys.stdin = keyboard
        sys.setrecursionlimit(depth)


def _may_patch_a_library(code: str) -> bool:
    """After `np.mean = ...`, only a new Python is sure to be sound."""
    return any(line.sets_an_attribute for line in needs.lines_of(code))
