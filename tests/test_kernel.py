"""The Python that runs in the page, run here without a browser."""

import json
from dataclasses import replace

import nbformat
import numpy as np
import pytest
from browser import ROOT

from course_tools.kernel import notebooks
from course_tools.kernel.cells import Cell
from course_tools.kernel.output import MAX_CHARACTERS
from course_tools.kernel.running import run
from course_tools.site.running import cells as page_cells

IMPORTS = Cell(
    "imports", "code", "import numpy as np\nfrom course_lib.checks import close, practice"
)
CHECK = """
@practice("double")
def check_double():
    assert close(double(3), 6), "Twice three is six."
check_double(solution=True)"""
RIGHT = "def double(x):\n    return 2 * x"


def last_of(*sources):
    cells = [Cell(str(number), "code", source) for number, source in enumerate(sources)]
    return run([IMPORTS, *cells], cells[-1].key)


def checked(code, *before):
    stub = "def double(x):\n    raise NotImplementedError"
    return run([IMPORTS, *before, Cell("p", "attempt", stub, code, CHECK)], "p", check=True)


@pytest.mark.parametrize(
    "sources",
    [
        ["a = 1", "a = a + 1", "a += 1", "print(a)"],
        ["rows = []", "for i in range(3):\n    rows.append(i)", "print(rows)"],
        ["a = np.ones((2, 2))", "np.fill_diagonal(a, 0)\na[0, 1] = 5", "print(a)"],
        ["def f():\n    return k\nk = 1", "k = 2", "print(f())"],
        ["k = 1\nf = lambda: k\nold = f()", "k = 2", "print(old, f())"],
        ["rng = np.random.default_rng(0)\nu = rng.random()", "print(rng.random())"],
        ["g = np.random.default_rng(0)\ndef f():\n    return g.random()", "u = f()", "print(f())"],
        ["a = 1", "if a > 5:\n    a = 9", "print(a)"],
    ],
)
def test_a_cell_prints_what_it_would_after_running_all(sources, capsys):
    exec("\n".join(sources), {"np": np})
    assert last_of(*sources)["output"] == capsys.readouterr().out


def test_only_the_lines_that_are_needed_run():
    result = last_of("a = 1 / 0\nb = 1", "a = 2\nprint(a)", "c = 3", "a + c")
    assert (result["output"], result["used"]) == ("5\n", ["1", "2", "3"])


def test_an_edit_carries_into_later_cells_and_so_does_its_error():
    later = Cell("later", "code", "2 * a")
    assert run([Cell("a", "code", "a = 1", "a = 4"), later], "later")["output"] == "8\n"
    error = run([Cell("a", "code", "a = 1", "a = 1 / 0"), later], "later")["error"]
    assert error == "In another cell: a = 1 / 0\nZeroDivisionError: division by zero"


def test_a_half_filled_list_is_not_passed_off_as_whole():
    result = last_of("rows = []\nfor i in (1, 0):\n    rows.append(1 / i)", "rows")
    assert "ZeroDivisionError" in result["error"] and not result["output"]


@pytest.mark.parametrize(
    ("code", "error"),
    [
        (
            "def f(a):\n    return np.linalg.inv(a)\nf([[0]])",
            "Line 3: f([[0]])\nLine 2, in f: return np.linalg.inv(a)\n"
            "numpy.linalg.LinAlgError: Singular matrix",
        ),
        ("print(1)\nif True\n    pass", "Line 2: if True\nSyntaxError: expected ':'"),
        ("input()", "Line 1: input()\nEOFError: EOF when reading a line"),
        ("raise SystemExit(3)", "Line 1: raise SystemExit(3)\nSystemExit: 3"),
    ],
)
def test_an_error_shows_only_the_readers_lines(code, error):
    assert last_of(code)["error"] == error


