"""List what was handed in: a notebook, a folder, or a zip from Canvas or Moodle.

A zip is never extracted. Each entry is read into memory when its turn comes.
"""

import hashlib
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

MAX_BYTES = 150_000_000
MAX_FILES = 10_000
CLUTTER = {"__MACOSX", ".DS_Store", ".ipynb_checkpoints", "Thumbs.db", ".git"}
MOODLE = re.compile(r"(.+)_\d+_assignsubmission_")
CANVAS = re.compile(r"([^_]+)_(?:(?i:late)_)?(\d+)_\d+_")
UNINFORMATIVE = re.compile(r"\d\d-|(?i:untitled|submission|assignment|homework|notebook)")
COPY_SUFFIX = re.compile(r"( \(\d+\)|-Copy\d+)$")

Opener = Callable[[], IO[bytes]]


@dataclass(frozen=True)
class Submission:
    file: str
    student: str
    open: Opener

    def read(self) -> bytes:
        try:
            with self.open() as stream:
                content = stream.read(MAX_BYTES + 1)
        except Exception as error:  # a damaged archive can raise almost anything
            raise ValueError(f"it cannot be read: {error}") from None
        if len(content) > MAX_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_BYTES // 10**6} MB")
        return content

    @staticmethod
    def digest(content: bytes) -> str:
        return hashlib.sha256(content).hexdigest()


def list_submissions(path: Path, ignore: Path | None = None) -> list[Submission]:
    found = [(_printable(name), opener) for name, opener in _files(path, ignore)]
    found = [(name, opener) for name, opener in found if CLUTTER.isdisjoint(name.split("/"))]
    if not 0 < len(found) <= MAX_FILES:
        raise ValueError(f"{path} has {len(found):,} files; it must have 1 to {MAX_FILES:,}")
    found.sort(key=lambda pair: pair[0])
    return [Submission(name, student_of(name), opener) for name, opener in found]


def student_of(file: str) -> str:
    """From the platform's naming. Otherwise the file's name, or its folder's if that says more."""
    path = PurePosixPath(file)
    for part in path.parts:
        if moodle := MOODLE.match(part):
            return moodle[1]
    if canvas := CANVAS.match(path.name):
        return f"{canvas[1]} ({canvas[2]})"
    names_no_one = UNINFORMATIVE.match(path.name) or path.suffix != ".ipynb"
    if names_no_one and path.parent.name:
        return path.parent.name
    return COPY_SUFFIX.sub("", path.stem)


def _files(path: Path, ignore: Path | None) -> list[tuple[str, Opener]]:
    if path.is_dir():
        return _files_in_folder(path, ignore)
    if zipfile.is_zipfile(path):
        return _files_in_zip(path)
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    if path.suffix.lower() == ".zip":
        raise ValueError(f"{path} is a damaged zip file")
    return [(path.name, partial(_open_plain_file, path.resolve()))]


def _files_in_folder(folder: Path, ignore: Path | None) -> list[tuple[str, Opener]]:
    ignored = ignore.resolve() if ignore else None
    found: list[tuple[str, Opener]] = []
    for file in folder.rglob("*"):
        if file.is_dir() and not file.is_symlink():
            continue
        location = file.parent.resolve() / file.name  # of a link itself, and not of its target
        if ignored not in location.parents:
            name = file.relative_to(folder).as_posix()
            found.append((name, partial(_open_plain_file, file)))
    return found


def _files_in_zip(path: Path) -> list[tuple[str, Opener]]:
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile as error:
        raise ValueError(f"{path} is damaged: {error}") from None
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    return [(_name(entry), partial(archive.open, entry)) for entry in entries]


def _open_plain_file(path: Path) -> IO[bytes]:
    if path.is_symlink() or not path.is_file():  # a link could point at the solutions
        raise ValueError("it is a link, or not an ordinary file")
    return path.open("rb")


def _name(entry: zipfile.ZipInfo) -> str:
    return entry.filename.replace("\\", "/")


def _printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in name)
