"""The cell that opens a notebook which may be run where the course is not installed."""

import nbformat

from course_tools.install.contents import wheel_name

CELL_ID = "set-up"
START = """\
# Run this first. It does nothing where the course is already installed.
from importlib.util import find_spec

"""
INSTALL = """\
if not find_spec("course_lib"):
    %pip install --quiet "{source}"
"""
EXPLAIN = """\
if not find_spec("course_lib"):
    raise ImportError(
        "The course is not installed. Get its wheel from the download menu of its site, or from "
        "your instructor. Put it beside this notebook (in Colab: Files, then Upload), and run: "
        "%pip install {wheel}"
    )"""


def install_code(source: str = "") -> str:
    """`source` is an address for pip. If there is none, or it fails, the cell says what to run."""
    install = INSTALL.format(source=source) if source else ""
    return START + install + EXPLAIN.format(wheel=wheel_name())


def add_install_cell(notebook: nbformat.NotebookNode, source: str = "") -> None:
    """Put the cell under the title, in place of any earlier one."""
    cells = [cell for cell in notebook.cells if cell.get("id") != CELL_ID]
    after_title = 1 if cells and cells[0].cell_type == "markdown" else 0
    cells.insert(after_title, nbformat.v4.new_code_cell(install_code(source), id=CELL_ID))
    notebook.cells = cells
