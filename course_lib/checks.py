"""Two helpers for the checks in an assignment."""

from typing import Any

import numpy as np


def close(answer: Any, expected: Any, tolerance: float = 1e-6) -> bool:
    """Are these the same numbers, in the same shape? The tolerance is absolute and relative."""
    try:
        answer, expected = np.asarray(answer, dtype=float), np.asarray(expected, dtype=float)
    except (TypeError, ValueError):
        return False
    same_shape = answer.shape == expected.shape or answer.size == expected.size == 1
    return same_shape and bool(np.allclose(answer, expected, rtol=tolerance, atol=tolerance))


def passed() -> None:
    print("The public checks pass. Hidden checks remain, on inputs that you have not seen.")
