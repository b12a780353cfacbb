"""Chapter 13: the floor belongs to the choice of inputs."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from course_lib import datasets
from course_lib._internal.arrays import Array
from course_lib.diagnostics._machinery.evidence import Evidence, gather_evidence
from course_lib.diagnostics.verdict import Diagnosis
from course_lib.explorers._engine import marks
from course_lib.explorers._engine.explorer import Explorer, Panel, Slider
from course_lib.explorers._engine.marks import Axis, Mark
from course_lib.explorers.common import degree_axis, diagnosis_readout, floor_mark
from course_lib.fitting.holdout import out_of_fold
from course_lib.fitting.least_squares import fit_polynomial

INPUTS = {"sun": ["top_of_atmosphere"], "sun, cloud": ["top_of_atmosphere", "opaque_cloud"]}


def sunlight(
    degrees: Sequence[int] = range(7), tolerances: Sequence[float] = (2500, 10_000, 22_500, 40_000)
) -> Explorer:
    """Inputs, degree and tolerance → the verdict, on a year of real sunlight."""
    data = datasets.load("sunlight")
    y, day, sun = data["ground"], data["day"], np.linspace(0, 1290, 100)

    def columns(inputs: str) -> Array:
        return np.column_stack([data[name] for name in INPUTS[inputs]])

    @cache
    def predictions(inputs: str, degree: int) -> Array:
        return out_of_fold(columns(inputs), y, degree, folds=day % 5)

    @cache
    def evidence(inputs: str, degree: int) -> Evidence:
        return gather_evidence(columns(inputs), y, predictions(inputs, degree), day, cache=True)

    for (
        inputs
    ) in INPUTS:  # the challenger is fitted once for each, and no slider should wait for it
        evidence(inputs, degrees[0])

    def fits(inputs: str, degree: int) -> list[Mark]:
        fit = fit_polynomial(columns(inputs), y, degree).predict
        if inputs == "sun":
            return [marks.line(sun, fit(sun), "fit", "fit")]
        return [
            marks.line(sun, fit(np.c_[sun, np.full(100, 0)]), "fit", "fit, clear sky"),
            marks.line(sun, fit(np.c_[sun, np.full(100, 10)]), "fit", "fit, overcast", dashed=True),
        ]

    def errors(inputs: str, degree: int) -> list[Mark]:
        error = {p: np.mean((y - predictions(inputs, p)) ** 2) for p in degrees}
        floor = Diagnosis(evidence(inputs, degree), 0, 0.01).floor
        return [
            floor_mark(floor, min(degrees) - 1, max(degrees) + 1),
            marks.line(list(error), list(error.values()), "fit", "held-out error"),
            marks.markers(degree, error[degree], "fit"),
        ]

    def verdict(inputs: str, degree: int, tolerance: float) -> tuple[str, str]:
        diagnosis = Diagnosis(evidence(inputs, degree), tolerance, 0.01)
        headline, detail = diagnosis_readout(diagnosis)
        return headline, f"{detail} R² = {diagnosis.r2:.2f}."

    return Explorer(
        "Choose the inputs, the model and the task",
        [
            Slider("inputs", "inputs", INPUTS),
            Slider("degree", "degree p", degrees, 3),
            Slider("tolerance", "tolerance τ", tolerances, 10_000),
        ],
        [
            Panel(
                "Sunlight (W/m²)",
                Axis("above the atmosphere", 0, 1300),
                Axis("on the ground", -50, 1050),
                [
                    lambda: marks.points(
                        data["top_of_atmosphere"][::5], y[::5], label="one hour in five"
                    ),
                    fits,
                ],
            ),
            Panel(
                "Error, floor and tolerance",
                degree_axis(degrees),
                Axis("mean squared error", 1000, 100_000, log=True),
                [errors, lambda tolerance: marks.level(tolerance, "tolerance", "τ")],
            ),
        ],
        [verdict],
    )
