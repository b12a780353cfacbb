"""To test a model, try to beat it (chapter 4)."""

from dataclasses import dataclass

import numpy as np

from course_lib._internal.arrays import Array, Indices


@dataclass(frozen=True)
class Challenge:
    """How a challenger did. Each number that ends in `_error` is a standard error.

    Parameters
    ----------
    reached, reached_error : float
        Its mean squared error.
    gain, gain_error : float
        The share of the model's error that it removed.
    agreement, agreement_error : float
        The correlation of its correction with the residual. This shows a trend on fewer rows than
        the gain does, since it does not mind a correction of the wrong size.
    """

    reached: float
    reached_error: float
    gain: float = 0.0
    gain_error: float = 0.0
    agreement: float = 0.0
    agreement_error: float = 0.0


def challenge(residual: Array, correction: Array, unit: Indices) -> Challenge:
    r"""Score a correction to a model's predictions, on rows that neither has seen (chapter 4).

    No predictor's risk is below the floor, so the challenger's error bounds the floor from above:

    .. math:: \text{floor} \le \mathbb{E}\big[(r - \psi(X))^2\big]

    Parameters
    ----------
    residual : array, (n,)
        The model's, :math:`r`.
    correction : array, (n,)
        What the challenger adds to each prediction, :math:`\psi`.
    unit : array of int, (n,)
        Rows that may be correlated share a number.

    Examples
    --------
    >>> import numpy as np
    >>> from course_lib.diagnostics.challenge import challenge
    >>> result = challenge(np.array([1.0, 3, 1, 3]), np.full(4, 2.0), unit=np.arange(4))
    >>> result.reached, result.gain
    (1.0, 0.8)
    """

    def error_of_sum(terms: Array) -> float:
        sums = np.bincount(unit, terms)
        return float(np.sqrt(len(sums)) * sums.std(ddof=1))

    before, after = residual**2, (residual - correction) ** 2
    reached = float(after.mean())
    reached_error = error_of_sum(after - reached) / len(after)
    if not (residual.any() and correction.any()):
        return Challenge(reached, reached_error)

    left = after.sum() / before.sum()
    gain_error = error_of_sum((after - left * before) / before.sum())
    scores = residual / np.linalg.norm(residual) * correction / np.linalg.norm(correction)
    # Each row also helped to make the others' corrections, which can double the variance.
    agreement_error = np.sqrt(2) * float(np.linalg.norm(np.bincount(unit, scores)))
    return Challenge(
        reached, reached_error, float(1 - left), gain_error, float(scores.sum()), agreement_error
    )
