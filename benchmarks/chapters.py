"""Seconds to execute each chapter in a new kernel: live, and as the book's build runs it."""

import os
import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from course_lib import Table
from course_lib.explorers.explorer import PRECOMPUTE


def seconds(path, **environment):
    start = time.perf_counter()
    NotebookClient(nbformat.read(path, as_version=4)).execute(env=os.environ | environment)
    return time.perf_counter() - start


if __name__ == "__main__":
    paths = sorted((Path(__file__).parents[1] / "book").glob("[0-9]*.ipynb"))
    paths = [path for path in paths if path.name.startswith(tuple(sys.argv[1:]) or "")]
    rows = [[path.stem, seconds(path), seconds(path, **{PRECOMPUTE: "1"})] for path in paths]
    print(Table(["chapter", "live", "with every explorer frame"], rows))
