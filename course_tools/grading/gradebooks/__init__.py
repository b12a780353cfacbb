"""Fill in the gradebook that a learning platform exported, and find students in it."""

from course_tools.grading.gradebooks.filling import Entry, export
from course_tools.grading.gradebooks.people import Person, match
from course_tools.grading.gradebooks.rosters import read_roster

__all__ = ["Entry", "Person", "export", "match", "read_roster"]
