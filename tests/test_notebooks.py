"""The shape of the chapters. nbval runs them."""

import os
import re
import subprocess
import sys

import nbformat
import pytest
from browser import ROOT

PAGES = sorted((ROOT / "book").glob("*.ipynb"))
CHAPTERS = [path for path in PAGES if re.match(r"(?!00)\d\d-", path.name)]


def cells(path, kind):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == kind]


def prose(path):
    return "\n".join(cell.source for cell in cells(path, "markdown"))


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_pages_are_plain_markdown(path):
    assert not re.search(r"```\{|^:::|\{\w+\}`|^\(\S+\)=", prose(path), re.MULTILINE)
    assert prose(path).count("<details>") == prose(path).count("</details>")
    if os.environ.get("CI"):  # elsewhere, a reader may well have run them
        assert not any(cell.outputs for cell in cells(path, "code"))


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_chapters_have_all_their_parts(path):
    text, code = prose(path), cells(path, "code")
    for part in ["In this chapter", "Predict", "Try this", "Where this goes wrong", "Take-aways"]:
        assert part in text
    questions = re.findall(r"^\*\*Question ", text, re.MULTILINE)
    assert text.count("**Right.** ") == len(questions) == text.count("**No.** ") / 2 >= 3
    assert f"../exercises/{path.name}" in text
    assert any("explorers." in cell.source for cell in code)
    problems = len(re.findall(r"^\*\*Problem ", text, re.MULTILINE))
    assert problems == text.count("<summary>Hint</summary>") >= 7
    assert all(kind in text for kind in ["Warm-up", "Hard", "Find the fault", "Predict, then run"])
    solutions = [cell.source for cell in code if "solution" in cell.metadata.get("tags", [])]
    assert all("print(" in source for source in solutions)
    assert all("assert " in source or "(solution=True)" in source for source in solutions)
    assert all(cell.metadata.mystnb.image.alt for cell in code if "figures." in cell.source)


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_numbers_run_in_order(path):
    found = re.findall(r"^(?:> )?\*\*(\w+) (\d+\.\d+)", prose(path), re.MULTILINE)
    found += [("tag", number) for number in re.findall(r"\\tag\{(.*?)\}", prose(path))]
    for kind in {kind for kind, _ in found}:
        numbers = [number for other, number in found if other == kind]
        assert numbers == [f"{int(path.name[:2])}.{i + 1}" for i in range(len(numbers))]


def test_the_mathematics_loads_no_plotting_and_no_compiler():
    code = (
        "import sys, course_lib as cl; x, y = cl.TwoBranch().sample(99, 0);"
        "cl.diagnose(x, y, cl.fit_polynomial(x, y, 3).predict(x), tolerance=1).regime;"
        "assert not {'matplotlib', 'numba', 'ipywidgets'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
