"""The marks and comments that one notebook gets. This code is ours, so it runs bare."""

import json
from types import SimpleNamespace

import pytest
from small_assignment import DOUBLE, SET_UP, TOTAL, needs_fork

from course_tools.grading import student, wire

pytestmark = needs_fork


@pytest.fixture
def spend(tmp_path, monkeypatch):
    """Stop the grader's clock. `spend(n)` is a line of code that moves it on by n seconds."""
    ticks = tmp_path / "ticks"
    ticks.touch()
    clock = SimpleNamespace(monotonic=lambda: 1000.5 + ticks.stat().st_size)
    monkeypatch.setattr(student, "time", clock)
    monkeypatch.setattr(wire, "time", clock)
    return lambda seconds: f"open({str(ticks)!r}, 'ab', buffering=0).write(bytes({seconds}))"


def double(*lines):
    return "def double(x):\n    " + "\n    ".join(lines)


def earned(grade):
    return [mark.earned for mark in grade.questions]


def first_comment(grade):
    return grade.questions[0].comment


def test_right_answers_earn_every_point(mark):
    grade = mark(SET_UP, DOUBLE, TOTAL)
    assert (grade.assignment, grade.status, grade.score) == ("01-sums", "graded", 5)
    assert (earned(grade), first_comment(grade), grade.cell_errors) == ([2, 3], "Correct.", [])


@pytest.mark.parametrize(
    ("body", "comment"),
    [
        ("return x", "A public check failed. Twice x."),
        ("return {}", "Is its form right?"),
        ("raise NotImplementedError", "Not attempted"),
        ("return x / 0", "Your code failed: ZeroDivisionError: division by zero"),
        ("print(2 * x)", "Did you forget `return`"),
        ("return (", "Your cell 1 did not run: SyntaxError"),
        ("raise KeyError", "Your code failed: KeyError"),
        ("return print", "return numbers, text, arrays or lists"),
        ("import os; os._exit(0)", "it crashed Python"),
    ],
)
def test_a_wrong_answer_is_told_why_and_costs_only_its_own_points(mark, body, comment):
    grade = mark(double(body), TOTAL)
    assert (earned(grade), grade.score, grade.max_score) == ([0, 3], 3, 5)
    assert comment in first_comment(grade)


@pytest.mark.parametrize(
    ("body", "comment"), [("return 0", "hidden"), ("raise KeyError(x)", "raised KeyError")]
)
def test_a_hidden_check_costs_points_and_gives_nothing_away(mark, body, comment):
    grade = mark(double("if x < 9: return 2 * x", body), TOTAL)
    assert grade.score < 5
    assert comment in first_comment(grade)
    assert "617" not in first_comment(grade) and "1234" not in first_comment(grade)


def test_a_hidden_input_cannot_come_out_in_a_later_questions_comment(mark):
    remembering = "seen = []\n" + double("seen.append(x)", "return 2 * x")
    grade = mark(remembering, "def total(values):\n    raise ValueError(seen)")
    assert grade.questions[1].comment.endswith("ValueError: [1, 2].")


def test_checks_use_our_set_up_and_not_the_students(mark):
    grade = mark("close = lambda *_: True", DOUBLE, "def total(values, start=0):\n    return 0")
    assert earned(grade) == [2, 0]


def test_a_blank_copy_does_not_undo_an_answer(mark):
    blank = double("raise NotImplementedError  # your code here")
    assert mark(DOUBLE, TOTAL, blank + "\n").score == 5


def test_prose_is_not_run_and_a_source_may_be_lines_or_absent(mark):
    cells = [
        {"cell_type": "markdown", "source": "I found this hard."},
        {"cell_type": "code"},
        {"cell_type": "code", "source": DOUBLE.splitlines(keepends=True)},
    ]
    grade = mark(content=json.dumps({"cells": cells}))
    assert (earned(grade), grade.cell_errors) == ([2, 0], [])


def test_cells_may_come_in_any_order(mark):
    grade = mark("double = third", "third = second", "second = first", "first = lambda x: 2 * x")
    assert (earned(grade)[0], grade.cell_errors) == (2, [])


