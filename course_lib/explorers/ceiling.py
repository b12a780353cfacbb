"""Chapter 5: R² against its ceiling."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from course_lib._internal.arrays import Array
from course_lib.explorers._engine import marks
from course_lib.explorers._engine.explorer import Explorer, Panel, Slider
from course_lib.explorers._engine.marks import Axis, Mark
from course_lib.explorers.common import (
    DEGREES,
    INPUT,
    affordable_path,
    cloud,
    degree_axis,
    fit_line,
    fit_of_degree,
    output_axis,
)
from course_lib.fitting.least_squares import DegreePath
from course_lib.laws import Law, Sample, TwoBranch
from course_lib.scores import r_squared


def ceiling(
    law: Callable[[float], Law] = TwoBranch,
    degrees: Sequence[int] = DEGREES,
    sizes: Sequence[int] = (60, 200, 800, 3200),
    separations: Sequence[float] = (0, 0.25, 0.5, 1, 1.5, 2, 3),
    seed: int = 0,
) -> Explorer:
    """Degree, sample size and separation. `law` makes a law from a separation."""

    @cache
    def data(n: int, separation: float) -> Sample:
        return law(separation).sample(max(sizes), seed).first(n)

    @cache
    def path(n: int, separation: float) -> DegreePath:
        return affordable_path(data(n, separation), degrees)

    @cache
    def scores(n: int, separation: float) -> Array:
        """R² by degree: on the training set, and on the whole population."""
        truth, (x, y), fits = law(separation), data(n, separation), path(n, separation)
        training = [r_squared(y, prediction) for prediction in fits.predict(x)]
        return np.array([training, 1 - truth.risks(fits.predict) / truth.total_variance])

    def fit(degree: int, n: int, separation: float) -> Mark:
        return fit_line(fit_of_degree(path(n, separation), data(n, separation), degree))

    def curves(n: int, separation: float) -> list[Mark]:
        training, population = scores(n, separation)
        return [
            marks.level(law(separation).ceiling, "floor", "ceiling"),
            marks.line(range(len(training)), training, "data", "training set"),
            marks.line(range(len(training)), population, "fit", "new data"),
        ]

    def score(degree: int, n: int, separation: float) -> float:
        truth, sample = law(separation), data(n, separation)
        predict = fit_of_degree(path(n, separation), sample, degree).predict
        return 1 - truth.risk(predict) / truth.total_variance

    def readout(degree: int, n: int, separation: float) -> tuple[str, str]:
        return (
            f"R² on new data: {score(degree, n, separation):,.3f}.",
            f"Ceiling: {law(separation).ceiling:.3f}.",
        )

    return Explorer(
        "R² climbs to a ceiling that the law sets",
        [
            Slider("degree", "degree p", degrees, 5),
            Slider("n", "training n", sizes, 800),
            Slider("separation", "separation λ", separations, 1),
        ],
        [
            Panel(
                "Data and fit",
                INPUT,
                output_axis(law(max(separations))),
                [lambda n, separation: cloud(data(n, separation)), fit],
            ),
            Panel(
                "R² at every degree",
                degree_axis(degrees),
                Axis("R²", -0.2, 1.05),
                [
                    curves,
                    lambda degree, n, separation: marks.markers(
                        degree, score(degree, n, separation), "fit"
                    ),
                ],
            ),
        ],
        [readout],
    )
