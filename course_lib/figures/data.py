"""Figures that show the data themselves."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle

import numpy as np
from matplotlib.colors import ListedColormap
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, as_vectors
from course_lib.figures.canvas import (
    GRID,
    SERIES,
    TRUTH,
    Picture,
    dots,
    legend_above,
    panels,
    styled,
)
from course_lib.laws import Law, TwoBranch
from course_lib.palette import COLOURS


@styled
def fits(
    x: ArrayLike,
    y: ArrayLike,
    predictors: Mapping[str, Callable[[Array], Array]] | None = None,
    *,
    law: Law | None = None,
    labels: tuple[str, str] = ("input x", "output y"),
) -> Picture:
    """The data with some predictors and, if the law is given, its conditional mean."""
    x, y = as_vectors(x=x, y=y)
    grid = np.linspace(x.min(), x.max(), len(GRID))
    picture, [ax] = panels()
    dots(ax, x, y)
    if isinstance(law, TwoBranch):
        for branch in law.branches(grid):
            ax.plot(grid, branch, color=COLOURS["data"], linewidth=0.8, label="branches")
    for (label, predict), style in zip((predictors or {}).items(), cycle(SERIES)):
        ax.plot(grid, predict(grid), label=label, **style)
    if law is not None:
        ax.plot(grid, law.mean(grid), label="conditional mean", **TRUTH)
    margin = 0.12 * np.ptp(y)
    ax.set(xlabel=labels[0], ylabel=labels[1], ylim=(y.min() - margin, y.max() + margin))
    legend_above(picture)
    return picture


@styled
def residuals(x: ArrayLike, named: Mapping[str, ArrayLike], bins: int = 25) -> Picture:
    """Residuals against the input, with their means in bins of equal counts."""
    picture, axes = panels(len(named), sharey=True)
    for ax, (title, values) in zip(axes, named.items(), strict=True):
        x, r = as_vectors(x=x, residual=values)
        parts = np.array_split(np.argsort(x), min(bins, len(x)))
        dots(ax, x, r)
        ax.axhline(0, color="black", linewidth=0.8)
        means = np.array([(x[part].mean(), r[part].mean()) for part in parts])
        ax.plot(*means.T, "o-", markersize=4, label="mean residual in each bin", **SERIES[0])
        ax.set(title=title, xlabel="input x")
    axes[0].set(ylabel="residual r")
    legend_above(picture)
    return picture


@styled
def joint_and_slices(law: Law, x: Array, y: Array, places: Sequence[float]) -> Picture:
    """A joint sample, the marginal density of Y, and conditional densities at some inputs."""
    picture, axes = panels(2 + len(places), sharey=True, width_ratios=[3.2, 1, *[1] * len(places)])
    levels = np.linspace(y.min() - 0.3, y.max() + 0.3, 400)
    dots(axes[0], x, y)
    axes[0].set(xlabel="input x", ylabel="output y", title="Joint sample")
    marginal = np.mean([law.density(levels, place) for place in GRID], axis=0)
    axes[1].fill_betweenx(levels, marginal, color=COLOURS["data"])
    axes[1].set(title="Any x")
    for ax, place, style in zip(axes[2:], places, cycle([":", "--", "-."])):
        axes[0].axvline(place, color=COLOURS["truth"], linestyle=style, linewidth=1.6)
        ax.fill_betweenx(levels, law.density(levels, place), color=COLOURS["truth"])
        ax.set(title=f"x = {place:g}")
    for ax in axes[1:]:
        ax.set(xlabel="density", xticks=[], xlim=(0, None))
    return picture


@styled
def tiles(examples: Sequence[Array], conductivities: Sequence[float]) -> Picture:
    """Some tiles, each with its effective conductivity."""
    picture, axes = panels(len(examples), height=2.7)
    for ax, tile, conductivity in zip(axes, examples, conductivities, strict=True):
        ax.imshow(tile, cmap=ListedColormap(["#e9e4d8", "#3b4252"]))
        ax.set(title=f"conductivity {conductivity:.1f}", xticks=[], yticks=[])
        ax.spines[:].set_visible(True)
    axes[0].set(ylabel="hot side")
    axes[-1].set(ylabel="cold side")
    axes[-1].yaxis.set_label_position("right")
    return picture


@styled
def signals(coarse: Array, candidates: Array, mean: Array) -> Picture:
    """Block means, signals that have them, and the average of all such signals."""
    picture, [ax] = panels()
    for candidate in candidates:
        ax.plot(candidate, color=COLOURS["model"], linewidth=1, label="candidates")
    edges = np.linspace(-0.5, len(mean) - 0.5, len(coarse) + 1)
    ax.stairs(
        coarse, edges, baseline=None, color="#333333", linewidth=2, label="block means", zorder=3
    )
    ax.plot(mean, label="conditional mean", zorder=4, **TRUTH)
    ax.set(xlabel="position", ylabel="value")
    legend_above(picture)
    return picture


@styled
def classes(
    x: Array, y: Array, kinds: Array, predict: Callable[[Array], Array], labels: tuple[str, str]
) -> Picture:
    """Data marked by a class that the predictor does not know."""
    picture, [ax] = panels()
    styles = [("o", COLOURS["data"]), ("^", COLOURS["rival"]), ("s", COLOURS["model"])]
    for kind, (marker, colour) in zip(np.unique(kinds), cycle(styles)):
        ax.plot(x[kinds == kind], y[kinds == kind], marker, color=colour, markersize=4, label=kind)
    grid = np.linspace(np.quantile(x, 0.01), np.quantile(x, 0.99), len(GRID))
    ax.plot(grid, predict(grid), label="fit", **SERIES[0])
    ax.set(xlabel=labels[0], ylabel=labels[1])
    legend_above(picture)
    return picture
