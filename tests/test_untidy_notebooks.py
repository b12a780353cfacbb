"""Right answers in untidy notebooks get their marks, and wrong ones are paid for once."""

import nbformat
import pytest
from handed_in import cells_of, notebook
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from nbconvert import PythonExporter
from small_assignment import CHOICES, DOUBLE, FOUR_TIMES, LATER, TOTAL, needs_fork, small_assignment

pytestmark = needs_fork

FULL = [2, 3, 4, 2]
BLANK = "def double(x):\n    raise NotImplementedError  # your code here"


@pytest.fixture
def cells(tmp_path):
    """The cells of a finished notebook, with any other answers."""
    right = {"q1": DOUBLE, "q2": TOTAL, "q3": FOUR_TIMES, "q4": CHOICES}
    return lambda **others: cells_of(small_assignment(tmp_path, LATER), **right | others)


@pytest.fixture
def marked(mark, cells):
    def marked(*at_the_end, **answers):
        return mark(*cells(**answers), *at_the_end, changes=LATER)

    return marked


def earned(grade):
    return [each.earned for each in grade.automatic]


def test_a_tidy_notebook_has_full_marks_and_nothing_to_remark(marked):
    grade = marked()
    assert (earned(grade), grade.status, grade.flags, grade.cell_errors) == (FULL, "graded", [], [])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("def helper(): return 2", "def helper(): return 0"),
        ("K = 2\nhelper = lambda: K", "K = 0"),
        ("K = [2]\nhelper = lambda: K[0]", "K[0] = 0"),
        ("K = [2]\nhelper = lambda: K[-1]", "K.append(0)"),
        ("K = 2\nhelper = lambda: K", "K *= 0"),
        ("K = 2\nhelper = lambda: K", "for K in range(9): pass"),
        ("K = 2\nhelper = lambda: K", "del K"),
        ("from math import floor as f\nhelper = lambda: f(2.5)", "from math import ceil as f"),
        ("helper = lambda: max([1, 2])", "max = 7"),
    ],
)
def test_a_later_answer_may_reuse_a_name(marked, mark, first, second):
    answers = {"q1": f"{first}\ndef double(x): return helper() * x", "q2": f"{second}\n{TOTAL}"}
    assert earned(marked(**answers)) == FULL
    assert mark(*answers.values()).score == 5  # with no cells of checks to go by


@pytest.mark.parametrize(
    "scratch",
    [
        "double = double(3)",
        "def total(values, start=0): return 0",
        "total = lambda values, start=0: 6",  # it passes the public check
        "del four_times",
        "np = None",
        "TWO = 3",
        "sign = size = None",
    ],
)
def test_a_scratch_cell_at_the_end_undoes_nothing(marked, scratch):
    assert earned(marked(scratch)) == FULL


def test_a_function_that_is_mended_further_down_counts(marked):
    assert earned(marked(DOUBLE, q1="def double(x): return x")) == FULL


def test_an_answer_that_was_replaced_before_its_checks_does_not(marked):
    assert earned(marked(q2=f"{TOTAL}\ndef total(values, start=0): return 0"))[1] == 0


def test_a_judgement_has_one_guess_which_is_the_last(marked):
    assert earned(marked(CHOICES, q4="sign = 'minus'\nsize = 'large'"))[3] == 2
    assert earned(marked("sign = 'minus'"))[3] == 1


def test_a_renamed_answer_is_held(marked):
    third = marked(q3=FOUR_TIMES.replace("four_times", "fourtimes")).questions[2]
    assert third.held and "rename it as fourtimes" in third.comment


@pytest.mark.parametrize("kind", ["markdown", "raw"])
@pytest.mark.parametrize("text", [DOUBLE, f"My answer:\n\n```python\n{DOUBLE}\n```"])
def test_an_answer_in_a_cell_of_prose_is_marked_with_a_note(mark, cells, kind, text):
    turned = [(kind, text) if source == DOUBLE else (was, source) for was, source in cells()]
    grade = mark(*turned, changes=LATER)
    assert earned(grade) == FULL
    assert "Markdown or raw" in grade.questions[0].comment
    assert [flag[:24] for flag in grade.flags] == ["the answer to question 1"]


def test_prose_does_not_replace_code(marked):
    grade = marked(("markdown", "def double(x):\n    return 0"))
    assert (earned(grade), grade.flags) == (FULL, [])


