"""A number with its uncertainty."""

from typing import NamedTuple

from course_lib._internal.tables import as_text


class Interval(NamedTuple):
    """An estimate with its 95% interval."""

    estimate: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        estimate, low, high = (format(v, spec) if spec else as_text(v) for v in self)
        return f"{estimate} ({low} to {high})"
