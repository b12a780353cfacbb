"""A lecturer's term, for the small assignment. Its code is ours, so it runs bare."""

import csv
import itertools

import platform_files as platforms
from bs4 import BeautifulSoup
from handed_in import cells_of, notebook
from small_assignment import LATER, small_assignment

from course_tools import cli
from course_tools.grading import batch


class Lecturer:
    def __init__(self, folder):
        self.folder, self.term, self.solutions = folder, folder / "term", folder / "solutions"
        self.solutions.mkdir()
        self.term.mkdir()
        self.assignment = small_assignment(self.solutions, LATER)
        self._downloads = itertools.count()

    def work(self, **answers):
        return notebook(cells_of(self.assignment, **answers))

    def run(self, command, *options):
        runs_code = ["--no-sandbox", "--solutions", self.solutions] * ("grade" in command)
        return cli.main([command, *map(str, [*options, *runs_code])])

    def grade(self, files, *options):
        download = platforms.zip_of(self.folder / f"download{next(self._downloads)}", files)
        assert self.run("grade", download, "--out", self.term, "--resume", *options) == 0

    def edit(self, name, text, encoding="utf-8"):
        (self.term / name).write_text(text, encoding=encoding)
        return self.run("report", self.term) if (self.term / "journal.jsonl").exists() else 0

    def rows(self, name="grades.csv"):
        with (self.term / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def marks(self):
        return {row["student"]: row["mark"] for row in self.rows() if row["counts"] == "yes"}

    def page(self, name):
        return BeautifulSoup((self.term / name).read_text(encoding="utf-8"), "html.parser")


def new_lecturer(tmp_path, nursery, monkeypatch):
    class Borrowed:
        """One nursery serves all the runs, which saves starting it."""

        mode, spawn, reap = "bare", nursery.spawn, nursery.reap
        __init__ = start = close = lambda *_: None

    monkeypatch.setattr(batch, "Nursery", Borrowed)
    monkeypatch.setattr(batch, "MOST_WORKERS", 1)
    return Lecturer(tmp_path)
