"""Everyone in the class, with their results across assignments."""

from collections import defaultdict
from dataclasses import dataclass, field

from course_tools.grading.gradebooks import match, read_roster
from course_tools.grading.platforms import Origin
from course_tools.grading.term.results import Result, Term

ROSTER = "roster"


@dataclass
class Member:
    name: str
    id: str
    on_roster: bool
    results: dict[str, Result] = field(default_factory=dict)  # by assignment


def class_list(term: Term) -> list[Member]:
    counting = [each for each in term.results if each.counts]
    members, known = _from_roster(term, {each.grade.origin for each in counting})
    shared = _shared_names(counting)
    others: dict[str, Member] = {}
    for result in counting:
        origin, assignment = result.grade.origin, result.grade.assignment
        member = known.get(origin)
        if member is None or assignment in member.results:
            # Moodle numbers its students afresh for each assignment, so only a name links them.
            by_name = origin.platform == "moodle" and not origin.is_anonymous
            by_name = by_name and origin.name not in shared
            key = Origin(origin.name).key if by_name else origin.key
            if key in others and assignment in others[key].results:
                key = f"{origin.key} again"
            member = others.setdefault(
                key, Member(origin.label, "" if by_name else origin.id, False)
            )
        member.results[assignment] = result
    return sorted([*members, *others.values()], key=lambda each: (each.name.casefold(), each.id))


def _from_roster(term: Term, origins: set[Origin]) -> tuple[list[Member], dict[Origin, Member]]:
    if not (paths := sorted(term.folder.glob(f"{ROSTER}.*"))):
        return [], {}
    people = read_roster(paths[0])
    members = {person: Member(person.name, person.id, on_roster=True) for person in people}
    matched = match(origins, people)
    return list(members.values()), {origin: members[person] for origin, person in matched.items()}


def _shared_names(results: list[Result]) -> set[str]:
    keys = defaultdict(set)
    for grade in (result.grade for result in results):
        keys[grade.origin.name, grade.assignment].add(grade.origin.key)
    return {name for (name, _), found in keys.items() if len(found) > 1}
