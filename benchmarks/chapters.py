"""Each chapter in a new kernel: with an empty cache, with a full one, and as the book builds it.

The warm run executes every cell twice, and lists any whose output changes. Arguments choose
chapters: `08 11`.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from course_lib import Table
from course_lib.explorers._engine.explorer import PRECOMPUTE


def run(path, twice=False, **environment):
    """Seconds in all, seconds in the slowest cell, and the cells that do not repeat."""
    notebook, start = nbformat.read(path, as_version=4), time.perf_counter()
    client, slowest, changing = NotebookClient(notebook), 0, []
    with client.setup_kernel(env=os.environ | environment):
        for index, cell in enumerate(notebook.cells):
            before = time.perf_counter()
            first = shown(client.execute_cell(cell, index))
            between = time.perf_counter()
            slowest = max(slowest, between - before)
            if twice and shown(client.execute_cell(cell, index)) != first:
                changing.append(index + 1)
            start += time.perf_counter() - between
    return time.perf_counter() - start, slowest, changing


def shown(cell):
    outputs = cell.get("outputs", [])
    kinds = ["text/plain", "text/html", "image/png"]
    printed = "".join(output.get("text", "") for output in outputs)
    return printed, [output.get("data", {}).get(kind) for output in outputs for kind in kinds]


def measure(path):
    with tempfile.TemporaryDirectory() as folder:
        empty = {"COURSE_CACHE": folder, "NUMBA_CACHE_DIR": folder}
        cold, warm = run(path, **empty), run(path, twice=True, **empty)
        book = run(path, **empty, **{PRECOMPUTE: "1"})
    return [path.stem, cold[0], warm[0], book[0], warm[1], ", ".join(map(str, warm[2])) or "none"]


if __name__ == "__main__":
    paths = sorted((Path(__file__).parents[1] / "book").glob("[0-9]*.ipynb"))
    rows = [measure(path) for path in paths if path.name.startswith(tuple(sys.argv[1:]) or "")]
    print(
        Table(["chapter", "cold", "warm", "in the book", "slowest cell", "cells that change"], rows)
    )
