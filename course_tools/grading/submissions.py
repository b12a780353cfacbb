"""What was handed in: which files of a download are students' work, and which lie beside it."""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from course_tools.grading import platforms, repositories
from course_tools.grading.download_files import (
    SIGNS,
    File,
    Opener,
    list_files,
    read_start,
    read_whole,
)
from course_tools.grading.plain_names import is_ordinary, name_in, stem, words
from course_tools.grading.platforms import NOTEBOOK, Origin

MAX_FILES = 10_000
NOTEBOOK_START = re.compile(r'(?s)\s*\{.*?(?<!\\)"(cells|nbformat)"\s*:\s*[\[\d]')
DOCUMENTS = (".zip", ".pdf", ".docx", ".doc", ".odt", ".pages", ".rar", ".7z", ".gz", ".tar")
DATA = (".csv", ".tsv", ".xlsx", ".xls", ".npy", ".npz", ".pkl", ".db", ".yml", ".yaml", ".toml")
NOBODYS = re.compile(
    r"(?i)index\.html?|timestamp\.txt|requirements\.txt|nbgrader_config\.py|manifest\.\w+"
    r"|(readme|licen[cs]e|syllabus|rubric|instructions|roster|grades)(\.(?!ipynb)\w+)?"
)
NBGRADER_STAGES = ("source/", "release/", "autograded/", "feedback/", "exchange/")


@dataclass(frozen=True)
class Submission:
    file: str
    origin: Origin
    open: Opener
    in_repository: bool = False  # where untouched assignments lie beside the work

    def read(self) -> bytes:
        return read_whole(self.open)

    @staticmethod
    def digest(content: bytes) -> str:
        return hashlib.sha256(content).hexdigest()


@dataclass(frozen=True)
class Download:
    submissions: list[Submission]
    side_files: list[str]


def read_download(path: Path, ignore: Path | None = None) -> Download:
    """Read a notebook, a folder or a zip. Everyone who handed in anything has a submission."""
    title = stem(path.resolve().name) if path.is_file() else path.resolve().name
    files = _with_top_folder(list_files(path, ignore), title)
    clones = repositories.clones_among([name for name, _ in files])
    files = _handed_in(files, clones)
    if not 0 < len(files) <= MAX_FILES:
        raise ValueError(f"{path} has {len(files):,} files; it must have 1 to {MAX_FILES:,}")

    notebooks = {name for name, opener in files if _is_notebook(name, opener)}
    origins = _with_stated_details(
        platforms.origins_of([name for name, _ in files], notebooks, clones, title), files
    )
    work, others = [], []
    for name, opener in files:
        if name in notebooks or (name.lower().endswith(".py") and not _is_nobodys(name)):
            in_repository = bool(repositories.clone_around(name, clones))
            work.append(Submission(name, origins[name], opener, in_repository))
        else:
            others.append(Submission(name, origins[name], opener))
    submissions = sorted(work + _stand_ins(others, work), key=lambda each: each.file)
    if not submissions:
        raise ValueError(f"{path} holds no notebook, and no other work of a student")
    taken = {each.file for each in submissions}
    return Download(submissions, [each.file for each in others if each.file not in taken])


def _with_top_folder(files: list[File], title: str) -> list[File]:
    """Put back the folder that the lecturer pointed into, where the students' names need it."""
    names = [name for name, _ in files]
    stamped = any(re.fullmatch(r"[^/]+/[^/]+/timestamp\.txt", name) for name in names)
    notebooks = list(filter(NOTEBOOK.search, names))
    if title == "submitted" or (stamped and not any(n.startswith("submitted/") for n in names)):
        top = "submitted" if any(name.count("/") > 1 for name in names) else ""
    elif any(repositories.clone_of(name) == "" for name in notebooks):
        top = title
    else:
        lone = len(notebooks) == 1 and title != stem(notebooks[0]) and not _names_anyone(*notebooks)
        top = title if lone and name_in(title) else ""
    return [(f"{top}/{name}", opener) for name, opener in files] if top else files


