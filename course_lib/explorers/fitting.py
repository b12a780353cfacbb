"""The welcome page and chapter 3: what a fit converges to."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np

from course_lib.bases import fourier, legendre, radial
from course_lib.explorers._engine import marks
from course_lib.explorers._engine.explorer import Explorer, Panel, Slider
from course_lib.explorers._engine.marks import Axis, Mark
from course_lib.explorers.common import (
    DEGREES,
    GRID,
    INPUT,
    TWO_BRANCH,
    cloud,
    degree_axis,
    error_axis,
    fit_line,
    nested_samples,
    output_axis,
    true_mean,
)
from course_lib.fitting.least_squares import Fit, fit_basis, fit_degree_path, fit_polynomial
from course_lib.fitting.other_losses import fit_median, fit_mode
from course_lib.laws import Law, TwoBranch, heteroscedastic, skewed

BASES = {"Legendre": legendre, "Fourier": fourier, "radial": radial}
LOSSES: dict[str, Callable[..., Fit]] = {
    "squared": fit_polynomial,
    "absolute": fit_median,
    "hit or miss": fit_mode,
}


def first_look(
    law: Law = TWO_BRANCH, degrees: Sequence[int] = range(21), seed: int = 0
) -> Explorer:
    """One slider: the error falls with the degree, and then stops falling."""
    data = law.sample(800, seed)
    path = fit_degree_path(*data, max(degrees))
    risk = {degree: law.risk(path[degree].predict) for degree in degrees}
    return Explorer(
        "Give the fit more freedom",
        [Slider("degree", "degree", degrees, 3)],
        [
            Panel(
                "Data and fit",
                INPUT,
                output_axis(law),
                [lambda: cloud(data), lambda degree: fit_line(path[degree])],
            ),
            Panel(
                "Error on new data",
                degree_axis(degrees, "degree"),
                error_axis(law),
                [
                    lambda: marks.level(law.floor, "floor", "the floor"),
                    lambda: marks.line(list(risk), list(risk.values()), "fit"),
                    lambda degree: marks.markers(degree, risk[degree], "fit"),
                ],
            ),
        ],
        [lambda degree: (f"Error {risk[degree]:.3f}.", f"The floor is {law.floor:.3f}.")],
    )


def bases(
    law: Law = TWO_BRANCH,
    degrees: Sequence[int] = DEGREES,
    sizes: Sequence[int] = (100, 200, 800, 3200),
    seed: int = 0,
) -> Explorer:
    """Degree, sample size and basis: every complete basis heads for the same curve."""
    data = nested_samples(law, sizes, seed)

    @cache
    def fit(degree: int, n: int, basis: str) -> Fit:
        return fit_basis(*data(n), BASES[basis], degree)

    @cache
    def gap(degree: int, n: int, basis: str) -> float:
        return law.gap(fit(degree, n, basis).predict)

    def gaps(n: int, basis: str) -> Mark:
        possible = [degree for degree in degrees if degree <= n // 2] or [0]
        return marks.line(possible, [gap(degree, n, basis) for degree in possible], "fit", "gap")

    def readout(degree: int, n: int, basis: str) -> tuple[str, str]:
        size = gap(degree, n, basis)
        return f"Risk {size + law.floor:,.3f}", f"= gap {size:,.3f} + floor {law.floor:.3f}."

    return Explorer(
        "Three bases, one destination",
        [
            Slider("degree", "degree p", degrees, 5),
            Slider("n", "sample size n", sizes, 800),
            Slider("basis", "basis", BASES),
        ],
        [
            Panel(
                "Least squares with p + 1 features",
                INPUT,
                output_axis(law),
                [
                    lambda n: cloud(data(n)),
                    lambda degree, n, basis: fit_line(fit(degree, n, basis)),
                    lambda: true_mean(law),
                ],
            ),
            Panel(
                "Distance from the conditional mean",
                degree_axis(degrees),
                Axis("gap", 1e-4, 10, log=True),
                [
                    lambda: marks.level(law.floor, "floor", "floor, for scale"),
                    gaps,
                    lambda degree, n, basis: marks.markers(degree, gap(degree, n, basis), "fit"),
                ],
            ),
        ],
        [readout],
    )


def losses(
    laws: Mapping[str, Law] | None = None,
    degrees: Sequence[int] = (1, 3, 5, 7, 9, 11),
    n: int = 1000,
    seed: int = 0,
) -> Explorer:
    """The same data and the same polynomials under three losses."""
    laws = laws or {
        "lopsided": TwoBranch(blur=0.05, upper_weight=0.7),
        "skewed": skewed(),
        "Gaussian": heteroscedastic(),
        "even split": TwoBranch(blur=0.05),
    }
    data = {name: law.sample(n, seed) for name, law in laws.items()}

    @cache
    def fit(loss: str, law: str, degree: int) -> Fit:
        return LOSSES[loss](*data[law], degree)

    def curve(loss: str, law: str, degree: int) -> Mark:
        prediction = fit(loss, law, degree).predict(GRID)
        return marks.line(GRID, prediction, "fit" if loss == "squared" else "rival", "fit")

    def readout(loss: str, law: str, degree: int) -> tuple[str, str]:
        r = data[law].y - fit(loss, law, degree).predict(data[law].x)
        return f"{np.mean(r > 0):.0%} of the points lie above the fit.", (
            f"Mean r²: {np.mean(r**2):.2f}. Mean |r|: {np.mean(np.abs(r)):.2f}. "
            f"Within 0.15 of it: {np.mean(np.abs(r) < 0.15):.0%}."
        )

    return Explorer(
        "The loss chooses the summary",
        [
            Slider("loss", "loss", LOSSES),
            Slider("law", "law", laws),
            Slider("degree", "degree p", degrees, 9),
        ],
        [
            Panel(
                "Data and fit",
                INPUT,
                output_axis(*laws.values()),
                [lambda law: cloud(data[law]), curve, lambda law: true_mean(laws[law])],
            )
        ],
        [readout],
    )
