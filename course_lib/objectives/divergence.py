"""Entropy, cross-entropy and KL divergence, for densities tabulated on a grid (chapter 6).

They take logarithms of densities, because a narrow Gaussian's tail rounds to zero otherwise.
"""

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, as_vector


def cross_entropy(log_truth: ArrayLike, log_model: ArrayLike, grid: ArrayLike) -> float:
    r"""The mean negative log-likelihood of a model q, on data from ρ (chapter 6).

    .. math:: -\int \rho(y) \log q(y)\,dy

    Parameters
    ----------
    log_truth, log_model : array
        :math:`\log\rho` and :math:`\log q` on the grid.
    grid : array
        Increasing values of y, wide and fine enough for :math:`\rho` to integrate to 1.

    Examples
    --------
    >>> import numpy as np
    >>> import course_lib as cl
    >>> y = np.linspace(-10, 10, 2001)
    >>> log_truth = -(y**2) / 2 - np.log(2 * np.pi) / 2
    >>> log_model = -((y - 1) ** 2) / 2 - np.log(2 * np.pi) / 2
    >>> round(cl.cross_entropy(log_truth, log_model, y), 3)
    1.919
    """
    y = as_vector(grid, "grid")
    log_rho = _on_grid(log_truth, y, "log_truth")
    log_q = _on_grid(log_model, y, "log_model")
    rho = np.exp(log_rho)
    mass = np.trapezoid(rho, y)
    if abs(mass - 1) > 1e-3:
        raise ValueError(
            f"the true density integrates to {mass:.4g} on this grid, not 1; "
            "pass its logarithm, on an increasing grid that is wide and fine enough"
        )
    if np.any(np.isneginf(log_q) & ~np.isneginf(log_rho)):  # the model rules out what can happen
        return np.inf
    integrand = rho * np.where(rho > 0, log_q, 0)  # 0 log 0 = 0
    return float(-np.trapezoid(integrand, y))


def entropy(log_truth: ArrayLike, grid: ArrayLike) -> float:
    r"""The least negative log-likelihood that any model can have (Definition 6.2, in chapter 6).

    .. math:: H(\rho) = -\int \rho(y) \log \rho(y)\,dy

    Parameters
    ----------
    log_truth : array
        :math:`\log\rho` on the grid.
    grid : array
        Increasing values of y, wide and fine enough for :math:`\rho` to integrate to 1.

    Examples
    --------
    >>> import numpy as np
    >>> import course_lib as cl
    >>> y = np.linspace(-10, 10, 2001)
    >>> log_truth = -(y**2) / 2 - np.log(2 * np.pi) / 2
    >>> round(cl.entropy(log_truth, y), 3)
    1.419
    """
    return cross_entropy(log_truth, log_truth, grid)


def kl_divergence(log_truth: ArrayLike, log_model: ArrayLike, grid: ArrayLike) -> float:
    r"""How much worse a model q scores than the truth ρ (Definition 6.2, in chapter 6).

    .. math:: \mathrm{KL}(\rho \,\Vert\, q) = \int \rho(y) \log \frac{\rho(y)}{q(y)}\,dy

    Parameters
    ----------
    log_truth, log_model : array
        :math:`\log\rho` and :math:`\log q` on the grid.
    grid : array
        Increasing values of y, wide and fine enough for :math:`\rho` to integrate to 1.

    Examples
    --------
    >>> import numpy as np
    >>> import course_lib as cl
    >>> y = np.linspace(-10, 10, 2001)
    >>> log_truth = -(y**2) / 2 - np.log(2 * np.pi) / 2
    >>> log_model = -((y - 1) ** 2) / 2 - np.log(2 * np.pi) / 2
    >>> round(cl.kl_divergence(log_truth, log_model, y), 3)
    0.5
    """
    return cross_entropy(log_truth, log_model, grid) - entropy(log_truth, grid)


def _on_grid(log_density: ArrayLike, y: Array, name: str) -> Array:
    values = np.asarray(log_density, dtype=float).reshape(-1)
    if values.shape != y.shape or not (values < np.inf).all():
        raise ValueError(f"{name} needs a number (or -inf) for each of the {len(y)} grid points")
    return values
