"""What a term's folder remembers: every grade that was given, and a copy of every file."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from course_tools.grading.grades import Grade, Mark
from course_tools.grading.platforms import Origin, origin_of
from course_tools.grading.submissions import Submission

JOURNAL, DOWNLOADS, WORK = "journal.jsonl", "downloads.jsonl", "work"
VERSION = 2  # lines of version 1 state none
DOWNLOADS_VERSION = 1

Key = tuple[str, str]  # a file's name, and the digest of its content


@dataclass(frozen=True)
class Delivery:
    """What came together in one download."""

    files: tuple[Key, ...]
    side_files: list[str]
    handed_in: str  # as the lecturer stated it


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.grades: dict[Key, Grade] = {}  # the latest of each
        self.changes: list[tuple[Grade, Grade]] = []  # a mark before and after it was regraded
        self.deliveries: dict[tuple[Key, ...], Delivery] = {}
        self.has_version_1 = False
        for line in read_lines(folder / JOURNAL, VERSION):
            if "version" in line:
                self._take(_grade(line))
            else:
                self._take_version_1(line)
        for line in read_lines(folder / DOWNLOADS, DOWNLOADS_VERSION):
            files = tuple((file, digest) for file, digest in line["files"])
            self.deliveries[files] = Delivery(files, line["side_files"], line["handed_in"])

    def record(self, grade: Grade) -> None:
        if grade != self.grades.get((grade.file, grade.digest)):
            append_line(self.folder / JOURNAL, {"version": VERSION} | asdict(grade))
            self._take(grade)

    def record_delivery(self, delivery: Delivery) -> None:
        """The same download, given again, keeps its time unless it states a new one."""
        known = self.deliveries.get(delivery.files)
        if known and not delivery.handed_in:
            delivery = replace(delivery, handed_in=known.handed_in)
        if delivery != known:
            append_line(self.folder / DOWNLOADS, {"version": DOWNLOADS_VERSION} | asdict(delivery))
            self.deliveries[delivery.files] = delivery

    def keep(self, file: str, content: bytes) -> str:
        """Keep a copy of a file, for regrading and for its written answers. Returns its digest."""
        digest = Submission.digest(content)
        if not (copy := self.folder / copy_name(file, digest)).exists():
            copy.parent.mkdir(exist_ok=True)
            write_whole(copy, content)
        return digest

    def kept(self, grade: Grade) -> Submission | None:
        copy = self.folder / copy_name(grade.file, grade.digest)
        if not copy.is_file():
            return None
        return Submission(grade.file, grade.origin, lambda: copy.open("rb"))

    def _take(self, grade: Grade) -> None:
        if grade.digest:
            self.grades.pop((grade.file, ""), None)  # it could not be read before
        before = self.grades.get((grade.file, grade.digest))
        if before and before.questions and _points(before) != _points(grade):
            self.changes.append((before, grade))
        self.grades[grade.file, grade.digest] = grade

    def _take_version_1(self, line: dict[str, Any]) -> None:
        """There, a file that had changed replaced the earlier one of its name."""
        self.has_version_1 = True
        origin = replace(origin_of(line["file"]), sequence=0)
        replaced = [each for each in self.grades.values() if each.file == line["file"]]
        for earlier in replaced:
            sequence = earlier.origin.sequence - 1
            self._take(replace(earlier, origin=replace(earlier.origin, sequence=sequence)))
        marks = [Mark(*question) for question in line["questions"]]
        fields = {name: line[name] for name in ("digest", "assignment", "reason", "cell_errors")}
        self._take(Grade(line["file"], origin, questions=marks, **fields))


def copy_name(file: str, digest: str) -> str:
    """Only an ending that is safe to open is kept."""
    ending = next((each for each in (".ipynb", ".pdf", ".docx") if each in file[-12:].lower()), "")
    return f"{WORK}/{digest}{ending or '.txt'}"


def append_line(path: Path, fields: dict[str, Any]) -> None:
    """It is on disk at once, and starts a line of its own even after one that was cut short."""
    with path.open("a", encoding="utf-8") as file:
        file.write("\n" + json.dumps(fields))
        file.flush()
        os.fsync(file.fileno())


def read_lines(path: Path, version: int) -> Iterator[dict[str, Any]]:
    with suppress(FileNotFoundError), path.open(encoding="utf-8") as file:
        for text in file:
            try:
                line = json.loads(text)
            except ValueError:  # a blank line, or one that a kill cut short
                continue
            if line.get("version", 1) > version:
                raise ValueError(f"{path} was written by a later version of the course; upgrade")
            yield line


def write_whole(path: Path, content: bytes) -> None:
    """Nobody sees half of the file, even if we are killed."""
    unfinished = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _grade(line: dict[str, Any]) -> Grade:
    fields = {name: value for name, value in line.items() if name != "version"}
    fields["origin"] = Origin(**line["origin"])
    fields["questions"] = [Mark(**mark) for mark in line["questions"]]
    return Grade(**fields)


def _points(grade: Grade) -> list[float | None]:
    return [mark.earned for mark in grade.automatic]
