"""A notebook from the site installs the course where it is missing."""

import os
import subprocess
import sys
import venv
from importlib import util

import nbformat
import pytest
from browser import ROOT, served

from course_tools.install import cell
from course_tools.install.contents import wheel_name

# Runs a cell as Jupyter would, in a Python that has nothing installed.
KERNEL = """
import re, subprocess, sys

def pip(source):
    command = [{python!r}, "-m", "pip", "--python", sys.executable, "install"]
    subprocess.run([*command, "--no-deps", "--no-index", source])

exec(re.sub(r"%pip install --quiet (.*)", r"pip(\\1)", sys.stdin.read()))
print(find_spec("course_lib").origin)
"""


def set_up_cell(path):
    notebook = nbformat.read(path, as_version=4)
    assert [each.id for each in notebook.cells].count(cell.CELL_ID) == 1
    return next(each.source for each in notebook.cells if each.cell_type == "code")


def test_a_download_installs_the_wheel_that_its_site_serves(open_tab, site, tmp_path):
    page = open_tab().page
    with served(site.parent) as address:
        page.goto(f"{address}/{site.name}/book/01-one-to-many.html")
        page.locator(".dropdown-download-buttons > button").click()
        assert page.request.get(page.get_by_text(".whl").evaluate("e => e.closest('a').href")).ok
        for link in (".btn-download-source-button", "article a.download"):
            with page.expect_download() as download:
                page.locator(link).first.click()
            assert download.value.suggested_filename == "01-one-to-many.ipynb"
            code = set_up_cell(download.value.path())
            assert f'"{address}/{site.name}/_static/{wheel_name()}"' in code
        venv.create(tmp_path / "empty", symlinks=os.name != "nt")
        python = next(tmp_path.glob("empty/*/python.exe" if os.name == "nt" else "empty/*/python"))
        command = [python, "-I", "-c", KERNEL.format(python=sys.executable)]
        printed = subprocess.check_output(command, input=code, text=True)
    assert str(tmp_path / "empty") in printed.splitlines()[-1]


def test_with_no_address_a_notebook_says_what_to_run(site, monkeypatch):
    exercises = [*site.glob("_downloads/*/*.ipynb"), *ROOT.glob("exercises/*.ipynb")]
    assert len(exercises) == 2 * len(list(ROOT.glob("exercises/*.ipynb"))) > 0
    [code] = {set_up_cell(path) for path in [*exercises, *site.glob("_sources/book/*.ipynb")]}
    exec(code, {})
    monkeypatch.setattr(util, "find_spec", lambda name: None)
    with pytest.raises(ImportError, match=f"run: %pip install {wheel_name()}"):
        exec(code, {})
