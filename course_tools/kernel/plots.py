"""`plot` and `histogram`, which draw with the explorers' marks."""

import runpy
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import course_lib
from course_lib.palette import COLOURS

ROLES = ("fit", "rival", "truth", "tolerance", "floor", "model", "data")
MOST_POINTS, MOST_MARKS = 5000, 30


class Figure:
    """All that one run draws shares a pair of axes."""

    def __init__(self) -> None:
        self._marks: list[Any] = []

    def plot(
        self, x: ArrayLike, y: ArrayLike | None = None, *, line: bool = False, label: str = ""
    ) -> None:
        """Draw points, or a line through them. With one array, draw it against 0, 1, 2, ..."""
        across = np.arange(np.size(x)) if y is None else np.ravel(x).astype(float)
        up = np.ravel(x if y is None else y).astype(float)
        if len(across) != len(up):
            raise ValueError(f"plot got {len(across)} values of x and {len(up)} of y")
        kept = np.flatnonzero(np.isfinite(across) & np.isfinite(up))
        kept = kept[:: len(kept) // (MOST_POINTS + 1) + 1]
        kind = "line" if line else "points" if len(kept) > 50 else "markers"
        self._add(kind, across[kept], up[kept], label)

    def histogram(self, values: ArrayLike, bins: int = 40, *, label: str = "") -> None:
        """Draw the density of some values."""
        flat = np.ravel(values).astype(float)
        if not len(finite := flat[np.isfinite(flat)]):
            raise ValueError("there are no finite values to draw")
        heights, edges = np.histogram(finite, min(bins, MOST_POINTS), density=True)
        self._add("bars", (edges[1:] + edges[:-1]) / 2, heights, label, width=edges[1] - edges[0])

    def clear(self) -> None:
        self._marks.clear()

    def encode(self) -> dict[str, Any] | None:
        """What the explorers' view needs to draw it."""
        if not self._marks:
            return None
        ground = [np.zeros(1) for mark in self._marks if mark.kind == "bars"]
        x = _axis("x", [values for mark in self._marks for values in mark.x])
        y = _axis("y", [values for mark in self._marks for values in mark.y] + ground)
        return {
            "colours": COLOURS,
            "panel": {"title": "", "x": asdict(x), "y": asdict(y)},
            "marks": [mark.encode(x, y) for mark in self._marks],
        }

    def _add(self, kind: str, x: np.ndarray, y: np.ndarray, label: str, **options: float) -> None:
        if not len(x):
            raise ValueError("there are no finite values to draw")
        if len(self._marks) == MOST_MARKS:
            raise ValueError(f"a plot holds at most {MOST_MARKS} sets of points")
        role = ROLES[len(self._marks) % len(ROLES)]
        self._marks.append(_marks()[kind](x, y, role, str(label)[:80], **options))


def _axis(label: str, arrays: list[np.ndarray]) -> Any:
    low, high = min(map(np.min, arrays)), max(map(np.max, arrays))
    margin = max(0.04 * (high - low), 1e-9 * abs(high)) if high > low else abs(high) / 10 or 1
    return _marks()["Axis"](label, float(low - margin), float(high + margin))


@cache
def _marks() -> dict[str, Any]:
    """By its path, since importing `course_lib.explorers` loads every chapter's explorers."""
    return runpy.run_path(str(Path(course_lib.__file__).parent / "explorers/_engine/marks.py"))
