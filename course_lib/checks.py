"""What the checks of an assignment or a problem use."""

import inspect
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import numpy as np

from course_lib._internal import answers

# For each question whose public checks last passed, the answers as they then were.
_passed: dict[int, dict[str, Any]] = {}
_solutions: dict[tuple[str, ...], list[Any]] = {}  # what the solutions of problems have defined


def close(answer: Any, expected: Any, tolerance: float = 1e-6) -> bool:
    r"""Are these the same numbers, in the same shape? Every assignment's checks use it.

    .. math:: |a - b| \le \text{tolerance} \times (1 + |b|)

    Parameters
    ----------
    answer, expected : number or array
        The values :math:`a` and :math:`b`. A single number may come in any shape.
    tolerance : float
        Both an absolute and a relative allowance.

    Examples
    --------
    >>> from course_lib.checks import close
    >>> close([0.1 + 0.2, 1], [0.3, 1])
    True
    >>> close(1, [1, 1])  # nothing is broadcast
    False
    """
    try:
        answer, expected = np.asarray(answer, dtype=float), np.asarray(expected, dtype=float)
    except (TypeError, ValueError):
        return False
    same_shape = answer.shape == expected.shape or answer.size == expected.size == 1
    return same_shape and bool(np.allclose(answer, expected, rtol=tolerance, atol=tolerance))


def chose(answer: Any, *options: str) -> bool:
    """Is the answer one of these words? Capitals and spaces do not matter.

    Examples
    --------
    >>> from course_lib.checks import chose
    >>> chose(" More data", "more data", "a richer model")
    True
    """

    def plain(text: str) -> str:
        return "".join(text.casefold().replace("′", "'").replace("’", "'").split())

    return isinstance(answer, str) and plain(answer) in map(plain, options)


def passed() -> None:
    """Say that a cell of public checks has reached its end."""
    print("The public checks pass. Hidden checks remain, on inputs that you have not seen.")


def checking(number: int, *names: str) -> AbstractContextManager[None]:
    """Run the public checks of a question, and explain the slips that they alone would not.

    It names a forgotten ``return`` and a leftover ``raise NotImplementedError``, and warns of a
    package that the grader lacks and of an answer that is too slow.
    """
    return _checking(number, names, _names_of_the_caller())


def tally(points: dict[int, float]) -> None:
    """Print which questions pass their public checks, given the points of each."""
    notebook = _names_of_the_caller()
    passing = 0.0
    for number, worth in points.items():
        if number not in _passed:
            print(f"Question {number}: its public checks have not passed.")
        elif any(notebook.get(name) is not then for name, then in _passed[number].items()):
            print(f"Question {number}: changed since its checks passed. Run them again.")
        else:
            print(f"Question {number}: passes its public checks.")
            passing += worth
    print(f"That is {passing:g} of {sum(points.values()):g} points, if the hidden checks agree.")


class Practice:
    """The checks of a practice problem. Make one with :func:`practice`, and call it to check."""

    def __init__(self, checks: Callable[[], None], names: tuple[str, ...]) -> None:
        self._checks = checks
        self._names = names
        self._notebook = checks.__globals__

    def __call__(self, *, solution: bool = False) -> None:
        """Print the verdict on your answer. Only a failing `solution` raises an error."""
        answer = [self._notebook.get(name) for name in self._names]
        solved = _solutions.get(self._names, [])
        if solution:
            with answers.explained(self._names, self._notebook):
                self._checks()
            _solutions[self._names] = answer
        elif any(callable(a) and a is b for a, b in zip(answer, solved, strict=False)):
            print("The solution's cell has replaced your answer. Run your own cell again.")
        else:
            print(self.mistake() or "Right.")

    def mistake(self) -> str:
        """The likely mistake in your answer, or nothing if it is right."""
        try:
            with answers.explained(self._names, self._notebook):
                self._checks()
        except NotImplementedError:
            return answers.UNFINISHED
        except AssertionError as error:
            return f"Not yet. {error}"
        except Exception as error:
            return f"Not yet. Checking your answer raised {type(error).__name__}: {error}"
        return ""


def practice(*names: str) -> Callable[[Callable[[], None]], Practice]:
    """Make a function of asserts into the checks of a problem whose answers have these names.

    Examples
    --------
    >>> from course_lib.checks import practice
    >>> @practice("double")
    ... def check_double():
    ...     assert double(3) == 6, "Twice three is six."
    >>> double = lambda x: x**2
    >>> check_double()
    Not yet. Twice three is six.
    """
    return lambda checks: Practice(checks, names)


@contextmanager
def _checking(number: int, names: tuple[str, ...], notebook: dict[str, Any]) -> Iterator[None]:
    _passed.pop(number, None)
    given = {name: notebook.get(name) for name in names}
    for name, answer in given.items():
        for package in answers.unlisted_packages(answer):
            print(f"Warning: {name} uses {package}, which the grader does not have.")
    start = time.perf_counter()
    try:
        with answers.explained(names, notebook):
            yield
    except NotImplementedError:
        raise NotImplementedError(answers.UNFINISHED) from None
    if (seconds := time.perf_counter() - start) > answers.SECONDS / 2:
        print(answers.TOO_SLOW.format(seconds))
    _passed[number] = given
    if any(map(callable, given.values())):
        passed()
    else:
        print("Your answers have the right form. The grader will say whether they are right.")


def _names_of_the_caller() -> dict[str, Any]:
    return inspect.stack(context=0)[2].frame.f_globals
