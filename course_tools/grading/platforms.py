"""Whose work a file is, from the way that each learning platform names it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from zoneinfo import ZoneInfo

from course_tools.grading import repositories
from course_tools.grading.plain_names import COURSE_CODE, DATE, name_in, stem, students_among, words

NOTEBOOK = re.compile(r"(?i)\.ipynb( ?\(\d+\))?(\.json|\.txt)?$")
MOODLE = re.compile(r"(.*?)(?:_(\d+))?_assignsubmission_")
CANVAS = re.compile(
    r"(?:(?!(?:LATE_|late_)?anon_|LATE_)(?P<name>[^\s\d_][^\s]*?|\d+[^\s\d_]\S*?)_)??"
    r"(?P<late>(?i:late)_)?(?P<id>anon_[A-Za-z\d]{5}|[1-9]\d*)_"
    r"(?:(?P<attachment>[1-9]\d*)_|(?:text|link)\.html$)"
)
CANVAS_QUIZ = re.compile(
    r"(?P<name>\S*?)_?(?P<late>)(?P<id>\d{1,20})_question_\d+_(?P<attachment>\d+)_"
)
BLACKBOARD = re.compile(
    r"(?P<head>.*?_(?P<user>[^_]+))_(?i:attempt|poging|versuch|intento|tentativ[aeo]|f[oö]rs[øö][gk])"
    r"_(?P<time>\d{4}(?:-\d\d){5})"
)
BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- "
    r"(?P<time>(?:[^-]*\b20\d\d|20\d\d-\d\d-\d\d),? \d[^-]*?)(?: - |$)"
)
BRIGHTSPACE_UNDATED = re.compile(r"(?P<id>\d{3,})-\d{3,} - (?P<name>.+?)(?: - |$)(?P<time>)")
CLOCK = re.compile(r"(?i)(.*) (\d\d?)[:_.h ]?(\d\d) ?(?:([ap])\.?m\.?)?")
DAY_FORMATS = ["%b %d %Y", "%d %b %Y", "%Y %m %d"]
# What Moodle calls everyone under blind marking, as a file's name spells it.
HIDDEN_NAMES = {"participant", "participante", "partecipante", "teilnehmerin", "deelnemer"}
HIDDEN_NAMES |= {"teilnehmer", "deltagare", "deltaker", "deltager", "osallistuja", "uczestnik"}


@dataclass(frozen=True)
class Origin:
    """Who handed a file in, and what the platform says about when."""

    name: str  # as the platform shows it; empty where Canvas hides it
    platform: str = ""
    id: str = ""  # the platform's id of the person or group
    handed_in: str = ""  # ISO 8601, only where the platform states it
    late: bool = False
    sequence: int = 0  # larger is later, where only the order is known

    @property
    def key(self) -> str:
        """Equal for one person's files within an assignment, in any download."""
        name = unicodedata.normalize("NFC", self.name).casefold()
        if self.platform == "brightspace":  # its number is undocumented, so is not trusted alone
            return f"{self.platform}:{self.id}:{name}"
        if self.platform in ("canvas", "moodle") and self.id:
            return f"{self.platform}:{self.id}"
        return name  # a username is the same in a folder, nbgrader, GitHub and Blackboard

    @property
    def is_anonymous(self) -> bool:
        hidden = self.platform == "moodle" and "".join(words(self.name)) in HIDDEN_NAMES
        return hidden or not self.name

    @property
    def label(self) -> str:
        if self.is_anonymous:
            return f"{self.name or 'Student'} {self.id.removeprefix('anon_')}".strip()
        return f"{self.name} ({self.id})" if self.platform == "canvas" else self.name


def origin_of(file: str) -> Origin:
    """From one path alone. Where a folder and its file both look like names, the file wins."""
    file = unicodedata.normalize("NFC", file)
    if origin := _from_platform(file):
        return origin
    names, _ = _names(file)
    clone = repositories.clone_of(file)
    if clone and (username := repositories.usernames([clone]).get(clone)):
        return _from_clone(username)
    if len(names) > 1 and set(words(names[-1])) & set(words(names[-2])):  # Ana Li/li-hw3.ipynb
        return Origin(names[-2])
    return Origin(names[-1] if names else _unnamed(file))


def origins_of(
    files: Collection[str], notebooks: Collection[str], clones: Collection[str], download: str
) -> dict[str, Origin]:
    """As `origin_of`, but the other files settle what one path leaves open."""
    usernames = repositories.usernames(clones, download)
    origins, chains, named = {}, {}, set()
    stated = _without_false_canvas({file: _from_platform(file) for file in files})
    for file in files:
        clone = repositories.clone_around(file, clones)
        if origin := stated[file]:
            origins[file] = origin
        elif clone in usernames:
            origins[file] = _from_clone(usernames[clone])
        else:
            chains[file], ends_in_own_name = _names(file)
            if ends_in_own_name:
                named.add(file)
    places = students_among(chains, notebooks, named)
    for file, chain in chains.items():
        origins[file] = Origin(chain[places[file]] if file in places else _unnamed(file))
    return origins


