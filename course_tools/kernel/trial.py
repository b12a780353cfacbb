"""Find the cells that a page cannot run, by trying them with only the packages that it has.

The build runs this in a process of its own. It reads the cells and the keys to try as JSON, and
prints the keys that fail.
"""

import ast
import json
import re
import sys
from dataclasses import replace

from course_tools.kernel.cells import Cell
from course_tools.kernel.imports import allow_only_what_the_page_has
from course_tools.kernel.running import run

LIBRARY_NAME = re.compile(r"`(cl(?:\.\w+)+)")


def fails(cells: list[Cell], key: str) -> bool:
    place = [cell.key for cell in cells].index(key)
    cell = cells[place]
    if cell.role != "answer":
        result = run(cells, key)
        return "jupyter" in result or (cell.role == "code" and "error" in result)
    # A blank answer stops its checks early, so look up each thing that they or the question name.
    question = [each.source for each in cells[:place] if not each.is_code][-1:]
    named = {name for text in question for name in LIBRARY_NAME.findall(text)}
    before = [each for each in cells[:place] if each.role in ("given", "exhibit")]
    return any(
        "jupyter" in run([*before, replace(cell, edited=line)], key)
        for line in named | _lookups(f"{cell.source}\n{cell.check}")
    )


def _lookups(code: str) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except SyntaxError:  # in a student's own folder, an answer may be anything
        return set()
    imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    attributes = [ast.unparse(node) for node in nodes if isinstance(node, ast.Attribute)]
    dotted = {name for name in attributes if name.replace(".", "").isidentifier()}
    return {*map(ast.unparse, imports), *dotted}


if __name__ == "__main__":
    allow_only_what_the_page_has()
    asked = json.load(sys.stdin)
    page = [Cell.of(cell) for cell in asked["cells"]]
    print(json.dumps([key for key in asked["keys"] if fails(page, key)]))
