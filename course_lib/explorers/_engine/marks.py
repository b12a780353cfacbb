"""What an explorer can draw, and the axes that it draws on."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, as_vector, as_vectors
from course_lib.palette import Role


@dataclass(frozen=True)
class Axis:
    """Limits are fixed, so that what moves on the screen is the data. With no label, it hides."""

    label: str
    low: float
    high: float
    log: bool = False

    def __post_init__(self) -> None:
        if not (0 if self.log else -np.inf) < self.low < self.high < np.inf:
            raise ValueError(f"the axis {self.label!r} cannot run from {self.low} to {self.high}")

    def encode(self, values: Array) -> list[float]:
        """Round to less than a pixel, and bring values that are far off the plot nearer."""
        if self.log:
            values = values.clip(self.low / 10, self.high * 10)
            return [float(f"{value:.3g}") for value in values.tolist()]
        span = self.high - self.low
        values = values.clip(self.low - 10 * span, self.high + 10 * span)
        return values.round(int(np.ceil(-np.log10(span / 500)))).tolist()


class Mark(NamedTuple):
    kind: str
    role: Role
    label: str
    x: tuple[Array, ...]
    y: tuple[Array, ...]
    dashed: bool = False

    def encode(self, x: Axis, y: Axis) -> dict[str, Any]:
        return self._asdict() | {
            "x": [x.encode(values) for values in self.x],
            "y": [y.encode(values) for values in self.y],
        }


def line(x: ArrayLike, y: ArrayLike, role: Role, label: str = "", dashed: bool = False) -> Mark:
    return _through("line", x, y, role, label)._replace(dashed=dashed)


def thin_line(x: ArrayLike, y: ArrayLike, role: Role, label: str = "") -> Mark:
    return _through("thin", x, y, role, label)


def points(x: ArrayLike, y: ArrayLike, role: Role = "data", label: str = "") -> Mark:
    """A cloud of small dots."""
    return _through("points", x, y, role, label)


def markers(x: ArrayLike, y: ArrayLike, role: Role, label: str = "") -> Mark:
    """A few large dots."""
    return _through("markers", x, y, role, label)


def bars(x: ArrayLike, y: ArrayLike, role: Role, label: str = "", width: float = 0.8) -> Mark:
    x, y = as_vectors(x=x, y=y)
    return Mark("bars", role, label, (x - width / 2, x + width / 2), (y,))


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, role: Role, label: str = "") -> Mark:
    x, low, high = as_vectors(x=x, low=low, high=high)
    return _through("area", np.r_[x, x[::-1]], np.r_[low, high[::-1]], role, label)


def level(y: float, role: Role, label: str = "") -> Mark:
    """A dashed line across the panel."""
    return Mark("level", role, label, (), (as_vector(y, "y"),), dashed=True)


def upright(x: float, role: Role, label: str = "") -> Mark:
    """A dashed line up the panel."""
    return Mark("upright", role, label, (as_vector(x, "x"),), (), dashed=True)


def _through(kind: str, x: ArrayLike, y: ArrayLike, role: Role, label: str) -> Mark:
    x, y = as_vectors(x=x, y=y)
    return Mark(kind, role, label, (x,), (y,))
