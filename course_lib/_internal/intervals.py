"""A number with its uncertainty."""

from typing import NamedTuple

from course_lib._internal.tables import as_text


class Interval(NamedTuple):
    """An estimate with its 95% interval."""

    estimate: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        estimate, low, high = self._texts(spec)
        return f"{estimate} ({low} to {high})"

    def __str__(self) -> str:
        return format(self)

    def _texts(self, spec: str) -> list[str]:
        return [format(value, spec) if spec else as_text(value) for value in self]


class AtMost(Interval):
    """Only an upper bound is known. `high` adds its sampling error, and `low` says nothing."""

    def __format__(self, spec: str) -> str:
        bound, _, high = self._texts(spec)
        return f"at most {bound} ({high} with sampling error)"


class AtLeast(Interval):
    """Only a lower bound is known. `low` takes off its sampling error, and `high` says nothing."""

    def __format__(self, spec: str) -> str:
        bound, low, _ = self._texts(spec)
        if not any(digit in bound for digit in "123456789"):
            return "none found, though some could hide"
        return f"at least {bound} ({low} with sampling error)"