@pytest.mark.parametrize(
    "line",
    [
        "import no_such_package",
        "import math, no_such_package as lacking",
        "from google.colab import drive\ndrive.mount('/content/drive')",
        "%load_ext autoreload\n%aimport helpers",
        "%pylab inline",
        "%no_such_magic",
        "%%time",
        "%%capture printed",
        "double?",
        "data = open('my-own-file.csv')",
        "from __future__ import annotations\ndef unused(x: Unknown): ...",
    ],
)
def test_a_line_that_fails_or_is_magic_does_not_take_the_answer_with_it(marked, line):
    grade = marked(q1=f"{line}\n{DOUBLE}")
    assert (earned(grade), grade.status) == (FULL, "graded")


@pytest.mark.parametrize(
    "answer",
    [
        "def double(x):\n    import no_such_package\n    return 2 * x",
        "%pylab inline\ndef double(x): return sqrt(4) * x",
        "def double(x): return 2 * x * ten / 10",  # a name from a cell of checks
        "def double(x): return 2 * x * evidence / 1000",  # and one from an exhibit
        "from fractions import Fraction\ndef double(x): return Fraction(2 * x)",
        "from decimal import Decimal\ndef double(x): return Decimal(2 * x)",
        "def double(x): return complex(2 * x)",
        "try:\n    from lacking import double\nexcept ImportError:\n    double = lambda x: 2 * x",
    ],
)
def test_other_ways_to_be_right(marked, answer):
    assert earned(marked(q1=answer)) == FULL


@pytest.mark.parametrize(
    "line", ["x = !{}", "!{}", "!!{}", "%sx {}", "x = %system {}", "%%bash\n{}", "%%script sh\n{}"]
)
def test_a_shell_command_does_not_run(marked, tmp_path, line):
    grade = marked(line.format(f"touch {tmp_path / 'ran'}"), "raise KeyError('reached')")
    assert (earned(grade), [error[-9:] for error in grade.cell_errors]) == (FULL, ["'reached'"])
    assert not (tmp_path / "ran").exists()


def test_an_answer_below_a_leftover_raise_is_marked_and_named(marked):
    grade = marked(q1=f"{BLANK}\n    return 2 * x")
    assert earned(grade) == FULL
    assert "below a leftover `raise NotImplementedError`" in grade.questions[0].comment
    assert ["question 1 is below a leftover" in flag for flag in grade.flags] == [True]


@pytest.mark.parametrize("first", [BLANK, "", "def double(x): return x", "def double(x): 1 / 0"])
def test_no_mistake_is_paid_for_twice(marked, first):
    grade = marked(q1=first)
    assert earned(grade) == [0, 3, 4, 2]
    assert "needs question 1" in grade.questions[2].comment
    assert (grade.questions[0].comment == "Not attempted.") == (first in (BLANK, ""))


def test_a_lent_solution_rescues_no_wrong_answer_and_is_never_quoted(marked):
    grade = marked(q1=BLANK, q3="def four_times(x): raise ValueError(double.__code__.co_names)")
    assert earned(grade) == [0, 3, 0, 2]
    assert "TWO" not in repr(grade)


def test_nothing_is_lent_where_there_is_a_network(marked, nursery, monkeypatch):
    marked()  # the nursery starts bare
    monkeypatch.setattr(nursery, "mode", "nobody")
    third = marked(q1=BLANK).questions[2]
    assert (third.earned, third.comment) == (0, "It could not be checked. It needs question 1.")


@pytest.mark.parametrize(
    "answer",
    [
        "import lacking\ndef total(values, start=0): return lacking.total(values, start)",
        "def total(values, start=0):\n    import lacking\n    return lacking.total(values)",
        "import lacking\nadd = lacking.add\ndef total(values, start=0): return add(values)",
        "from lacking import *",
        "from lacking import total",
        "from numpy import added_next_year as total",
    ],
)
def test_a_package_that_we_lack_is_for_the_lecturer_to_judge(marked, answer):
    grade = marked(q2=answer)
    assert (earned(grade), grade.status) == ([2, 0, 4, 2], "provisional")
    assert ["the grader lacks" in each.held for each in grade.automatic] == [0, 1, 0, 0]


@pytest.mark.parametrize("line", ["np.removed_last_year()", "deleted_helper()", "new syntax"])
def test_an_answer_that_ran_for_the_student_and_fails_here_is_held(mark, cells, line):
    work = cells(q2=f"def total(values, start=0): return {line}")
    assert mark(*work, changes=LATER).status == "graded"
    ran = {"cell_type": "code", "outputs": [{"text": ["The public checks pass."]}]}
    work = [ran | {"source": cell[1]} if "checking(2" in cell[1] else cell for cell in work]
    assert [bool(each.held) for each in mark(*work, changes=LATER).automatic] == [0, 1, 0, 0]


def test_a_wrong_answer_is_not_held_for_an_unrelated_import(marked):
    grade = marked("import lacking\nlacking.plot()", q2="def total(values, start=0): return oops")
    assert (earned(grade)[1], grade.status) == (0, "graded")


