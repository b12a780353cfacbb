"""The files in a folder or a zip, and in the zips among them. Nothing is extracted to disk."""

import io
import os
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import IO

MAX_BYTES = 150_000_000
MAX_LISTED = 300_000  # before what was not handed in is set aside
MAX_ZIP_DEPTH = 3
MAX_FILES_IN_ZIP = 2_000
UTF8_FLAG = 0x800
CLUTTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".ipynb_checkpoints", "__pycache__"}
CLUTTER |= {".venv", "site-packages", "node_modules", ".github", ".vscode", ".idea", "course_lib"}
CLUTTER |= {".gitignore", ".gitkeep", ".virtual_documents", ".pytest_cache", ".ruff_cache"}
# A folder of these names is listed as one entry, since it says what the folder around it is.
SIGNS = {".git", "course_tools", "conda-meta"}
ENVIRONMENT_SIGNS = {"pyvenv.cfg", "conda-meta"}
# Only these go, since a student may have made the environment in the folder with the work.
ENVIRONMENT = {"bin", "lib", "lib64", "include", "share", "etc", "Lib", "Library", "Scripts"}

Opener = Callable[[], IO[bytes]]
File = tuple[str, Opener]


def list_files(path: Path, ignore: Path | None) -> list[File]:
    files = list(islice(_top_files(path, ignore), MAX_LISTED + 1))
    if len(files) > MAX_LISTED:
        raise ValueError(f"{path} has more than {MAX_LISTED:,} files; choose the download itself")
    unpacked = [inner for file in _tidied(files) for inner in _unpacked(file)]
    return sorted(unpacked, key=lambda file: file[0])


def read_whole(opener: Opener) -> bytes:
    try:
        with opener() as stream:
            content = stream.read(MAX_BYTES + 1)
    except Exception as error:  # a damaged archive can raise almost anything
        raise ValueError(f"it cannot be read: {error}") from None
    if len(content) > MAX_BYTES:
        raise ValueError(f"it is larger than the limit of {MAX_BYTES // 10**6} MB")
    return content


def read_start(opener: Opener) -> str:
    """Enough to tell what a file is. It is empty if the file cannot be read."""
    with suppress(Exception), opener() as stream:
        return stream.read(2**16).decode("utf-8-sig", "replace")
    return ""


def _top_files(path: Path, ignore: Path | None) -> Iterator[File]:
    if path.is_dir():
        yield from _files_in_folder(path.resolve(), ignore.resolve() if ignore else None)
    elif not path.exists():
        raise ValueError(f"{path} does not exist")
    elif path.suffix.lower() == ".zip" or (not path.suffix and zipfile.is_zipfile(path)):
        try:
            archive = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, UnicodeError, NotImplementedError) as error:
            raise ValueError(f"{path} is a damaged zip file: {error}") from None
        yield from ((name, partial(archive.open, entry)) for name, entry in _entries(archive))
    else:
        yield path.name, partial(_open_plain_file, path.resolve())


def _files_in_folder(top: Path, ignored: Path | None) -> Iterator[File]:
    def refuse(error: OSError) -> None:
        raise ValueError(f"{error.filename} cannot be listed: {error.strerror}")

    for location, folders, names in os.walk(top, onerror=refuse):
        here = Path(location)
        folders[:] = [name for name in folders if name not in CLUTTER and here / name != ignored]
        closed = [name for name in folders if name in SIGNS or (here / name).is_symlink()]
        skipped = ENVIRONMENT if ENVIRONMENT_SIGNS.intersection([*names, *closed]) else set()
        folders[:] = [name for name in folders if name not in closed and name not in skipped]
        for file in (here / name for name in [*names, *closed]):
            yield file.relative_to(top).as_posix(), partial(_open_plain_file, file)


def _open_plain_file(path: Path) -> IO[bytes]:
    if path.is_symlink() or not path.is_file():  # a link could point at the solutions
        raise ValueError("it is a link, or not an ordinary file")
    return path.open("rb")


def _entries(archive: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    for entry in archive.infolist():
        name = entry.filename.replace("\\", "/")
        if not entry.flag_bits & UTF8_FLAG:  # macOS and Canvas write UTF-8 without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode("utf-8")
        if name and not name.endswith("/"):
            yield name.removeprefix("./"), entry


def _tidied(files: list[File]) -> list[File]:
    """With printable names, and without clutter or Python environments."""
    kept, signs = [], {}
    for name, opener in files:
        parts = _printable(name).split("/")
        if not CLUTTER.isdisjoint(parts) or parts[-1].startswith(("._", "~$")):
            continue
        sign = next((place for place, part in enumerate(parts, 1) if part in SIGNS), None)
        if sign:
            signs["/".join(parts[:sign])] = opener
        else:
            kept.append(("/".join(parts), opener))
    kept += signs.items()
    places = (name.rpartition("/") for name, _ in kept)
    homes = [folder + slash for folder, slash, name in places if name in ENVIRONMENT_SIGNS]
    installed = tuple(
        f"{home}{part}/" for home in homes for part in ENVIRONMENT | ENVIRONMENT_SIGNS
    )
    return [file for file in kept if not f"{file[0]}/".startswith(installed)]


def _printable(name: str) -> str:
    def shown(letter: str) -> str:
        if letter.isprintable() or letter in "\u200c\u200d":  # Persian names need the joiners
            return letter
        return " " if unicodedata.category(letter) == "Zs" else "\ufffd"

    name = unicodedata.normalize("NFC", name)
    return name if name.isprintable() else "".join(map(shown, name))


def _unpacked(file: File) -> list[File]:
    """What a student's zip holds. One that cannot be unpacked stays, and says why when read."""
    found: list[File] = []
    pending, count, size = [(file, 0)], 0, 0
    while pending:
        (name, opener), depth = pending.pop()
        if not name.lower().endswith(".zip"):
            found.append((name, opener))
            continue
        try:
            if depth == MAX_ZIP_DEPTH:
                raise ValueError(f"it lies inside {depth} other zip files, which is the limit")
            entries = list(_entries(_archive(opener)))
            inside = _tidied([(at, partial(_open_inside, opener, entry)) for at, entry in entries])
            if not inside:
                raise ValueError("the zip file is empty")
        except ValueError as error:
            found.append(_refused(name, str(error)))
            continue
        count += len(inside)
        size += sum(entry.file_size for at, entry in entries if at.lower().endswith(".zip"))
        if count > MAX_FILES_IN_ZIP or size > MAX_BYTES:
            limits = f"{MAX_FILES_IN_ZIP:,} files, or {MAX_BYTES // 10**6} MB of other zip files"
            return [_refused(file[0], f"the zip file holds more than {limits}; unpack it")]
        pending += [((f"{name}/{at}", inner), depth + 1) for at, inner in inside]
    return found


@lru_cache(maxsize=MAX_ZIP_DEPTH)  # so a class's zips are never all in memory at once
def _archive(opener: Opener) -> zipfile.ZipFile:
    content = read_whole(opener)
    try:
        return zipfile.ZipFile(io.BytesIO(content))
    except Exception:
        raise ValueError("the zip file is damaged") from None


def _open_inside(outer: Opener, entry: zipfile.ZipInfo) -> IO[bytes]:
    return _archive(outer).open(entry.filename)


def _refused(name: str, reason: str) -> File:
    def refuse() -> IO[bytes]:
        raise ValueError(reason)

    return name, refuse
