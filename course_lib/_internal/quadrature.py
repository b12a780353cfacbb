"""Gauss–Legendre quadrature. NumPy's `leggauss` takes n³ steps, which would slow every import."""

import numpy as np

from course_lib._internal.arrays import Array

NEWTON_STEPS = 3  # enough for full precision from this start, for n in the hundreds or more


def gauss_legendre(n: int) -> tuple[Array, Array]:
    """Nodes and weights for a mean over [-1, 1]. The nodes are the roots of Legendre's P_n."""
    x = -np.cos(np.pi * (np.arange(n) + 0.75) / (n + 0.5))
    for _ in range(NEWTON_STEPS):
        value, slope = _value_and_slope(x, n)
        x -= value / slope
    _, slope = _value_and_slope(x, n)
    return x, 1 / ((1 - x**2) * slope**2)


def _value_and_slope(x: Array, n: int) -> tuple[Array, Array]:
    previous, value = np.ones_like(x), x
    for k in range(2, n + 1):
        previous, value = value, ((2 * k - 1) * x * value - (k - 1) * previous) / k
    return value, n * (previous - x * value) / (1 - x**2)
