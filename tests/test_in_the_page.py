"""Code in the built pages, in Chromium with every outside request blocked, under a sub-path.

Starting Python is the slow part, so the tests share one reader, who keeps what it downloads.
"""

import json
import os
import shutil
import subprocess
import sys

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from browser import ROOT, Tab, served
from conftest import need
from page_runs import (
    check,
    click,
    data_of,
    panel,
    problem_trials,
    question_trials,
    solved,
    type_in,
)
from playwright.sync_api import expect

from course_tools.grading.assignments import read_assignment
from course_tools.grading.notebooks import read_cells
from course_tools.grading.written import written_answer
from course_tools.site.running import fetching

NAME = "03-projection"
PROBLEM = "check_naming_a_branch"
ANSWER = "always_upper, random_branch = 2, 2"
needs_solutions = pytest.mark.skipif(not (ROOT / "solutions").is_dir(), reason="a public copy")


@pytest.fixture(scope="module")
def address(site):
    need((site / "_static/running/python").is_dir(), "The runtime (build with a network)")
    with served(site.parent) as address:
        yield f"{address}/{site.name}"


@pytest.fixture(scope="module")
def reader(browser):
    context = browser.new_context(viewport={"width": 375, "height": 700})
    yield context
    context.close()


@pytest.fixture(scope="module")
def chapter(reader, address):
    tab = Tab(reader.new_page())
    tab.page.goto(f"{address}/book/{NAME}.html")
    yield tab.page
    assert tab.errors == tab.outside == []


def test_reading_loads_no_runtime_and_the_first_run_shows_its_progress(chapter):
    problem = panel(chapter, PROBLEM)
    problem.wait_for()
    loaded = chapter.evaluate("performance.getEntriesByType('resource').map((each) => each.name)")
    assert not [name for name in loaded if "codemirror" in name or "/python/" in name]
    assert chapter.workers == []
    problem.locator(".course-status").evaluate(
        """(status) => new MutationObserver(() => (window.said += status.textContent))
            .observe(status, {childList: true})"""
    )
    assert "has no answer yet" in click(problem, "Check")
    assert "Downloading Python" in chapter.evaluate("said")


def test_nine_in_ten_run_here_and_each_problem_has_its_check_once(site):
    cells = [cell for path in site.glob("*/[0-9]*.html") for cell in data_of(path)["cells"]]
    for role in ("attempt", "answer"):
        runs = [cell["runs"] for cell in cells if cell["role"] == role]
        assert sum(runs) >= 0.9 * len(runs) > 50
    for path in [site / "print/index.html", site / "searchindex.js", *site.glob("slides/*")]:
        text = path.read_text(encoding="utf-8")
        assert PROBLEM not in text and "Not attempted yet" not in text


def test_stubs_fail_solutions_pass_and_a_wrong_answer_gets_its_message(site, chapter):
    """Every tenth wrong answer. benchmarks/in_the_page.py tries them all."""
    every = list(problem_trials(site))
    trials = [trial for trial in every if trial.kind != "wrong"]
    trials += [trial for trial in every if trial.kind == "wrong"][::10]
    faults = [trial.fault_in(check(chapter, trial)) for trial in trials]
    assert len(faults) > 200 and [fault for fault in faults if fault] == []


@needs_solutions
def test_blank_questions_fail_and_their_solutions_pass(site, chapter):
    faults = [trial.fault_in(check(chapter, trial)) for trial in question_trials(site)]
    assert len(faults) > 140 and [fault for fault in faults if fault] == []


