"""Slips that an answer may hold. The student's own checks and the grader both look for them."""

import ast
import dis
import inspect
import sys
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from types import CodeType, FunctionType, ModuleType
from typing import Any

SECONDS = 10.0  # the grader's limit for a cell, or for a check
PACKAGES = ("numpy", "scipy", "pandas", "matplotlib", "sklearn", "numba", "autograd", "course_lib")

UNFINISHED = "Not attempted yet. Replace `raise NotImplementedError` with your code."
NO_RETURN = "{} returned None. Did you forget `return`, or print the result instead?"
LEFTOVER = (
    "Your answer in {} is below a leftover `raise NotImplementedError`, so it never runs. "
    "Delete that line."
)
TOO_SLOW = (
    f"Warning: these checks took {{:.0f}} seconds. The grader allows {SECONDS:g} for each of its "
    "checks, and their inputs may be larger."
)


def is_placeholder(statement: ast.stmt) -> bool:
    """Is it the `raise NotImplementedError` that a question is handed out with?"""
    if not isinstance(statement, ast.Raise) or statement.exc is None:
        return False
    return ast.unparse(statement.exc).partition("(")[0] == "NotImplementedError"


def has_leftover(function: ast.FunctionDef) -> bool:
    return any(map(is_placeholder, function.body[:-1]))


@contextmanager
def explained(names: Sequence[str], notebook: dict[str, Any]) -> Iterator[None]:
    """Checks that run in here fail with the slip's own message, if the answer has one."""
    given = {name: notebook.get(name, ...) for name in names}
    for name, answer in given.items():
        if slip := _slip_in(name, answer):
            raise AssertionError(slip)
    returned_nothing: list[str] = []
    notebook.update({name: watched(name, given[name], returned_nothing) for name in names})
    try:
        yield
    except Exception:
        if returned_nothing:
            raise AssertionError(NO_RETURN.format(returned_nothing[0])) from None
        raise
    finally:
        notebook.update(given)


def _slip_in(name: str, answer: Any) -> str:
    """What is wrong with an answer before it is even called, or nothing."""
    if answer is ...:
        return f"{name} has no answer yet. Fill it in, and run its cell."
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(answer))).body[0]
    except (OSError, TypeError, SyntaxError):  # it is a value, or has no source of its own
        return ""
    if isinstance(definition, ast.FunctionDef) and has_leftover(definition):
        return LEFTOVER.format(name)
    return ""


def watched(name: str, answer: Any, returned_nothing: list[str]) -> Any:
    """The same answer, whose name is put on the list whenever it returns None."""
    if not callable(answer):
        return answer

    @wraps(answer)
    def call(*args: Any, **kwargs: Any) -> Any:
        result = answer(*args, **kwargs)
        if result is None:
            returned_nothing.append(name)
        return result

    return call


def unlisted_packages(answer: Any) -> list[str]:
    """The packages beyond PACKAGES that an answer uses, itself or through its helpers."""
    if not isinstance(answer, FunctionType):
        return []
    packages = {module.partition(".")[0] for module in _modules(answer, set())}
    own = {answer.__module__, "", None}
    return sorted(packages - {*PACKAGES, *sys.stdlib_module_names} - own)


def _modules(function: FunctionType, seen: set[str]) -> Iterator[str]:
    for step in _instructions(function.__code__):
        if step.opname == "IMPORT_NAME":
            yield step.argval
        elif step.opname == "LOAD_GLOBAL" and step.argval not in seen:
            seen.add(step.argval)
            used = function.__globals__.get(step.argval)
            if isinstance(used, FunctionType) and used.__globals__ is function.__globals__:
                yield from _modules(used, seen)
            elif isinstance(used, ModuleType):
                yield used.__name__
            else:
                yield getattr(used, "__module__", None) or ""


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)