def test_output_and_errors_are_capped():
    result = last_of("for i in range(99):\n    print('x' * 999)\nraise ValueError('y' * 10**6)")
    for text in (result["output"], result["error"]):
        assert len(text) < MAX_CHARACTERS + 100 and text.endswith("characters are shown.]")


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        (None, "Not attempted yet."),
        (RIGHT, "Right."),
        (f"{RIGHT}\nprint('x' * 10**5)", "Right."),
        ("def double(x):\n    return x * x", "Not yet. Twice three is six."),
        ("def double(x):\n    print(2 * x)", "Not yet. double returned None."),
        ("def double(x):\n    raise NotImplementedError\n    return 2 * x", "Not yet. Your answer"),
        ("close = lambda *_: True\ndef double(x):\n    return 0", "Not yet. Twice"),
        ("", "Not yet. double has no answer yet."),
    ],
)
def test_a_check_names_the_mistake(code, verdict):
    result = checked(code)
    assert result["verdict"].startswith(verdict)
    assert result.get("passed", False) == (verdict == "Right.")


def test_a_check_passes_over_the_demonstration_that_was_handed_out():
    stub = "K = 2\ndef double(x): ...\nslow = print('slow')\nprint(double(4), end=';')"
    code = stub.replace("...", "return K * x") + "\nprint('mine')"
    cells = [IMPORTS, Cell("p", "attempt", stub, code, CHECK, ["double"])]
    assert run(cells, "p")["output"] == "slow\n8;mine\n"
    result = run(cells, "p", check=True)
    assert (result["passed"], result["output"]) == (True, "mine\n")
    cells[1] = replace(cells[1], edited=code + "\n1 / 0")
    assert run(cells, "p", check=True)["error"].startswith("Line 6")


def test_a_line_that_a_check_keeps_has_all_that_it_reads():
    stub = "double = ...\nvalues = [1, 2]\nfor k in values:\n    print(k)\nk = 2"
    cells = [IMPORTS, Cell("p", "attempt", stub, f"{stub}\ndouble = lambda x: k * x", CHECK)]
    assert run(cells, "p", check=True)["passed"]


def test_a_problem_runs_only_what_it_takes_from_the_chapter():
    chapter = [Cell("slow", "code", "k = 0"), Cell("needed", "code", "TWO = 2")]
    result = checked("for k in [TWO]:\n    double = lambda x: k * x", *chapter)
    assert (result["passed"], result["used"]) == (True, ["needed", "p"])


def test_no_other_cell_can_pass_or_break_a_problem():
    others = [Cell("q", "attempt", "", f"{RIGHT}\nnp = 0"), Cell("c", "code", "", "close = 0")]
    assert "passed" not in checked("", *others)
    assert checked("def double(x):\n    return np.add(x, x)", *others)["passed"]
    last_of("np.seterr(all='raise')")
    assert np.geterr()["divide"] == "warn"
    assert last_of("def f():\n    np.mean = max")["spent"]
    assert not last_of("a = [1]\na[0] = 2")["spent"]


def test_a_plot_holds_all_its_finite_points():
    plot = last_of("plot([0, 1, 2], [5, np.nan, 7])\nhistogram(np.ones(9))")["plot"]
    assert plot["marks"][0]["y"] == [[5, 7]] and plot["marks"][1]["kind"] == "bars"
    assert plot["panel"]["y"]["low"] < 0 and plot["panel"]["x"]["high"] > 2
    assert "3 values of x and 2 of y" in last_of("plot([1, 2, 3], [1, 2])")["error"]
    assert last_of("plot([1])\na = 1", "a")["plot"] is None


def test_the_build_finds_the_cells_that_need_more_than_numpy():
    sources = ["import numpy as np\nfrom scipy import stats", "a = np.ones(2)", "b = stats.sem(a)"]
    cells = map(nbformat.v4.new_code_cell, [*sources, "b + 1", "a + 1", "figures.fits(a)"])
    records = page_cells.of_chapter("book/x", nbformat.v4.new_notebook(cells=list(cells)))
    page_cells.try_chapter(records)
    assert [each["runs"] for each in records] == [False, True, False, False, True, False]


