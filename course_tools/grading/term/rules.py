"""term.toml: which submission counts, when work is due, and what lateness costs."""

import math
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, tzinfo
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from course_tools.grading.grades import Grade
from course_tools.grading.term.naming import is_assignment, is_student

RULES = "term.toml"
VERSION = 1  # of this file, and of marks.csv beside it
TEMPLATE = f"""\
# The term's rules. This file is yours: no run changes it. After an edit, run `course report`.
version = {VERSION}

# Of several submissions, "latest" or "best". Where their order is unknown, the best counts.
counts = "latest"

# Files that must not count, by the names of their feedback pages, as in ["ana-3424d574"].
ignore = []

# The zone of the times here and in files' names. By default, it is this computer's.
# timezone = "Europe/London"

[late]
percent_per_day = 10  # of the mark, for each day or part of one
grace_minutes = 0
# most_days = 5       # later work gets nothing

[due]
# "03" = 2027-02-01T17:00:00

[extensions]
# "03" = {{ jdoe = 2027-02-04T17:00:00, "Ana Li" = 2027-02-08 }}

[handed_in]  # where the download states no time, or a wrong one
# "03" = {{ "Bo Chen" = 2027-02-02T09:30:00 }}
"""
SETTINGS = {"version", "counts", "ignore", "timezone", "late", "due", "extensions", "handed_in"}

Times = dict[str, dict[str, datetime]]  # by assignment, and then by student


@dataclass(frozen=True)
class Rules:
    counts: str = "latest"
    zone: tzinfo | None = None
    percent_per_day: float = 10
    grace_minutes: float = 0
    most_days: float = math.inf
    due: dict[str, datetime] = field(default_factory=dict)
    extensions: Times = field(default_factory=dict)
    handed_in: Times = field(default_factory=dict)
    ignore: tuple[str, ...] = ()
    is_named: Callable[[str, Grade], bool] = is_student

    def time_of(self, grade: Grade) -> datetime | None:
        if stated := self._for_student(self.handed_in, grade):
            return stated
        text = grade.origin.handed_in
        return _in_zone(datetime.fromisoformat(text), self.zone) if text else None

    def due_for(self, grade: Grade) -> datetime | None:
        dates = [when for name, when in self.due.items() if is_assignment(name, grade.assignment)]
        return self._for_student(self.extensions, grade) or max(dates, default=None)

    def days_late(self, grade: Grade) -> int:
        due, handed_in = self.due_for(grade), self.time_of(grade)
        if due is None:
            return 0
        if handed_in is None:  # Canvas says that work is late, and not by how much
            return int(grade.origin.late and not self._for_student(self.extensions, grade))
        late = handed_in.replace(second=0, microsecond=0) - due
        if late <= timedelta(minutes=self.grace_minutes):
            return 0
        return math.ceil(late / timedelta(days=1))

    def percent_lost(self, grade: Grade) -> float:
        days = self.days_late(grade)
        return 100 if days > self.most_days else min(days * self.percent_per_day, 100)

    def _for_student(self, times: Times, grade: Grade) -> datetime | None:
        tables = [table for name, table in times.items() if is_assignment(name, grade.assignment)]
        found = [
            when for each in tables for name, when in each.items() if self.is_named(name, grade)
        ]
        return max(found, default=None)


def read_rules(folder: Path) -> Rules:
    if not (path := folder / RULES).exists():
        return Rules()
    try:
        return _rules(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _rules(settings: dict[str, Any]) -> Rules:
    late = _table(settings, "late")
    unknown = settings.keys() - SETTINGS | late.keys() - {
        "percent_per_day",
        "grace_minutes",
        "most_days",
    }
    if unknown:
        raise ValueError(f"there is no setting called {min(unknown)!r} in that place")
    if settings.get("version", VERSION) != VERSION:
        raise ValueError(f"this version of the course reads only version {VERSION}")
    if (counts := str(settings.get("counts", "latest")).lower()) not in ("latest", "best"):
        raise ValueError('counts must be "latest" or "best"')
    if not isinstance(ignore := settings.get("ignore", []), list):
        raise ValueError('ignore must be a list, as in ["ana-3424d574"]')
    for name, value in late.items():
        if type(value) not in (int, float) or not 0 <= value < 1e6:
            raise ValueError(f"{name} must be a number, 0 or more")
    try:
        zone = ZoneInfo(str(settings["timezone"])) if "timezone" in settings else None
    except (KeyError, OSError):
        raise ValueError(f"there is no timezone called {settings['timezone']!r}") from None

    def times(table: dict[str, Any]) -> dict[str, datetime]:
        return {name: _in_zone(as_time(value, name), zone) for name, value in table.items()}

    def by_student(title: str) -> Times:
        table = _table(settings, title)
        return {assignment: times(_table(table, assignment)) for assignment in table}

    return Rules(
        counts,
        zone,
        **late,
        due=times(_table(settings, "due")),
        extensions=by_student("extensions"),
        handed_in=by_student("handed_in"),
        ignore=tuple(map(str, ignore)),
    )


def as_time(value: object, name: str) -> datetime:
    """A day alone stands for its last minute."""
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    try:
        when = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(
            f"the time of {name} must be like 2027-02-01T17:00:00, not {text}"
        ) from None
    return datetime.combine(when, time(23, 59)) if len(text) <= len("2027-02-01") else when


def _table(settings: dict[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(table := settings.get(name, {}), dict):
        raise ValueError(f"{name!r} must be a table, as in {{ jdoe = 2027-02-04 }}")
    return table


def _in_zone(when: datetime, zone: tzinfo | None) -> datetime:
    if when.tzinfo:
        return when
    return when.replace(tzinfo=zone) if zone else when.astimezone()