def test_output_is_text_a_plot_is_drawn_and_scipy_is_sent_to_jupyter(chapter):
    problem = panel(chapter, PROBLEM)
    type_in(problem, "import scipy")
    assert "This needs Jupyter, because it uses scipy" in click(problem, "Run")
    assert chapter.request.get(problem.get_by_role("link").evaluate("(link) => link.href")).ok
    type_in(problem, "print('<img src=x> $x$')\nplot([1, 2], label='<b>')")
    assert "<img src=x> $x$" in click(problem, "Run")
    problem.locator("canvas").wait_for()
    assert problem.locator("img, b").count() == 0
    assert chapter.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_keyboard_does_it_all_and_is_never_trapped(chapter):
    problem, keys = panel(chapter, PROBLEM), chapter.keyboard
    editor, run = problem.get_by_role("textbox"), problem.get_by_role("button", name="Run")
    type_in(problem, "")
    keys.type("if True:\nprint(6 * 7)\n", delay=1)
    keys.press("Shift+Tab")
    keys.type("print(1)")
    keys.press("Shift+Enter")
    expect(problem.locator(".course-printed")).to_have_text("42\n1", timeout=60_000)
    code = editor.inner_text()
    for key in ("Escape", "Tab"):
        keys.press(key)
    expect(run).to_be_focused()
    for key in ("Shift+Tab", "Tab"):  # passing through changes nothing
        keys.press(key)
    expect(run).to_be_focused()
    assert editor.inner_text() == code == "if True:\n    print(6 * 7)\nprint(1)"


def test_stop_ends_a_loop_and_python_starts_again_without_a_download(chapter, reader):
    problem, asked = panel(chapter, PROBLEM), []
    reader.on("request", lambda request: asked.append(request.url))
    type_in(problem, "while True: pass")
    problem.get_by_role("button", name="Run").click()
    problem.get_by_text("Running…").wait_for(timeout=60_000)
    problem.get_by_role("button", name="Stop").click()
    problem.get_by_text("Stopped.").wait_for()
    assert problem.get_by_role("textbox").inner_text() == "while True: pass"
    type_in(problem, ANSWER)
    assert click(problem, "Check") == "Right."
    assert any("manifest.json" in url for url in asked)
    assert not [url for url in asked if ".wasm" in url or ".zip" in url]


def test_work_is_shared_by_tabs_shown_in_the_contents_and_reset_can_be_undone(
    chapter, reader, address
):
    problem = panel(chapter, PROBLEM)
    type_in(problem, ANSWER)
    click(problem, "Check")
    other = reader.new_page()
    other.goto(f"{address}/book/00-welcome.html")
    expect(other.locator("tr", has_text="Least squares")).to_contain_text("✓ 1 of")
    other.goto(chapter.url)
    expect(panel(other, PROBLEM).get_by_role("textbox")).to_have_text(ANSWER)
    type_in(panel(other, PROBLEM), "mine = 1")
    other.close()
    expect(problem.get_by_role("textbox")).to_have_text("mine = 1")
    expect(problem).not_to_contain_text("Solved")
    for name, code in [("Reset", "always_upper"), ("Undo the reset", "mine = 1")]:
        problem.get_by_role("button", name=name).click()
        expect(problem.get_by_role("textbox")).to_contain_text(code)


@pytest.mark.parametrize(
    ("script", "why"),
    [
        ("Object.defineProperty(window, 'localStorage', {get() { throw Error() }})", "turned off"),
        (
            "for (let n = 2 ** 23; n; n >>= 1) try { localStorage[n] = 'x'.repeat(n) } catch {}",
            "full",
        ),
    ],
    ids=["refused", "full"],
)
def test_the_page_says_when_it_cannot_keep_work(open_tab, address, script, why):
    page = open_tab().page
    page.add_init_script(script)
    page.goto(f"{address}/exercises/{NAME}.html")
    page.locator("textarea").fill("My answer. " * 9)
    expect(page.get_by_role("alert").filter(has_text="Not saved")).to_contain_text(why)
    expect(page.locator("textarea")).to_have_value("My answer. " * 9)


