"""Find who handed in a file among the people of a gradebook or a roster. Nothing is guessed."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from course_tools.grading.gradebooks.sheets import letters
from course_tools.grading.platforms import Origin


@dataclass(frozen=True)
class Person:
    name: str
    id: str
    platform: str = ""  # whose id that is
    logins: tuple[str, ...] = ()  # usernames, e-mail addresses and student numbers
    also: tuple[str, ...] = ()  # what the lecturer says that this person goes by
    group: str = ""


def match(origins: Iterable[Origin], people: Sequence[Person]) -> dict[Origin, Person]:
    """Only the sure matches. Several origins may match one person."""
    directory = Directory(people)
    fits = {origin: directory.candidates(origin) for origin in origins}
    sure = {origin: people[places[0]] for origin, places in fits.items() if len(places) == 1}
    # Canvas has one id for each person, so two ids under one name are namesakes.
    canvas = {(origin.id, person) for origin, person in sure.items() if origin.platform == "canvas"}
    ids = Counter(person for _, person in canvas)
    return {
        origin: person
        for origin, person in sure.items()
        if origin.platform != "canvas" or ids[person] == 1 or _is_vouched_for(origin, person)
    }


class Directory:
    """People by each thing that they go by. A person is a position, since two may be alike."""

    def __init__(self, people: Sequence[Person]) -> None:
        self.people = people
        self.platforms = {person.platform for person in people}
        self.index: dict[tuple[str, str], set[int]] = defaultdict(set)
        for place, person in enumerate(people):
            logins = [person.id] * (person.platform != "moodle") + list(person.logins)
            keys = [("also", _folded(other)) for other in person.also]
            keys += [("login", _folded(login)) for login in logins]
            keys += [("login", _folded(login.partition("@")[0])) for login in logins]
            keys += [
                ("name", each) for name in (person.name, *person.also) for each in _turns(name)
            ]
            keys += [("group", letters(person.group))]
            if person.platform:
                keys += [(person.platform, _folded(person.id))]
            for key in keys:
                self.index[key].add(place)

    def candidates(self, origin: Origin) -> list[int]:
        """All who fit the strongest evidence that there is."""
        places = self.stated(origin)
        # These ids never change, so a namesake with another id is another person.
        is_settled = origin.platform in self.platforms & {"canvas", "blackboard"}
        if places or is_settled or origin.is_anonymous:
            return places
        named = self._by_name(origin)
        return sorted(named & self._find("login", _folded(origin.id)) or named)

    def stated(self, origin: Origin) -> list[int]:
        """By the lecturer's word or the platform's id, the most particular first."""
        name = "" if origin.is_anonymous else origin.name
        return sorted(
            self._find("also", _folded(origin.id))
            or self.by_id(origin)
            or self._find("also", _folded(origin.label))
            or self._find("also", _folded(name))
        )

    def by_id(self, origin: Origin) -> set[int]:
        if origin.platform == "brightspace":  # the number in a download is not in the gradebook
            return set()
        places = self._find(origin.platform, _folded(origin.id))
        if origin.platform != "moodle" or origin.is_anonymous:
            return places
        # Moodle names a group's work by the group's id, which may equal some participant's.
        return {place for place in places if self._bears_out(origin, place)}

    def members(self, origin: Origin) -> list[int]:
        """Those in the group under whose name the work came."""
        return sorted(self._find("group", *map(letters, _pieces(origin))))

    def _by_name(self, origin: Origin) -> set[int]:
        pieces = _pieces(origin)
        by_name = self._find("name", *map(letters, pieces))
        if origin.platform == "canvas":  # "doejane" is never a username
            return by_name
        by_login = self._find("login", *map(_folded, pieces))
        if origin.platform in ("blackboard", "nbgrader", "github"):
            return by_login or by_name
        return (by_login & by_name if len(pieces) > 1 else set()) or by_login | by_name

    def _bears_out(self, origin: Origin, place: int) -> bool:
        person = self.people[place]
        named = self._by_name(origin)
        if named or letters(origin.name) == letters(person.group):
            return place in named
        # The name may have changed, have a group's before it, or be "Participant" in any language.
        identifier = "".join(person.logins[:1]).rstrip("0123456789")
        return not set(_words(origin.name)).isdisjoint(_words(f"{person.name} {identifier}"))

    def _find(self, kind: str, *keys: str) -> set[int]:
        return {place for key in keys if key for place in self.index.get((kind, key), ())}


def _is_vouched_for(origin: Origin, person: Person) -> bool:
    known = {_folded(each) for each in (person.id, *person.also)}
    return not known.isdisjoint([_folded(origin.id), _folded(origin.label)])


def _pieces(origin: Origin) -> list[str]:
    """Brightspace may put a student number, or a group, before the name."""
    return origin.name.split(" - ") if origin.platform == "brightspace" else [origin.name]


def _folded(login: str) -> str:
    """A spreadsheet drops a number's leading zeros."""
    login = " ".join(unicodedata.normalize("NFKC", login).casefold().split())
    return login.lstrip("0") if login.isdigit() else login


def _words(name: str) -> list[str]:
    return list(filter(None, map(letters, re.split(r"[\s,-]", name))))


def _turns(name: str) -> list[str]:
    """Mary Jane Doe is also doemaryjane."""
    words = _words(name)
    return ["".join(words[start:] + words[:start]) for start in range(len(words))]
