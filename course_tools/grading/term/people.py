"""Everyone in the class, with their results across assignments."""

from collections import defaultdict
from dataclasses import dataclass, field

from course_tools.grading.platforms import Origin
from course_tools.grading.term.results import Result, Term


@dataclass
class Member:
    name: str
    id: str
    on_roster: bool
    results: dict[str, Result] = field(default_factory=dict)  # by assignment


def class_list(term: Term) -> list[Member]:
    counting = [each for each in term.results if each.counts]
    members = {each: Member(each.name, each.id, on_roster=True) for each in term.register.people}
    shared = _shared_names(counting)
    others: dict[str, Member] = {}
    for result in counting:
        origin, assignment = result.grade.origin, result.grade.assignment
        person = term.register.person(origin)
        member = members[person] if person else None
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
    return sorted(
        [*members.values(), *others.values()], key=lambda each: (each.name.casefold(), each.id)
    )


def _shared_names(results: list[Result]) -> set[str]:
    keys = defaultdict(set)
    for grade in (result.grade for result in results):
        keys[grade.origin.name, grade.assignment].add(grade.origin.key)
    return {name for (name, _), found in keys.items() if len(found) > 1}