@pytest.mark.parametrize(
    ("body", "points", "comment"),
    [
        ("return start + sum(map(abs, values))", 2, "Wrong below zero."),
        ("assert min(values) >= 0; return start + sum(values)", 2, "raised AssertionError"),
        ("return start + sum(values) * (len(values) < 4)", 2, "A public check failed."),
        ("return 6", 0, "Does your answer work in general?"),
    ],
)
def test_points_go_by_check(marked, body, points, comment):
    second = marked(q2=f"def total(values, start=0): {body}").questions[1]
    assert second.earned == points
    assert comment in second.comment
    assert points or "below zero" not in second.comment


@pytest.mark.parametrize(
    ("answer", "points", "comment"),
    [
        ("sign = ' PLUS'\nsize = 'Large'", 2, "Correct."),
        ("sign = 'minus'\nsize = 'large'", 1, "Wrong sign."),
        ("sign = 'plus'\nsize = ...", 1, "Form."),
        ("sign = 'minus'\nsize = 'small'", 0, "Wrong sign. Wrong size."),
        ("sign = ...\nsize = ...", 0, "Not attempted."),
    ],
)
def test_a_judgement_is_marked_choice_by_choice(marked, answer, points, comment):
    fourth = marked(q4=answer).questions[3]
    assert fourth.earned == points
    assert comment in fourth.comment


def test_an_earlier_edition_is_marked_on_the_questions_that_it_had(mark, cells):
    grade = mark(DOUBLE, TOTAL, FOUR_TIMES, "# Public checks\npassed()", changes=LATER)
    assert (grade.score, grade.max_score, len(grade.questions)) == (9, 9, 3)
    assert "earlier edition" in grade.flags[0]
    assert mark(*cells()[:11], changes=LATER).max_score == 11  # deleting questions is no way out
    assert mark(DOUBLE, TOTAL, FOUR_TIMES, changes=LATER).max_score == 11


def as_colab_exports(cells):
    return "\n\n".join(source if kind == "code" else f'"""{source}"""' for kind, source in cells)


def as_jupyter_exports(cells):
    return PythonExporter().from_notebook_node(nbformat.reads(notebook(cells), 4))[0]


def as_an_editor_exports(cells):
    prose = "# %% [markdown]\n# {}".format
    return "\n\n".join(
        f"# %%\n{source}" if kind == "code" else prose(source.replace("\n", "\n# "))
        for kind, source in cells
    )


@pytest.mark.parametrize("export", [as_colab_exports, as_jupyter_exports, as_an_editor_exports])
@pytest.mark.parametrize(("written", "waits"), [("", False), ("Because it is so.", True)])
def test_a_script_is_marked_as_its_notebook_is(mark, cells, export, written, waits):
    first = (
        "import functools\nK = 2\n@functools.cache\n@functools.cache\ndef double(x): return K * x"
    )
    work = [("code", "!pip install x"), *cells(q1=first, q2=f"K = 0\n{TOTAL}", q5=written)]
    grade = mark(content=export(work).replace("\n", "\r\n"), file="ana.py", changes=LATER)
    assert earned(grade) == FULL
    assert (grade.questions[4].earned is None) == waits


@pytest.mark.parametrize("export", [as_colab_exports, as_jupyter_exports, as_an_editor_exports])
def test_a_script_keeps_an_answer_that_was_in_prose(mark, cells, export):
    turned = [("markdown" if source == TOTAL else kind, source) for kind, source in cells()]
    grade = mark(content=export(turned), file="ana.py", changes=LATER)
    assert (earned(grade), len(grade.flags)) == (FULL, 1)


def test_what_colab_comments_out_is_run(mark):
    notice = "# Commented out IPython magic to ensure Python compatibility."
    timed = f"%%time\n{TOTAL}\n".replace("\n", "\n# ")
    script = f"{notice}\n# %pylab inline\ndef double(x): return sqrt(4) * x\n\n{notice}\n# {timed}"
    grade = mark(content=script, file="ana.py")
    assert (grade.score, grade.flags) == (5, [])


MESS = ["x = 1 / 0", "import lacking", "K = 5", "double = 0", "def oops(:", "ten = None", BLANK]


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from(MESS)), max_size=5))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=20)
def test_whatever_passed_for_the_student_passes_here(mark, cells, insertions):
    """Scratch work follows the checks of any question."""
    work = cells(q1="K = 2\ndef double(x): return K * x", q3="def four_times(x): return 4 * x")
    for question, scratch in insertions:
        checks = [place for place, (_, source) in enumerate(work) if "# Public" in source]
        work.insert(checks[question] + 1, ("code", scratch))
    assert earned(mark(*work, changes=LATER)) == FULL
