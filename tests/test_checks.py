import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell

from course_lib import checks
from course_lib._internal import answers
from course_lib.checks import chose, close


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ([1, 2], np.array([1.0, 2.0])),
        (np.eye(2), [[1, 0], [0, 1]]),
        ([3.0], 3),
        (3, [[3.0]]),
        (0.1 + 0.2, 0.3),
        ([], []),
    ],
)
def test_the_same_numbers_are_close_in_any_container(answer, expected):
    assert close(answer, expected) is True


@pytest.mark.parametrize(
    ("one", "other"),
    [((), (3,)), ((1,), (3,)), ((3, 1), (3,)), ((1, 2), (2,)), ((2,), (3,)), ((0,), ())],
)
def test_equal_numbers_in_another_shape_are_not_close(one, other):
    assert not close(np.ones(one), np.ones(other))
    assert not close(np.ones(other), np.ones(one))


def test_no_numbers_in_two_shapes_are_not_close():
    assert not close(np.ones((0, 2)), np.ones(0))


@pytest.mark.parametrize("answer", [None, np.nan, "one", {"a": 1}, [[1], [1, 1]], print])
def test_what_is_not_a_number_fails_without_raising(answer):
    assert close(answer, 1) is False


def test_one_wrong_entry_is_enough():
    assert not close([1, 2, 3.001], [1, 2, 3])


def test_the_tolerance_is_absolute_near_zero_and_relative_far_from_it():
    assert close(9e-7, 0) and not close(2e-6, 0)
    assert close(1e9 + 900, 1e9) and not close(1e9 + 2000, 1e9)
    assert close(0.09, 0, tolerance=0.1) and not close(0.11, 0, tolerance=0.1)
    assert close(1090, 1000, tolerance=0.1) and not close(1110, 1000, tolerance=0.1)


def test_a_choice_is_a_word_in_any_case_or_spacing():
    assert chose(" i′", "I", "I'") and not chose("II", "I", "III") and not chose(..., "I")


CHECKS = "with checking(1, 'double'):\n    assert double(2) == 4, 'Twice.'"


@pytest.fixture
def run(capsys, monkeypatch):
    """Run cells as Jupyter does. Returns what the last one printed or raised."""
    monkeypatch.setattr(checks, "_passed", {})
    compiler, names = InteractiveShell.compiler_class.default_value(), {"__name__": "__main__"}
    exec("from course_lib.checks import *", names)

    def run(*cells):
        for cell in cells:
            capsys.readouterr()
            try:
                exec(compile(cell, compiler.cache(cell), "exec"), names)
            except Exception as error:
                return f"{type(error).__name__}: {error}"
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ("def double(x): return 2 * x", "The public checks pass. Hidden checks remain"),
        ("def double(x): return x", "AssertionError: Twice."),
        ("def double(x): print(2 * x)", "AssertionError: double returned None. Did you forget"),
        ("def double(x):\n raise NotImplementedError", "NotImplementedError"),
        (
            "def double(x):\n raise NotImplementedError\n return 2 * x",
            "AssertionError: Your answer",
        ),
        ("", "AssertionError: double has no answer yet"),
        ("import math, numpy\ndouble = lambda x: math.floor(numpy.add(x, x))", "The public"),
        ("def double(x):\n import pytest\n return 2 * x", "Warning: double uses pytest"),
        (
            "from psutil import cpu_count\ndef two(): return cpu_count() * 0 + 2\n"
            "def double(x): return sum([two() for _ in range(x)])",
            "Warning: double uses psutil",
        ),
    ],
)
def test_the_self_check_names_the_slip(run, answer, said):
    assert run(answer, CHECKS).startswith(said)


def test_the_self_check_warns_of_a_slow_answer(run, monkeypatch):
    monkeypatch.setattr(answers, "SECONDS", 0.01)
    slow = "import time\ndef double(x): return time.sleep(0.02) or 2 * x"
    assert run(slow, CHECKS).startswith("Warning: these checks took")


def test_the_total_counts_only_answers_that_passed_as_they_now_are(run):
    total = "tally({1: 2, 2: 3})"
    assert "That is 2 of 5" in run("def double(x): return 2 * x", CHECKS, total)
    assert "Run them again" in run("def double(x): return x", total)
    run(CHECKS)
    assert "That is 0 of 5" in run(total)


def test_a_problem_does_not_take_its_solution_for_the_readers_answer(run):
    run("@practice('double')\ndef check(): assert double(2) == 4, 'Twice.'")
    assert run("def double(x): raise NotImplementedError", "check()").startswith("Not attempted")
    assert run("def double(x): return x", "check(solution=True)") == "AssertionError: Twice."
    assert "replaced" in run("def double(x): return 2 * x\ncheck(solution=True)", "check()")
    assert run("def double(x): return x + x", "check()") == "Right.\n"
