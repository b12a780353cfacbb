"""What the grader finds in one file."""

import hashlib
import re
from dataclasses import dataclass, field

from course_tools.grading.platforms import Origin

NOT_ATTEMPTED = "Not attempted."


@dataclass(frozen=True)
class Mark:
    title: str
    earned: float | None  # None for a written answer that waits for the lecturer
    points: int
    comment: str = ""
    held: str = ""  # why the lecturer must look before these points count
    written: bool = False
    answer: str = ""  # the fingerprint of a written answer


@dataclass
class Grade:
    file: str
    origin: Origin
    digest: str = ""  # of the file
    assignment: str = ""
    title: str = ""  # of the assignment
    checks: str = ""  # the digest of the assignment, as it was when it gave these marks
    seconds: float = 0  # the limit that it ran under
    reason: str = ""  # why it could not be graded
    questions: list[Mark] = field(default_factory=list)
    cell_errors: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)  # what the lecturer should know
    is_other_work: bool = False  # it can be read, and answers no assignment

    @property
    def code(self) -> str:
        """A name for this one file, which its feedback page bears."""
        readable = re.sub(r"\W+", "-", self.origin.label).strip("-")[:40] or "student"
        identity = self.file + self.digest or self.origin.key + self.assignment
        return f"{readable}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}"

    @property
    def automatic(self) -> list[Mark]:
        return [mark for mark in self.questions if not mark.written]

    @property
    def status(self) -> str:
        if not self.questions:
            return "needs-review"
        return "provisional" if any(mark.held for mark in self.questions) else "graded"

    @property
    def score(self) -> float | None:
        """The points on the questions that are marked automatically."""
        if not self.questions:
            return None
        return round(sum(mark.earned or 0 for mark in self.automatic), 2)

    @property
    def max_score(self) -> int:
        return sum(mark.points for mark in self.automatic)

    @property
    def is_untouched(self) -> bool:
        return bool(self.questions) and all(m.comment == NOT_ATTEMPTED for m in self.questions)
