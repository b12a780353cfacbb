"""Run code in the built pages, in a browser. The tests and the benchmarks share this."""

import json
import re
import tomllib
from dataclasses import dataclass

import nbformat
from browser import ROOT

from course_tools.analysis.steps import steps_of
from course_tools.grading.assignments import read_assignment
from course_tools.kernel.needs import without_demonstration

# Goes to the page's own worker, by the module that its buttons use.
ASK = """async (body) => {
    const python = await import(new URL("../_static/running/python.js", location));
    const start = performance.now();
    const answer = await python.ask(JSON.parse(body), () => {});
    return JSON.stringify({ ...answer, ms: performance.now() - start });
}"""


@dataclass(frozen=True)
class Trial:
    """Code to check in a cell. It is the "stub", the "solution", or "wrong" and `says` why."""

    kind: str
    cells: list
    key: str
    says: str = ""

    def fault_in(self, result):
        """What is amiss with the page's result, or nothing."""
        told = result.get("verdict", "") + result.get("error", "")
        is_as_expected = result.get("passed", False) == (self.kind == "solution")
        if is_as_expected and self.says in told and "jupyter" not in result:
            return ""
        return f"{self.key}, {self.kind}: {told}"


def data_of(path):
    """What a built page holds for its scripts."""
    found = re.search(r'id="course-page"[^>]*>(.*?)</script>', path.read_text(encoding="utf-8"))
    return json.loads(found[1]) if found else {"cells": []}


def ask(page, **body):
    return json.loads(page.evaluate(ASK, json.dumps(body)))


def check(page, trial):
    return ask(page, action="check", key=trial.key, cells=trial.cells)


def edited(cells, edits):
    return [cell | {"edited": edits.get(cell["key"])} for cell in cells]


def problem_trials(site):
    """A solution or a wrong answer is typed below the code that the reader starts from."""
    for path in sorted(site.glob("book/[0-9]*.html")):
        cells = data_of(path)["cells"]
        for cell in (each for each in cells if each.get("check") and each["runs"]):
            key, start = cell["key"], cell["source"]
            notebook = nbformat.read(site / f"_sources/book/{path.stem}.ipynb", as_version=4)
            call = f"{key}(solution=True)"
            [solution] = [each.source for each in notebook.cells if call in each.source]
            known = (ROOT / f"tests/wrong_answers/{path.name[:2]}.toml").read_text("utf-8")
            yield Trial("stub", cells, key)
            # A reader writes the answer, and not the solution's demonstration of it.
            solution = solution.replace(call, "")
            checked = frozenset().union(*(step.reads for step in steps_of(cell["check"])))
            code = f"{start}\n{without_demonstration(solution, solution, checked)}"
            yield Trial("solution", edited(cells, {key: code}), key)
            for wrong in tomllib.loads(known)[key]:
                code = f"{start}\n{wrong['code']}"
                yield Trial("wrong", edited(cells, {key: code}), key, wrong["says"])


def solved(cells, name):
    """The edits that answer an assignment."""
    questions = read_assignment(ROOT / "solutions" / f"{name}.ipynb").questions
    answers = [cell for cell in cells if cell["role"] == "answer"]
    return {cell["key"]: questions[cell["question"] - 1].solution for cell in answers}


def question_trials(site):
    for path in sorted(site.glob("exercises/*.html")):
        cells = data_of(path)["cells"]
        answered = edited(cells, solved(cells, path.stem))
        for cell in (each for each in cells if each.get("check") and each["runs"]):
            yield Trial("stub", cells, cell["key"])
            yield Trial("solution", answered, cell["key"])


def panel(page, key):
    return page.locator(f'.course-panel[data-key="{key}"]')


def type_in(panel, code):
    """Replace the code in a cell's editor."""
    panel.get_by_role("button", name="Run").wait_for()
    if (edit := panel.get_by_role("button", name="Edit")).is_visible():
        edit.dispatch_event("click")
    panel.locator(".cm-content").fill(code)


def click(panel, name):
    """Press Run or Check, and return what the page then shows."""
    panel.get_by_role("button", name=name).click()
    panel.locator(".course-result > *").first.wait_for(timeout=120_000)
    return panel.locator(".course-result").inner_text()
