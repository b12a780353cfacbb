"""Clones, as GitHub Classroom makes them: whose they are, and what in them is work."""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import takewhile
from pathlib import PurePosixPath

from course_tools.grading.plain_names import COURSE_CODE, TITLE, is_ordinary, name_in, stem

HANDED_OUT = {"book", "docs", "tests", "benchmarks", "_build"}
PEOPLE = {"team", "group", "student", "user"}
A_TITLE = re.compile(rf"(?i)(?:{TITLE})-(?=.)")
BRANCH = re.compile(r"-(main|master)$")


def clone_of(file: str) -> str | None:
    """The folder around exercises/03-projection.ipynb, which is "" at the top."""
    *folders, name = file.split("/")
    if folders[-1:] == ["exercises"] and _is_unnamed_notebook(name):
        return "/".join(folders[:-1])
    return None


def clones_among(files: Collection[str]) -> set[str]:
    """A .git alone is not enough, since a lecturer may keep the whole class's work in git."""
    clones = {clone for file in files if (clone := clone_of(file)) is not None}
    in_git = {file.removesuffix("/.git") for file in files if file.endswith("/.git")}
    notebooks = defaultdict(list)
    for folder, _, name in (file.rpartition("/") for file in files if file.endswith(".ipynb")):
        notebooks[folder].append(name)
    for folder in in_git:
        unnamed = [_is_unnamed_notebook(name) for name in notebooks[folder]]
        if len(in_git) > 1 or (unnamed and all(unnamed)):
            clones.add(folder)
    clones.discard("")
    around_others = {str(outer) for clone in clones for outer in PurePosixPath(clone).parents}
    return clones - around_others


def clone_around(file: str, clones: Collection[str]) -> str:
    folder = file
    while folder and folder not in clones:
        folder = folder.rpartition("/")[0]
    return folder


def is_handed_out(path_in_clone: str, has_grader: bool) -> bool:
    """solutions/ is the student's own folder, except in a clone of the whole course."""
    top = path_in_clone.split("/")[0]
    return top in HANDED_OUT or (has_grader and top == "solutions")


def usernames(clones: Collection[str], download: str = "") -> dict[str, str]:
    """A clone is called PREFIX-USERNAME, and both may have hyphens.

    A copy of the course inside a student's own folder or zip, such as ana/course, is left out.
    """
    siblings = defaultdict(list)
    for clone in clones:
        siblings[clone.rpartition("/")[0]].append(clone)
    found = {}
    for folder, group in siblings.items():
        names = [BRANCH.sub("", clone.rpartition("/")[2].removesuffix(".zip")) for clone in group]
        # `gh classroom clone student-repos` puts them in PREFIX-submissions.
        stated = (folder.rpartition("/")[2] or download).removesuffix("submissions")
        shared = _shared_prefix(names)
        for clone, name in zip(group, names, strict=True):
            length, is_numbered = _prefix(name)
            if stated.endswith("-") and name.startswith(stated):
                length = len(stated)
            elif len(names) > (2 if is_numbered else 1):  # two may be mary-ann and mary-jane
                length = max(length, shared)
            outer = [part for part in folder.split("/") if name_in(stem(part))]
            is_zipped = any(part.lower().endswith(".zip") for part in outer)
            is_in_own_folder = bool(outer) and len(group) == 1 and not length
            is_named = name_in(name[length:]) or len(group) > 1
            if is_named and not (is_zipped or is_in_own_folder):
                found[clone] = name[length:]
    return found


def _shared_prefix(names: list[str]) -> int:
    columns = zip(*(name.split("-")[:-1] for name in names), strict=False)
    shared = takewhile(lambda words: len(set(words)) == 1 and words[0] not in PEOPLE, columns)
    return sum(len(words[0]) + 1 for words in shared)


def _prefix(name: str) -> tuple[int, bool]:
    """The length of the ordinary words at the start, and whether a number or title ends them."""
    position, numbered = 0, 0
    while (hyphen := name.find("-", position, -1)) >= 0:
        word = name[position:hyphen]
        if title := A_TITLE.match(name, position):
            position = numbered = title.end()
        elif is_ordinary(word) or (position == 0 and COURSE_CODE.fullmatch(word)):
            if len(word) == 1 and word.isalpha():  # an initial
                break
            position = hyphen + 1
            numbered = position if word[-1:].isdigit() else numbered
        else:
            break
    return numbered or position, bool(numbered)


def _is_unnamed_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb") and not name_in(stem(name))
