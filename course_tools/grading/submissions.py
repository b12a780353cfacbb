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


@dataclass(frozen=True)
class Submission:
    file: str
    student: str
    open: Callable[[], IO[bytes]]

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
    found: list[tuple[str, Callable[[], IO[bytes]]]]
    if path.is_dir():
        skipped = ignore.resolve() if ignore else None
        files = [f for f in path.rglob("*") if f.is_symlink() or not f.is_dir()]
        found = [
            (file.relative_to(path).as_posix(), partial(_open_plain_file, file))
            for file in files
            if skipped not in file.absolute().parent.resolve().joinpath(file.name).parents
        ]
    elif zipfile.is_zipfile(path):
        try:
            archive = zipfile.ZipFile(path)
        except zipfile.BadZipFile as error:
            raise ValueError(f"{path} is damaged: {error}") from None
        found = [(_name(e), partial(archive.open, e)) for e in archive.infolist() if not e.is_dir()]
    elif path.suffix.lower() == ".zip" or not path.exists():
        raise ValueError(f"{path} {'is a damaged zip file' if path.exists() else 'does not exist'}")
    else:
        found = [(path.name, partial(_open_plain_file, path.resolve()))]
    found = [(_printable(n), opener) for n, opener in found if not CLUTTER & set(n.split("/"))]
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
    kept_our_name = re.match(
        r"\d\d-|(?i:untitled|submission|assignment|homework|notebook)", path.name
    )
    if path.parent.name and (kept_our_name or path.suffix != ".ipynb"):
        return path.parent.name
    return re.sub(r"( \(\d+\)|-Copy\d+)$", "", path.stem)


def _open_plain_file(path: Path) -> IO[bytes]:
    if path.is_symlink() or not path.is_file():  # a link could point at the solutions
        raise ValueError("it is a link, or not an ordinary file")
    return path.open("rb")


def _name(entry: zipfile.ZipInfo) -> str:
    return entry.filename.replace("\\", "/")


def _printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in name)