def _handed_in(files: list[File], clones: set[str]) -> list[File]:
    """Without what a clone was given, and without nbgrader's own copies."""
    names = {name for name, _ in files}
    courses = {name.partition("submitted/")[0] for name in names if "submitted/" in name}
    stages = tuple(course + stage for course in courses for stage in NBGRADER_STAGES)

    def counts(name: str) -> bool:
        if not (clone := repositories.clone_around(name, clones)):
            return True
        inside = name.removeprefix(f"{clone}/")
        if repositories.is_handed_out(inside, has_grader=f"{clone}/course_tools" in names):
            return False
        return bool(NOTEBOOK.search(name)) or name.lower().endswith((".py", *DOCUMENTS))

    files = [file for file in files if file[0].rpartition("/")[2] not in SIGNS]
    files = [file for file in files if not file[0].startswith(stages)]
    kept = {name for name, _ in files if counts(name)}
    # A clone with nothing in the usual places is kept whole, so that its student is not lost.
    bare = clones - {repositories.clone_around(name, clones) for name in kept}
    bare = {clone for clone in bare if f"{clone}/course_tools" not in names}
    return [file for file in files if file[0] in kept or repositories.clone_around(file[0], bare)]


def _is_notebook(name: str, opener: Opener) -> bool:
    return bool(NOTEBOOK.search(name) or NOTEBOOK_START.match(read_start(opener)))


def _with_stated_details(origins: dict[str, Origin], files: list[File]) -> dict[str, Origin]:
    """Add what Blackboard's receipts and nbgrader's timestamps say."""
    receipts, times = {}, {}
    for name, opener in files:
        if platforms.is_receipt(name):
            receipts[platforms.attempt_of(name)] = read_start(opener)
        elif origins[name].platform == "nbgrader" and name == _timestamp_file(name):
            times[name] = platforms.nbgrader_time(read_start(opener))

    def completed(name: str, origin: Origin) -> Origin:
        if origin.platform == "blackboard":
            attempt = platforms.attempt_of(name)
            return platforms.with_receipt(origin, attempt, receipts.get(attempt, ""))
        if origin.platform == "nbgrader":
            return replace(origin, handed_in=times.get(_timestamp_file(name), ""))
        return origin

    return {name: completed(name, origin) for name, origin in origins.items()}


def _timestamp_file(name: str) -> str:
    parts = name.split("/")
    return "/".join([*parts[: parts.index("submitted") + 3], "timestamp.txt"])


def _stand_ins(others: list[Submission], work: list[Submission]) -> list[Submission]:
    """One file of each student who handed in no notebook or script, so that none is lost."""
    present = {each.origin.key for each in work}
    names = [set(words(key)) for key in present]
    absent = defaultdict(list)
    for each in others:
        if each.origin.key not in present and _could_be_work(each, names):
            absent[each.origin.key].append(each)

    def unlikeliness(each: Submission) -> tuple[bool, ...]:
        is_document = each.file.lower().endswith(DOCUMENTS)
        return not is_document, platforms.is_receipt(each.file), _is_nobodys(each.file)

    return [min(files, key=unlikeliness) for files in absent.values()]


def _could_be_work(each: Submission, students: list[set[str]]) -> bool:
    if each.origin.platform:
        return True
    name = each.file.rpartition("/")[2]
    folders = each.file.split("/")[:-1]
    if any(each.origin.name in (name_in(part), name_in(stem(part))) for part in folders):
        return name.lower() != "index.html"
    if _is_nobodys(name) or name.lower().endswith(DATA) or name.startswith("."):
        return False
    is_document = name.lower().endswith(DOCUMENTS)
    if not _names_anyone(name):
        return is_document
    # ana-notes.pdf is Ana's, but ana-li.pdf may be another student's.
    own = set(words(each.origin.name))
    extras = [own - student for student in students if student and student <= own]
    return not any(not is_document or all(map(is_ordinary, extra)) for extra in extras)


def _names_anyone(file: str) -> bool:
    return any(name_in(stem(part)) for part in file.split("/"))


def _is_nobodys(file: str) -> bool:
    return bool(NOBODYS.fullmatch(file.rpartition("/")[2]))