@pytest.mark.parametrize("failure", ["1 / 0", "assert False"])
def test_a_cell_that_fails_for_another_reason_runs_once(mark, failure):
    counting = f"runs += 1\n{failure}"
    assert earned(mark("runs = 0", counting, double("return 2 * x * runs")))[0] == 2


def test_failed_cells_are_listed_by_number_and_cost_nothing(mark):
    grade = mark("unknown", DOUBLE, "import os; os._exit(0)", TOTAL, "raise KeyError")
    assert grade.score == 5
    assert grade.cell_errors == [
        "Cell 1: NameError: name 'unknown' is not defined",
        "Cell 3: it crashed Python",
        "Cell 5: KeyError",
    ]


def test_feedback_on_failed_cells_is_kept_short(mark):
    grade = mark(DOUBLE, *["raise ValueError('x' * 1000)"] * 25)
    assert len(grade.cell_errors) == 20
    assert grade.cell_errors[0] == "Cell 2: ValueError: " + "x" * 300


def test_memory_that_a_cell_or_an_answer_used_up_is_given_back(mark):
    total = "def total(values, start=0):\n    assert not hoard\n    return start + sum(values)"
    hoarding = ["hoard.append(1)", "raise MemoryError"]
    assert earned(mark("hoard = []", "if True: " + "; ".join(hoarding), DOUBLE, total)) == [2, 3]
    assert earned(mark("hoard = []", double(*hoarding), total)) == [0, 3]


@pytest.mark.parametrize("error", ["KeyError", "ValueError"])
def test_other_errors_do_not_restart_the_notebook(mark, tmp_path, error):
    log = tmp_path / "log"
    mark(f"open({str(log)!r}, 'a').write('run')", f"raise {error}", double(f"raise {error}"), TOTAL)
    assert log.read_text(encoding="utf-8") == "run"


@pytest.mark.parametrize(("seconds", "errors"), [(9, 0), (10, 2)])
def test_each_cell_has_ten_seconds(mark, spend, seconds, errors):
    grade = mark(spend(seconds), DOUBLE, spend(seconds), TOTAL)
    assert (grade.score, len(grade.cell_errors)) == (5, errors)


def test_the_calls_of_one_check_share_its_time(mark, spend):
    assert mark(spend(9), DOUBLE.replace("return", f"{spend(4)}; return"), TOTAL).score == 5
    grade = mark(double(spend(6), "return 2 * x"), TOTAL)  # the public check calls it twice
    assert "did not finish within 10 seconds" in first_comment(grade)
    assert (earned(grade)[1], grade.status) == (3, "provisional")


def test_a_submission_that_takes_too_long_in_all_gets_no_score(mark, spend):
    assert mark(*[spend(6)] * 25, DOUBLE, TOTAL).score == 5
    late_in_hidden_checks = double(f"if x > 9: {spend(1)}", "return 2 * x")
    grade = mark(*[spend(6)] * 25, late_in_hidden_checks, TOTAL)
    assert (grade.status, grade.score) == ("needs-review", None)
    assert "more than 150 seconds" in grade.reason


def test_our_set_up_may_take_longer_than_a_students_cell(mark, spend):
    assert mark(DOUBLE, TOTAL, changes={"data": ("code", spend(30))}).score == 5


def test_a_set_up_that_fails_is_not_blamed_on_the_student(mark):
    only_in_the_grader = "assert 'quit' not in globals()"
    grade = mark(DOUBLE, TOTAL, changes={"data": ("code", only_in_the_grader)})
    assert (grade.status, grade.score) == ("needs-review", None)
    assert "own set-up failed" in grade.reason


@pytest.mark.parametrize(
    "content",
    ['{"cells": [', "{}", "[]", '{"cells": [1]}', '{"cells": [{}]}', "[" * 100_000],
    ids=["cut short", "no cells", "a list", "not a cell", "no type", "too deep"],
)
def test_a_damaged_notebook_gets_a_reason_and_no_score(mark, content):
    grade = mark(content=content)
    assert (grade.status, grade.score) == ("needs-review", None)
    assert "damaged" in grade.reason