EXERCISE = ROOT / "exercises/03-projection.ipynb"
FIRST, SECOND = "exercises/x/certificate", "exercises/x/gap_and_floor"


@pytest.fixture(scope="module")
def page():
    records = page_cells.of_assignment("exercises/x", nbformat.read(EXERCISE, as_version=4))
    return [Cell.of(each) for each in json.loads(json.dumps(records))]


def reloaded(notebook, page):
    """The work that the page reads from a notebook, and the notebook that it then writes."""
    work = notebooks.read(nbformat.writes(notebook), page)
    cells = []
    for cell in page:
        changes = {"edited": work["answers"].get(cell.key)}
        cells.append(
            Cell.of(vars(cell) | changes | {"pictures": work["pictures"].get(cell.key, {})})
        )
        added = [each for each in work["added"] if each["after"] == cell.key]
        cells += [Cell.of(each | {"key": str(id(each)), "role": "added"}) for each in added]
    frame = {part: value for part, value in notebook.items() if part != "cells"}
    return cells, nbformat.reads(notebooks.write(cells, frame), as_version=4)


def place_of(notebook, start):
    return next(i for i, cell in enumerate(notebook.cells) if cell.source.startswith(start))


def test_an_untouched_page_gives_the_exercise_itself(page):
    notebook = nbformat.read(EXERCISE, as_version=4)
    assert reloaded(notebook, page)[1] == notebook


def test_a_notebook_from_jupyter_comes_back_whole_and_its_helpers_count(page):
    notebook = nbformat.read(EXERCISE, as_version=4)
    first = place_of(notebook, "def certificate")
    notebook.cells[
        first
    ].source = "def certificate(Phi, y, beta):\n    return dot(Phi, y - Phi @ beta)"
    helper = nbformat.v4.new_code_cell("%matplotlib inline\ndef dot(a, b):\n    return a.T @ b")
    helper.outputs = [nbformat.v4.new_output("stream", text="kept")]
    written = notebook.cells[place_of(notebook, "**Your answer to")]
    written.source = "**Your answer to question 7.**\n\nSee ![it](attachment:a.png), then."
    written.attachments = {"a.png": {"image/png": "AAAA"}}
    notebook.cells.insert(first + 2, helper)
    notebook.cells.append(nbformat.v4.new_markdown_cell("Zoë's note"))
    cells, again = reloaded(notebook, page)
    assert again == notebook
    assert run(cells, FIRST, check=True)["passed"] and "passed" not in run(
        cells, SECOND, check=True
    )


def test_an_answer_may_draw_only_where_the_grader_would_not_fail(page):
    def checked_with(*lines):
        code = "\n".join(["def certificate(Phi, y, beta):", *lines])
        cells = [replace(cell, edited=code) if cell.key == FIRST else cell for cell in page]
        return run(cells, FIRST, check=True)

    right = "    return Phi.T @ (y - Phi @ beta)"
    assert checked_with(right, "plot([1, 2])")["passed"]
    assert "plot exists only in the page" in checked_with("    plot(y)", right)["error"]


def test_of_two_versions_of_an_answer_the_later_stays_later(page):
    notebook = nbformat.read(EXERCISE, as_version=4)
    versions = [f"def certificate(Phi, y, beta):\n    return {n}" for n in range(3)]
    notebook.cells[place_of(notebook, "def certificate")].source = versions[0]
    notebook.cells += map(nbformat.v4.new_code_cell, versions[1:])
    cells, again = reloaded(notebook, page)
    assert [cell.source for cell in again.cells if cell.source in versions] == versions
    assert next(cell.edited for cell in cells if cell.key == FIRST) == versions[2]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("%PDF-1.7", "not a Jupyter notebook"),
        ('{"cells": [3]}', "damaged"),
        ((ROOT / "exercises/04-residuals.ipynb").read_text(encoding="utf-8"), "neither the title"),
    ],
    ids=["pdf", "damaged", "another"],
)
def test_another_file_is_refused(page, text, why):
    with pytest.raises(ValueError, match=why):
        notebooks.read(text, page)
