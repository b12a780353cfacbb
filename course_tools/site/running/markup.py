"""Mark the cells that run, and keep the checks and what the attempts print out of the book."""

import re
from typing import Any

from docutils import nodes
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from sphinx.transforms import SphinxTransform

from course_tools.site.running.cells import Record
from course_tools.site.standalone import render

CELLS = "course_cells"  # in a page's metadata
SOLUTION_CHECK = re.compile(r"\s*^check_\w+\(solution=True\)\s*\Z", re.MULTILINE)


def as_page(notebook: NotebookNode, records: list[Record], page: str) -> NotebookNode:
    """An exercise as its page shows it. No cell is run, and each keeps its index."""
    cells = []
    for cell, record in zip(notebook.cells, records, strict=True):
        role, is_code = record["role"], cell.cell_type == "code"
        if role == "written":
            cell = new_markdown_cell(f'<div class="course-cell-{record["index"]}"></div>')
        elif role == "hand-in":
            cell = new_markdown_cell("" if is_code else render("hand-in.md", page=page))
        elif record["stored"].get("id") == "set-up":
            cell = new_markdown_cell("")
        cells.append(cell)
    metadata = notebook.metadata | {"mystnb": {"execution_mode": "off"}}
    return NotebookNode(notebook | {"cells": cells, "metadata": metadata})


class MarkCells(SphinxTransform):
    default_priority = 390  # before a solution is folded

    def apply(self, **options: Any) -> None:
        records = {
            each["index"]: each for each in self.env.metadata[self.env.docname].get(CELLS, [])
        }
        for cell in list(self.document.findall(nodes.container)):
            if cell.get("nb_element") != "cell_code":
                continue
            record = records.get(cell["cell_index"], {})
            cell["classes"].append(f"course-cell-{cell['cell_index']}")
            if "tag_check" in cell["classes"]:
                cell.parent.remove(cell)
            elif "tag_solution" in cell["classes"]:
                _drop_its_check(cell)
            elif record.get("role") == "attempt":
                del cell[1:]
            elif record.get("role") == "checks":
                opening = _html("<details><summary>The public checks</summary>")
                place = cell.parent.index(cell)
                cell.parent.insert(place + 1, _html("</details>"))
                cell.parent.insert(place, opening)


def _drop_its_check(solution: nodes.container) -> None:
    """The page has a button for that, so what is shown can be pasted into the editor."""
    for block in list(solution.findall(nodes.literal_block))[:1]:
        block.rawsource = SOLUTION_CHECK.sub("", block.astext())
        block[:] = [nodes.Text(block.rawsource)]


def _html(text: str) -> nodes.raw:
    return nodes.raw("", text, format="html")
