"""Entropy, cross-entropy and KL divergence, for densities tabulated on a grid.

They take logarithms of densities, because a narrow Gaussian's tail rounds to zero otherwise.
"""

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, as_vector


def cross_entropy(log_truth: ArrayLike, log_model: ArrayLike, grid: ArrayLike) -> float:
    """−∫ ρ log q: the mean negative log-likelihood of the model q on data from ρ."""
    y = as_vector(grid, "grid")
    log_rho, log_q = _on_grid(log_truth, y, "log_truth"), _on_grid(log_model, y, "log_model")
    rho = np.exp(log_rho)
    mass = np.trapezoid(rho, y)
    if abs(mass - 1) > 1e-3:
        raise ValueError(
            f"the true density integrates to {mass:.4g} on this grid, not 1; "
            "pass its logarithm, on an increasing grid that is wide and fine enough"
        )
    if np.any(np.isneginf(log_q) & ~np.isneginf(log_rho)):
        return np.inf
    return float(-np.trapezoid(rho * np.where(rho > 0, log_q, 0), y))


def entropy(log_truth: ArrayLike, grid: ArrayLike) -> float:
    """H(ρ) = −∫ ρ log ρ."""
    return cross_entropy(log_truth, log_truth, grid)


def kl_divergence(log_truth: ArrayLike, log_model: ArrayLike, grid: ArrayLike) -> float:
    """KL(ρ ‖ q) = ∫ ρ log(ρ / q)."""
    return cross_entropy(log_truth, log_model, grid) - entropy(log_truth, grid)


def _on_grid(log_density: ArrayLike, y: Array, name: str) -> Array:
    values = np.asarray(log_density, dtype=float).reshape(-1)
    if values.shape != y.shape or not (values < np.inf).all():
        raise ValueError(f"{name} needs a number (or -inf) for each of the {len(y)} grid points")
    return values
