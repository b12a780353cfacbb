"""Figures that explain an idea."""

import numpy as np
from matplotlib.patches import Polygon

from course_lib._internal.arrays import Array
from course_lib.bases import fourier, legendre, radial
from course_lib.figures.canvas import FLOOR, GRID, SERIES, Picture, legend_above, panels, styled
from course_lib.laws import Law
from course_lib.palette import COLOURS


@styled
def barrier(law: Law, x: float = 0.0) -> Picture:
    """The paper's Figure 1, computed for a law: the floor, and what lies beyond it."""
    picture, [left, right] = panels(2, height=4, width_ratios=[1.25, 1])
    degrees = np.arange(14)
    risk = np.array([law.risk(law.projection(int(degree))) for degree in degrees])
    left.fill_between(degrees, 0, law.floor, color=COLOURS["floor"], alpha=0.13, linewidth=0)
    left.fill_between(degrees, law.floor, risk, color=COLOURS["fit"], alpha=0.15, linewidth=0)
    left.plot(degrees, risk, "o-", markersize=5, **SERIES[0])
    left.axhline(law.floor, **FLOOR)
    left.text(
        0.3, (law.floor + risk[4]) / 2, "gap: a better\nfit removes it", fontsize=11, va="center"
    )
    left.text(6.5, law.floor / 2, "floor: no fit removes it", ha="center", va="center")
    left.set(
        title="Squared loss", xlabel="capacity (polynomial degree)", ylabel="mean squared error"
    )
    left.set(xlim=(0, 13), xticks=range(0, 13, 3), ylim=(0, 1.1 * risk[0]))
    left.annotate(
        "change\nthe loss",
        xy=(13, 1.5 * law.floor),
        xytext=(7.3, 1.5 * law.floor),
        va="center",
        arrowprops={"arrowstyle": "-|>", "linewidth": 2, "color": "black"},
    )
    mean = law.mean(x)[0]
    y = mean + 2 * law.std(x)[0] * GRID
    density = law.density(y, x)
    right.fill_between(y, density, color=COLOURS["truth"], alpha=0.45, linewidth=0)
    right.vlines(mean, 0, 0.6 * density.max(), **SERIES[0])
    right.text(mean, 0.62 * density.max(), "the best\npoint\nprediction", ha="center", fontsize=11)
    right.set(title="A loss that scores laws", xlabel=f"output y at x = {x:g}", ylabel="density")
    right.set(ylim=(0, None), yticks=[])
    return picture


@styled
def right_angle() -> Picture:
    """Y, its projection m(X), and another predictor f(X), as vectors."""
    picture, [ax] = panels(height=3.4)
    plane = [(0, 0), (7.4, 0), (9.4, 2), (2, 2)]
    ax.add_patch(Polygon(plane, color=COLOURS["data"], alpha=0.18, linewidth=0))
    f, m, Y = (2.6, 1), (6.4, 1), (6.4, 4.2)
    ax.plot(*zip(f, m, strict=True), **SERIES[0])
    ax.plot(*zip(m, Y, strict=True), color=COLOURS["floor"])
    ax.plot(*zip(f, Y, strict=True), color="#333333")
    ax.plot([6.1, 6.1, 6.4], [1, 1.3, 1.3], color="#333333", linewidth=1)
    for point, colour in [(f, COLOURS["fit"]), (m, COLOURS["truth"]), (Y, "black")]:
        ax.plot(*point, "o", color=colour, markersize=9)
    for place, text in [
        ((1.85, 0.9), "$f(X)$"),
        ((6.6, 0.9), "$m(X)$"),
        ((6.6, 4.15), "$Y$"),
        ((4.1, 0.6), r"$\sqrt{\mathrm{gap}}$"),
        ((6.55, 2.7), r"$\sqrt{\mathrm{floor}}$"),
        ((3.6, 2.8), r"$\sqrt{\mathrm{risk}}$"),
        ((0.6, 0.13), "all functions of $X$"),
    ]:
        ax.text(*place, text)
    ax.set(aspect="equal", xlim=(0, 9.4), ylim=(0, 4.6))
    ax.axis("off")
    return picture


@styled
def basis_functions(count: int = 4) -> Picture:
    """The first few functions of each basis, after the constant."""
    picture, axes = panels(3, height=2.7, sharey=True)
    named = {"Legendre": legendre, "Fourier": fourier, "Radial": radial}
    for ax, (name, basis) in zip(axes, named.items(), strict=True):
        for column, style in zip(basis(GRID, count).T[1:], SERIES, strict=False):
            ax.plot(GRID, column, linewidth=1.8, **style)
        ax.set(title=name, xlabel="input x")
    axes[0].set(ylabel="feature value")
    return picture


@styled
def loss_curves(y: Array, guesses: Array, losses: dict[str, Array]) -> Picture:
    """Some outputs and, below them, the average loss of each constant guess."""
    picture, [top, bottom] = panels(rows=2, height=4.6, sharex=True, height_ratios=[1, 1.8])
    top.hist(y, bins=np.linspace(guesses[0], guesses[-1], 60).tolist(), color=COLOURS["data"])
    top.set(ylabel="outputs", yticks=[])
    for (label, loss), style in zip(losses.items(), SERIES, strict=False):
        bottom.plot(guesses, (loss - loss.min()) / np.ptp(loss), label=label, **style)
        for ax in (top, bottom):
            ax.axvline(guesses[loss.argmin()], linewidth=1.4, **style)
    bottom.set(xlabel="guess c", ylabel="loss (rescaled)", yticks=[0, 1])
    legend_above(picture)
    return picture
