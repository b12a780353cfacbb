"""Figures of fields, and of their spectra (chapter 14)."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, ScalarFormatter

from course_lib._internal.arrays import Array
from course_lib.field_scores import spectrum
from course_lib.fields import Field, GaussianField
from course_lib.figures.canvas import SERIES, Picture, legend_above, panels, styled
from course_lib.palette import COLOURS

SQUARE = GaussianField(size=64, coarse=8, dimensions=2, slope=3)


@styled
def enlargements(field: Field, y: Array, outputs: Mapping[str, Array]) -> Picture:
    """One true field on a ring, and each model's output for its averages. The first is a mean."""
    picture, axes = panels(
        rows=len(outputs), height=1.3 + 1.6 * len(outputs), sharex=True, sharey=True
    )
    edges = np.linspace(0, field.size, field.coarse + 1) - 0.5
    x = field.coarsen(y)
    for index, (ax, (title, output)) in enumerate(zip(axes, outputs.items(), strict=True)):
        ax.stairs(x, edges, baseline=None, color=COLOURS["data"], linewidth=2, label="averages")
        ax.plot(y, color=COLOURS["truth"], linewidth=1.5, label="truth")
        if index:
            ax.plot(output, color=COLOURS["rival"], label="one draw")
        else:
            ax.plot(output, color=COLOURS["fit"], label="mean fit")
        ax.set(title=title, ylabel="field y")
    axes[-1].set(xlabel="point j")
    legend_above(picture)
    return picture


def _spectra(ax: Axes, y: Array, outputs: Mapping[str, Array], dimensions: int = 1) -> None:
    """Up to the last wavenumber that the grid holds in every direction and phase."""
    kappa = np.arange(1, (round(y.shape[-1] ** (1 / dimensions)) + 1) // 2)
    truth = spectrum(y, dimensions)[kappa]
    ax.loglog(kappa, truth, label="truth", color=COLOURS["truth"], linewidth=8, alpha=0.4)
    for (name, output), style in zip(outputs.items(), cycle(SERIES)):
        ax.loglog(kappa, spectrum(output, dimensions)[kappa], label=name, **style)
    ax.set(xlabel="wavenumber κ", ylabel="power", ylim=(truth.min() / 300, truth.max() * 2))
    ax.set_xticks(2 ** np.arange(int(np.log2(kappa[-1] + 1)) + 1))
    ax.xaxis.set(major_formatter=ScalarFormatter(), minor_locator=NullLocator())


@styled
def spectra(y: Array, outputs: Mapping[str, Array]) -> Picture:
    """The spectrum of true fields on a ring, and that of each model's outputs."""
    picture, [ax] = panels()
    _spectra(ax, y, outputs)
    legend_above(picture)
    return picture


@styled
def super_resolution(field: GaussianField = SQUARE, seed: int = 0) -> Picture:
    """A square field, its averages, their exact mean and three draws, with the spectra of 100."""
    if field.dimensions != 2:
        raise ValueError("this picture needs a field with dimensions=2")
    rng = np.random.default_rng(seed)
    x, y = field.sample(100, rng)
    images = {"The truth": y[0], "What we see": x[0], "Conditional mean": field.mean(x[0])}
    images |= {f"Draw {number}": field.draw(x[0], rng) for number in (1, 2, 3)}
    picture, _ = panels(height=7.9)
    picture.clear()
    above, below = picture.subfigures(2, height_ratios=[2, 1], squeeze=False).flat
    for ax, (title, values) in zip(above.subplots(2, 3).flat, images.items(), strict=True):
        square = values.reshape(round(len(values) ** 0.5), -1)
        ax.imshow(square, cmap="magma", vmin=y[0].min(), vmax=y[0].max(), interpolation="nearest")
        ax.set_title(title)
        ax.axis("off")
    ax = below.subplots()
    _spectra(ax, y, {"conditional mean": field.mean(x), "draws": field.draw(x, rng)}, dimensions=2)
    ax.legend(loc="lower left")
    return picture
