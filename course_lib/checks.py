"""Two helpers for the checks in an assignment."""

from typing import Any

import numpy as np


def close(answer: Any, expected: Any, tolerance: float = 1e-6) -> bool:
    r"""Are these the same numbers, in the same shape? Every assignment's checks use it.

    .. math:: |a - b| \le \text{tolerance} \times (1 + |b|)

    Parameters
    ----------
    answer, expected : number or array
        The values :math:`a` and :math:`b`. A single number may come in any shape.
    tolerance : float
        Both an absolute and a relative allowance.

    Examples
    --------
    >>> from course_lib.checks import close
    >>> close([0.1 + 0.2, 1], [0.3, 1])
    True
    >>> close(1, [1, 1])  # nothing is broadcast
    False
    """
    try:
        answer, expected = np.asarray(answer, dtype=float), np.asarray(expected, dtype=float)
    except (TypeError, ValueError):
        return False
    same_shape = answer.shape == expected.shape or answer.size == expected.size == 1
    return same_shape and bool(np.allclose(answer, expected, rtol=tolerance, atol=tolerance))


def passed() -> None:
    """Say that a cell of public checks has reached its end."""
    print("The public checks pass. Hidden checks remain, on inputs that you have not seen.")