@needs_solutions
def test_a_download_gets_the_marks_of_the_same_work_in_jupyter(site, reader, address, tmp_path):
    from grading_helpers import grade_files

    cells = data_of(site / f"exercises/{NAME}.html")["cells"]
    answers = solved(cells, NAME)
    first, second, *_ = answers
    answers[second] = "def gap_and_floor(*_):\n    return 0, 0"
    in_jupyter = nbformat.read(ROOT / f"exercises/{NAME}.ipynb", as_version=4)
    for cell, record in zip(in_jupyter.cells, cells, strict=True):
        cell.source = answers.get(record["key"], cell.source)
    in_jupyter.cells.append(nbformat.v4.new_code_cell("mine = 'kept'"))
    nbformat.write(in_jupyter, tmp_path / "saved.ipynb")

    tab = Tab(reader.new_page())
    page = tab.page
    page.goto(f"{address}/exercises/{NAME}.html")
    desk = page.locator(".course-desk")
    type_in(panel(page, first), "draft = 1")
    for agree, said, code in [(False, "Nothing was", "draft"), (True, "Loaded 6", "def cert")]:
        page.once("dialog", lambda box, agree=agree: box.accept() if agree else box.dismiss())
        desk.locator("input").set_input_files(tmp_path / "saved.ipynb")
        expect(desk).to_contain_text(said, timeout=120_000)
        expect(panel(page, first)).to_contain_text(code)
    assert "public checks pass" in click(panel(page, first), "Check")
    assert "Not yet." in click(panel(page, second), "Check")
    expect(desk).to_contain_text("pass for 1 of 15 points")
    page.locator("textarea").fill("It averages <two> bends.")
    page.locator("input[accept]").set_input_files(ROOT / "docs/explorer.png")
    page.get_by_alt_text("Your picture 1").wait_for()
    with page.expect_download() as download:
        desk.get_by_role("button", name="Download my work").click()
    text = download.value.path().read_text(encoding="utf-8")
    nbformat.validate(json.loads(text))
    assert "mine = 'kept'" in text
    rows = grade_files(tmp_path, {"a.ipynb": text, "b.ipynb": nbformat.writes(in_jupyter)})
    marks = [[rows[file][f"q{n}"] for n in range(1, 7)] for file in ("a.ipynb", "b.ipynb")]
    assert marks[0] == marks[1] == ["1", "0", "3", "2", "4", "3"]
    assignment = read_assignment(ROOT / f"solutions/{NAME}.ipynb")
    handed_in = read_cells("a.ipynb", text.encode())
    [written] = written_answer(handed_in, assignment, assignment.questions[-1])
    assert written.source.startswith("It averages <two> bends.") and len(written.pictures) == 1
    assert tab.errors == tab.outside == []

    page.add_style_tag(content="* { transition: none !important; }")
    for theme in ("light", "dark"):
        page.evaluate(f"document.documentElement.dataset.theme = '{theme}'")
        found = Axe().run(page, context=".course-panel").response["violations"]
        assert [(theme, each["id"], each["nodes"][0]["html"][:150]) for each in found] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_with_no_registry_the_book_builds_strictly_and_says_so(open_tab, tmp_path):
    shutil.copy(ROOT / "_config.yml", tmp_path)
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: exercises/a\n", encoding="utf-8")
    exercise = nbformat.read(ROOT / f"exercises/{NAME}.ipynb", as_version=4)
    exercise.cells = [c for c in exercise.cells if c.cell_type == "code" or c is exercise.cells[0]]
    for folder in ("exercises", "empty"):
        (tmp_path / folder).mkdir()
    nbformat.write(exercise, tmp_path / "exercises/a.ipynb")
    with served(tmp_path / "empty") as registry:
        settings = {"NPM_CONFIG_REGISTRY": registry, "COURSE_CACHE": str(tmp_path / ".cache")}
        command = [sys.executable, "-m", "course_lib", "book", "--strict"]
        said = subprocess.check_output(command, cwd=tmp_path, env=os.environ | settings, text=True)
    assert "Running code in the page is off" in said
    tab = open_tab()
    with served(tmp_path / "_build/html") as address:
        tab.page.goto(f"{address}/exercises/a.html")
        assert tab.page.get_by_text("Running code in the page is off").count() == 6
    assert tab.page.get_by_role("button", name="Run").count() == 0 and tab.errors == []


def test_a_numpy_that_is_not_as_pinned_is_refused(tmp_path, monkeypatch):
    pin = fetching.PINS["numpy"]
    (tmp_path / f"numpy-{pin['version']}-py3-none-{pin['platform']}.whl").write_bytes(b"another")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(OSError, match=pin["sha256"]):
        fetching.fetch_numpy(tmp_path / "numpy.zip")
    assert not (tmp_path / "numpy.zip").exists()
