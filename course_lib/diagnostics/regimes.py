"""The paper's Table 1: two questions, four regimes."""

from enum import StrEnum

from course_lib._internal.arrays import require_between


class Regime(StrEnum):
    UNDERFIT = "I"
    REFINE = "I'"
    ADEQUATE = "II"
    BARRIER = "III"
    INCONCLUSIVE = "inconclusive"

    @property
    def headline(self) -> str:
        return {
            Regime.UNDERFIT: "Regime I (improve the model)",
            Regime.REFINE: "Regime I′ (refine if you wish)",
            Regime.ADEQUATE: "Regime II (adequate)",
            Regime.BARRIER: "Regime III (the barrier)",
            Regime.INCONCLUSIVE: "Inconclusive",
        }[self]


def classify(structure: bool | None, mean_square: float, tolerance: float) -> Regime:
    """`structure` says whether the residual has any, and is None if the data cannot tell."""
    if structure is None:
        return Regime.INCONCLUSIVE
    if structure:
        return Regime.REFINE if mean_square <= tolerance else Regime.UNDERFIT
    return Regime.ADEQUATE if mean_square <= tolerance else Regime.BARRIER


def require_thresholds(tolerance: float, epsilon: float) -> None:
    require_between(tolerance, "tolerance (a mean squared error)", 0)
    require_between(epsilon, "epsilon (a share of the residual)", 0, 1, strict=True)
