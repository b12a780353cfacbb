"""The report on a closure of your own (chapter 15)."""

from base64 import b64encode
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np

from course_lib._internal.arrays import Array
from course_lib.figures.canvas import SERIES, TRUTH, Picture, legend_above, panels, styled
from course_lib.lorenz96 import scoring
from course_lib.lorenz96._machinery.running import SNAPSHOT
from course_lib.lorenz96._machinery.scorecard import Scorecard
from course_lib.lorenz96.climate import autocorrelation, energy
from course_lib.palette import COLOURS

STYLES: list[dict[str, Any]] = [
    *SERIES[:2],
    {"color": "#333333", "linestyle": "-."},
    SERIES[2],
    {"color": COLOURS["floor"]},
]
ALT = "Density and autocorrelation of the energy, and forecast scores against lead time."


@styled
def scorecard(card: Scorecard) -> Picture:
    """Climate above and weather below. The two true runs differ by sampling noise alone."""
    picture, [density, memory, crps, error] = panels(2, 2, height=6.6)
    true_energy = energy(card.reference)
    edges = true_energy.mean() + true_energy.std() * np.linspace(-4.5, 4.5, 46)

    def climate(runs: Array, **style: Any) -> None:
        E = energy(runs)
        heights = np.histogram(E, edges)[0] / E.size / (edges[1] - edges[0])
        density.plot((edges[1:] + edges[:-1]) / 2, heights, **style)
        correlation = autocorrelation(E.T)
        memory.plot(SNAPSHOT * np.arange(len(correlation)), correlation, **style)

    climate(card.reference[None], label="truth", **TRUTH)
    for (name, result), style in zip(card.results.items(), cycle(STYLES)):
        style = {**TRUTH, "linestyle": "-", "linewidth": 1} if name == scoring.TRUTH else style
        label = str(name).replace("$", r"\$")
        if result.x is None:
            density.plot([], [], label=f"{label} (blew up at {result.blew_up_at:.3g})", **style)
        else:
            climate(result.x, label=label, **style)
        if skill := result.weather:
            crps.plot(skill.lead, skill.crps, **style)
            error.plot(skill.lead, skill.error, color=style["color"])
            error.plot(skill.lead, skill.spread, color=style["color"], linestyle=":")
    density.set(title="Climate: the energy", xlabel="slow energy E", ylabel="density")
    memory.set(title="Climate: its timing", xlabel="lag", ylabel="autocorrelation of E")
    crps.set(title="Weather: CRPS", xlabel="lead time", ylabel="units of X")
    error.set(title="Error (solid), spread (dotted)", xlabel="lead time", ylabel="units of X")
    legend_above(picture, columns=3)
    return picture


@dataclass(frozen=True)
class ClosureReport:
    """A scorecard that shows its table and its figure together."""

    card: Scorecard

    @property
    def picture(self) -> Picture:
        return scorecard(self.card)

    def __repr__(self) -> str:
        return repr(self.card)

    def _repr_html_(self) -> str:
        png = b64encode(self.picture.png()).decode()
        image = f'<img alt="{ALT}" width="710" src="data:image/png;base64,{png}">'
        return self.card._repr_html_() + image


def closure_report(closures: Any, **options: Any) -> ClosureReport:
    """`lorenz96.score`, with the same arguments, shown as a table and a figure."""
    return ClosureReport(scoring.score(closures, **options))
