"""The paper's Table 1: two questions, four regimes (chapter 4)."""

from enum import StrEnum


class Regime(StrEnum):
    """Where a model stands (Table 4.1). A regime equals its name as text, such as ``"III"``."""

    UNDERFIT = "I"
    REFINE = "I'"
    ADEQUATE = "II"
    BARRIER = "III"
    INCONCLUSIVE = "inconclusive"

    @property
    def headline(self) -> str:
        """Its name, with what it means."""
        return {
            Regime.UNDERFIT: "Regime I (improve the model)",
            Regime.REFINE: "Regime I' (refine if you wish)",
            Regime.ADEQUATE: "Regime II (adequate)",
            Regime.BARRIER: "Regime III (the barrier)",
            Regime.INCONCLUSIVE: "Inconclusive",
        }[self]


def classify(structure: bool | None, mean_square: float, tolerance: float) -> Regime:
    """Place a model by the two questions of Table 4.1 (chapter 4).

    Parameters
    ----------
    structure : bool or None
        Is there any in the residual? None, if the data cannot tell.
    mean_square : float
        The model's mean squared error.
    tolerance : float
        The mean squared error that the task can accept.

    Examples
    --------
    >>> from course_lib.diagnostics.regimes import classify
    >>> print(classify(structure=False, mean_square=0.3, tolerance=0.1))
    III
    """
    if structure is None:
        return Regime.INCONCLUSIVE
    if structure:
        return Regime.REFINE if mean_square <= tolerance else Regime.UNDERFIT
    return Regime.ADEQUATE if mean_square <= tolerance else Regime.BARRIER
