"""The look that all figures share."""

from collections.abc import Callable
from functools import wraps
from io import BytesIO
from typing import Any, ParamSpec

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from course_lib._internal.arrays import Array
from course_lib.palette import COLOURS, Role

GRID = np.linspace(-1, 1, 401)
STYLE: Any = {
    "font.size": 13,
    "axes.titlesize": 13,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 2.4,
    "legend.frameon": False,
    "legend.fontsize": 12,
    "legend.columnspacing": 1.2,
    "figure.facecolor": "white",
}
# For curves that are compared with each other. The dashes tell them apart in grey too.
SERIES: list[dict[str, Any]] = [
    {"color": COLOURS["fit"]},
    {"color": COLOURS["rival"]},
    {"color": COLOURS["model"], "linestyle": "-."},
    {"color": "#333333", "linestyle": ":"},
]
TRUTH: dict[str, Any] = {"color": COLOURS["truth"], "linestyle": "--"}
FLOOR: dict[str, Any] = {"color": COLOURS["floor"], "linestyle": "--"}
TOLERANCE: dict[str, Any] = {"color": COLOURS["tolerance"], "linestyle": "--"}

Arguments = ParamSpec("Arguments")


class Picture(Figure):
    """A figure that pyplot does not know about, so that it is shown once and never piles up."""

    def png(self) -> bytes:
        buffer = BytesIO()
        with mpl.rc_context(STYLE):
            self.savefig(buffer, format="png", dpi=160)
        return buffer.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.png(), {"width": round(96 * self.get_figwidth())}


def styled(draw: Callable[Arguments, Picture]) -> Callable[Arguments, Picture]:
    @wraps(draw)
    def styled_draw(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Picture:
        with mpl.rc_context(STYLE):
            return draw(*args, **kwargs)

    return styled_draw


def panels(
    columns: int = 1, rows: int = 1, height: float = 3.7, **options: Any
) -> tuple[Picture, list[Axes]]:
    picture = Picture(figsize=(7.4, height), layout="constrained")
    return picture, list(picture.subplots(rows, columns, squeeze=False, **options).flat)


def legend_above(picture: Picture, columns: int = 4) -> None:
    """One legend for all panels, where it can cover no data."""
    entries = {
        label: handle
        for ax in picture.axes
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    if entries:
        picture.legend(
            entries.values(), entries, loc="outside upper center", ncols=columns, markerscale=1.5
        )


def dots(
    ax: Axes, x: Array, y: Array, role: Role = "data", label: str = "", alpha: float = 0.6
) -> None:
    size = 7 if len(x) > 300 else 20
    ax.scatter(x, y, s=size, color=COLOURS[role], alpha=alpha, linewidths=0, label=label)
