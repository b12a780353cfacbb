"""The term's pages: one of feedback for each file, and summary.html."""

import re
from collections import Counter, defaultdict
from statistics import fmean, median
from typing import Any

from course_tools.grading.grades import NOT_ATTEMPTED, Grade
from course_tools.grading.term.journal import copy_name
from course_tools.grading.term.people import Member
from course_tools.grading.term.results import Result, Term
from course_tools.pages import is_ours, write_page

OUR_NAME = re.compile(r".*-[0-9a-f]{8}\.html")
MOST_COMMENTS = 4


def points(value: float | None) -> str:
    return "" if value is None else f"{round(value, 2):g}"


def feedback_name(grade: Grade) -> str:
    return f"feedback/{grade.code}.html"


def write_feedback(term: Term) -> None:
    (term.folder / "feedback").mkdir(exist_ok=True)
    pages = {term.folder / feedback_name(result.grade): result for result in term.results}
    for path in set(term.folder.glob("feedback/*.html")) - pages.keys():
        if OUR_NAME.fullmatch(path.name) and is_ours(path):
            path.unlink()
    for path, result in pages.items():
        write_page(path, "feedback.html", result=result, grade=result.grade, points=points)


def attention(term: Term) -> list[str]:
    """What the lecturer should look at, short of marking the written answers."""
    lines = []
    for result in term.results:
        found = [result.waiting(written=False), *result.grade.flags, *result.notes]
        if result.counts and any(found):
            name = result.grade.file or result.grade.origin.label
            lines.append(f"{name}: {'; '.join(filter(None, found))}")
    return lines + term.problems


def write_summary(term: Term, members: list[Member]) -> None:
    has_roster = any(member.on_roster for member in members)
    write_page(
        term.folder / "summary.html",
        "summary.html",
        assignments=[_summary(term, name, members) for name in sorted(term.out_of)],
        attention=attention(term),
        strangers=[each.name for each in members if has_roster and not each.on_roster],
        side_files=term.side_files,
        rule=term.rules.counts,
        points=points,
        feedback_name=feedback_name,
        copy_of=lambda grade: term.journal.kept(grade) and copy_name(grade.file, grade.digest),
    )


def _summary(term: Term, name: str, members: list[Member]) -> dict[str, Any]:
    counting = term.counting(name)
    graded = [result.grade for result in counting if result.grade.questions]
    shares = [100 * (grade.score or 0) / grade.max_score for grade in graded if grade.max_score]
    tenths = Counter(min(int(share // 10), 9) for share in shares)
    rows = [result for result in term.results if result.grade.assignment == name]
    rules = term.rules
    return {
        "name": name,
        "rows": sorted(
            rows, key=lambda each: (each.grade.origin.label.casefold(), not each.counts)
        ),
        "count": len(counting),
        "mean": fmean(shares or [0]),
        "median": median(shares or [0]),
        "spread": [tenths[tenth] for tenth in range(10)],
        "questions": _wrong_answers(graded),
        "missing": [each.name for each in members if name not in each.results],
        "unmarked": unmarked(counting),
        "untimed": sum(
            bool(rules.due_for(g) and not (rules.time_of(g) or g.origin.late)) for g in graded
        ),
    }


def unmarked(results: list[Result]) -> int:
    waiting = [result for result in results if result.counts and result.total is None]
    return sum(mark.earned is None for result in waiting for mark in result.written)


def _wrong_answers(grades: list[Grade]) -> list[dict[str, Any]]:
    """For each question, the students who lost points, grouped by the checks that they failed."""
    groups: dict[tuple[int, str], dict[str, list[Grade]]] = {}
    for grade in grades:
        for number, mark in enumerate(grade.questions, start=1):
            if not mark.written:
                by_comment = groups.setdefault((number, mark.title), defaultdict(list))
                if (mark.earned or 0) < mark.points:
                    by_comment[re.sub(r"cell \d+", "cell", mark.comment)].append(grade)
    return [
        {
            "title": f"{number}. {title}",
            "blank": len(by_comment.pop(NOT_ATTEMPTED, [])),
            "wrong": sum(map(len, by_comment.values())),
            "groups": sorted(by_comment.items(), key=lambda pair: -len(pair[1]))[:MOST_COMMENTS],
        }
        for (number, title), by_comment in sorted(groups.items())
    ]
