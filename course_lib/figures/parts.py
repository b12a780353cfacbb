"""The error and the floor in each part of an output with several components."""

from textwrap import shorten
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from course_lib.diagnostics.verdict import Diagnosis
from course_lib.figures.canvas import FLOOR, SERIES, Picture, legend_above, panels, styled
from course_lib.palette import COLOURS

MOST_LABELLED = 12
DEPTH = 1e-5  # of the largest error, below which a logarithmic axis is cut off


@styled
def floors_by_part(report: Any) -> Picture:
    """For the report on a field or on several outputs. The gap above the floor is removable."""
    if report.wavenumbers:
        picture, [left, right] = panels(2, height=3.3)
        _curves(left, report.components, np.arange(len(report.components)))
        left.set(xlabel="component", ylabel="mean square", ylim=(0, None))
        _curves(right, report.wavenumbers, np.array(list(report.wavenumbers)))
        right.set(xlabel="wavenumber")
        if top := max(part.mean_square for part in report.wavenumbers.values()):
            right.set_yscale("log", nonpositive="mask")
            right.set_ylim(max(right.get_ylim()[0], DEPTH * top), 2 * top)
    else:
        picture, [ax] = panels(height=3.3)
        _bars(ax, report.components)
    legend_above(picture)
    return picture


def _curves(ax: Axes, parts: dict[Any, Diagnosis], at: np.ndarray) -> None:
    ax.plot(at, [part.mean_square for part in parts.values()], label="error", **SERIES[0])
    ax.plot(at, [part.floor.estimate for part in parts.values()], label="floor", **FLOOR)
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 4, 8, 10]))


def _bars(ax: Axes, parts: dict[Any, Diagnosis]) -> None:
    """As shares, since the components may differ in units."""
    at = np.arange(len(parts))
    share = np.array([part.removable_share.estimate for part in parts.values()])
    ax.bar(at, 1 - share, color=COLOURS["floor"], label="floor, or not found to be removable")
    ax.bar(at, share, bottom=1 - share, color=COLOURS["fit"], label="removable")
    ax.set(xlabel="component", ylabel="share of its error", ylim=(0, 1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    if len(parts) <= MOST_LABELLED:
        names = [shorten(str(name), 20, placeholder="…") for name in parts]
        ax.set_xticks(at, names, parse_math=False, rotation=30 if len(parts) > 4 else 0)