def _without_false_canvas(origins: dict[str, Origin | None]) -> dict[str, Origin | None]:
    """In smith_101_2027_hw.ipynb and jones_101_2027_hw.ipynb, the number is nobody's id."""
    canvas = {
        (each.id, each.name) for each in origins.values() if each and each.platform == "canvas"
    }
    names = Counter(number for number, name in canvas if name)
    return {
        file: None if each and each.platform == "canvas" and names[each.id] > 1 else each
        for file, each in origins.items()
    }


def is_receipt(file: str) -> bool:
    """Blackboard's note on an attempt, which holds any text that the student typed."""
    name = file.rpartition("/")[2]
    attempt = BLACKBOARD.match(name)
    return attempt is not None and name[attempt.end() :] == ".txt"


def attempt_of(file: str) -> str:
    """Blackboard's TITLE_USERNAME, or ""."""
    attempts = filter(None, map(BLACKBOARD.match, file.split("/")))
    return next((attempt["head"] for attempt in attempts), "")


def with_receipt(origin: Origin, attempt: str, receipt: str) -> Origin:
    """A username may hold underscores, as a title may. The receipt's first line spells it out."""
    stated = re.match(r".*\((.+)\)\s*$", receipt.partition("\n")[0])
    if stated and attempt.endswith(f"_{stated[1]}"):
        return replace(origin, name=stated[1], id=stated[1])
    return origin


def nbgrader_time(timestamp: str) -> str:
    """From text such as 2027-01-04 10:30:00.123456 UTC. It is "" if the zone is unknown."""
    day, clock, zone, *_ = [*timestamp.split(), "", "", ""]
    with suppress(ValueError, KeyError, OSError):
        if re.fullmatch(r"[+-][\d:]+|", zone):
            return datetime.fromisoformat(f"{day}T{clock}{zone}").isoformat()
        return datetime.fromisoformat(f"{day}T{clock}").replace(tzinfo=ZoneInfo(zone)).isoformat()
    return ""


def _from_platform(file: str) -> Origin | None:
    """The outermost name wins, since the student chooses those inside it."""
    parts = file.split("/")
    for place, part in enumerate(parts):
        below = parts[place + 1 :]
        if moodle := MOODLE.match(part):
            return Origin(moodle[1], "moodle", moodle[2] or "")
        if attempt := BLACKBOARD.match(part):
            time = _iso(attempt["time"], "%Y-%m-%d-%H-%M-%S")
            return Origin(attempt["user"], "blackboard", attempt["user"], time)
        if folder := BRIGHTSPACE.match(part) or BRIGHTSPACE_UNDATED.match(part):
            time = _brightspace_time(folder["time"])
            return Origin(folder["name"].strip(), "brightspace", folder["id"], time)
        if (not below or _is_zip(part)) and (origin := _from_canvas(part)):
            return origin
        if part == "submitted" and len(below) > 2 and _is_username(below[0]):
            return Origin(below[0], "nbgrader", below[0])
    return None


def _is_username(folder: str) -> bool:
    return bool(name_in(folder) or folder.isdigit()) and not _from_platform(folder)


def _from_canvas(file_name: str) -> Origin | None:
    found = CANVAS_QUIZ.match(file_name) or CANVAS.match(file_name)
    if not found or re.match(rf"{DATE}_", file_name[found.start("id") :]):
        return None
    name, attachment = found["name"] or "", int(found["attachment"] or 0)
    is_labelled = name and (not name_in(name) or COURSE_CODE.fullmatch(name))
    if 0 < attachment < 1000 and (is_labelled or (not name and len(found["id"]) < 3)):
        return None  # hw_2027_3_ana.ipynb
    return Origin(name, "canvas", found["id"], late=bool(found["late"]), sequence=attachment)


def _brightspace_time(text: str) -> str:
    """From Jan 4, 2027 930 AM and the like. It is "" where the month is not in English."""
    if not (found := CLOCK.fullmatch(text.strip())):
        return ""
    day, hour, minute, half = found.groups()
    hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
    day = " ".join(word[:3] if word.isalpha() else word for word in words(day))
    return max(_iso(f"{day} {hours} {minute}", f"{form} %H %M") for form in DAY_FORMATS)


def _iso(text: str, form: str) -> str:
    with suppress(ValueError):
        return datetime.strptime(text, form).isoformat()
    return ""


def _from_clone(username: str) -> Origin:
    return Origin(username, "github", username)


def _names(file: str) -> tuple[tuple[str, ...], bool]:
    """The names along a path, down to a student's zip, and whether the last is a file's."""
    *folders, last = file.split("/")
    names = []
    for folder in folders:
        if name := name_in(stem(folder) if _is_zip(folder) else folder):
            names.append(name)
            if _is_zip(folder):
                return tuple(names), True
    own = name_in(stem(last))
    return ((*names, own), True) if own else (tuple(names), False)


def _unnamed(file: str) -> str:
    """The whole path, so that hw3.ipynb and hw3 (1).ipynb are not taken for one student's."""
    folder, slash, name = file.partition(".zip/")[0].rpartition("/")
    return folder + slash + stem(name)


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")
