"""Closures learned from a training run: the paper's two, and three from ample data (chapter 12)."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from course_lib._internal.arrays import Array, as_columns, as_pairs, require_whole
from course_lib._internal.threads import single_threaded
from course_lib.fitting._machinery.orthogonal import orthonormalise
from course_lib.fitting.least_squares import Fit, fit_polynomial
from course_lib.lorenz96._machinery.called_runs import ring_stencils
from course_lib.lorenz96._machinery.running import long_step
from course_lib.lorenz96._machinery.tables import constant
from course_lib.lorenz96._machinery.true_runs import true_run
from course_lib.lorenz96.bumps import fit_bumps
from course_lib.lorenz96.calibration import calibrate
from course_lib.lorenz96.reduced_model import Closure
from course_lib.lorenz96.system import Lorenz96

NAMES = ("paper-mean", "paper-stochastic", "mean", "stochastic", "calibrated")
APART = 0.5  # time between the snapshots that a regression is fitted to
CLOSER = 0.15  # for the calibrated closure, whose timing shows the sampling error of its mean
PAPERS_RUN = 300 * APART  # its first 180 snapshots are for training, and the next 60 for diagnosis
PAPERS_TRAINING, PAPERS_DIAGNOSIS = slice(180), slice(180, 240)
LONG_RUN = 10_000  # time units
PENALTY = 0.01  # on the square of each coefficient of log s, but for the constant
STANDARD = Lorenz96()


def stencil(x: ArrayLike, reach: int = 1) -> Array:
    r"""What a closure sees: each slow variable with its neighbours (chapter 11).

    .. math:: S_k = (X_{k-1},\, X_k,\, X_{k+1})

    There is one row for each k of each snapshot, in the order of ``forcing.ravel()``.

    Parameters
    ----------
    x : array, (K,) or (snapshots, K)
    reach : int
        How many neighbours on each side.

    Examples
    --------
    >>> from course_lib import lorenz96
    >>> lorenz96.stencil([1, 2, 3, 4])[:2]
    array([[4., 1., 2.],
           [1., 2., 3.]])
    """
    require_whole(reach, "reach")
    return as_columns(ring_stencils(np.atleast_2d(x), reach))


def stencil_pairs(x: Array, forcing: Array) -> tuple[Array, Array]:
    r"""The inputs and outputs of the regression that learns a closure (chapter 11).

    .. math:: (S_k,\ C_k) \quad \text{for each site } k \text{ of each snapshot}

    Parameters
    ----------
    x, forcing : array, (snapshots, K)

    Examples
    --------
    >>> from course_lib import lorenz96
    >>> run = lorenz96.Lorenz96().simulate(5, seed=0)
    >>> S, C = lorenz96.stencil_pairs(run.x, run.forcing)
    >>> S.shape, C.shape
    ((800, 3), (800,))
    """
    return as_pairs(stencil(x), np.ravel(forcing))


@single_threaded
def fit_scale(
    stencils: ArrayLike, residual: ArrayLike, degree: int = 2
) -> Callable[[Array], Array]:
    r"""Learn the size of the noise by likelihood, with the mean frozen (chapter 12).

    .. math:: \min_s\ \frac1n \sum_i \left[\log s(S_i) + \frac{r_i^2}{2\,s(S_i)^2}\right]

    This is the paper's (30). It returns the function s, which is held to its range on the data.

    Parameters
    ----------
    stencils : array, (n, 3)
    residual : array, (n,)
    degree : int
        Of the polynomial log s, which has a light penalty.

    Examples
    --------
    >>> from course_lib import lorenz96
    >>> scale = lorenz96.fit_scale(lorenz96.stencil([1, 2, 3, 4]), [2, -2, 2, -2], degree=0)
    >>> scale([[0, 0, 0]])
    array([2.])
    """
    S, r = as_pairs(stencils, residual)
    if not r.any():
        raise ValueError("the residual is zero, so there is no scale to learn")
    features, Q = orthonormalise(S, degree)
    unit = np.sqrt(np.mean(r**2))
    penalty = np.where(features.degrees > 0, PENALTY, 0)

    def loss_and_gradient(gamma: Array) -> tuple[float, Array]:
        log_s = Q @ gamma
        z2 = (r / unit) ** 2 * np.exp(-2 * log_s)
        loss = np.mean(log_s + z2 / 2) + penalty @ gamma**2
        gradient = Q.T @ (1 - z2) / len(r) + 2 * penalty * gamma
        return float(loss), gradient

    gamma = minimize(loss_and_gradient, np.zeros(Q.shape[1]), jac=True).x
    log_s = Q @ gamma
    return partial(_capped_scale, Fit(degree, features, gamma), log_s.min(), log_s.max(), unit)


def fit_closure(name: str, *, seed: int, system: Lorenz96 = STANDARD) -> Closure:
    r"""Learn a closure from a training run of its own (chapter 12).

    .. math:: C_k = \hat f(S_k) + s(S_k)\,\xi_k

    Parameters
    ----------
    name : str
        "paper-mean" and "paper-stochastic" fit a cubic to 180 snapshots. "mean" and
        "stochastic" fit Gaussian bumps to 20,000, and "calibrated" to 66,667. The two stochastic
        ones add new noise at each step, with a scale learned by likelihood. The calibrated one
        has noise with a memory, chosen to match the climate of the training run.
    seed : int
        Draws the training run.
    system : Lorenz96

    Examples
    --------
    >>> from course_lib import lorenz96
    >>> lorenz96.fit_closure("paper-mean", seed=0).states.shape
    (180, 8)
    """
    if name not in NAMES:
        raise ValueError(f"name must be one of {', '.join(NAMES)}, not {name!r}")
    if name.startswith("paper"):
        run = true_run(system, PAPERS_RUN, seed, APART)
        kept = PAPERS_TRAINING
    else:
        run = true_run(system, LONG_RUN, seed)
        kept = slice(None, None, round((CLOSER if name == "calibrated" else APART) / run.interval))
    states = run.x[kept]
    S, C = stencil_pairs(states, run.forcing[kept])
    fit = fit_polynomial(S, C, degree=3) if name.startswith("paper") else fit_bumps(S, C, seed)
    if name == "paper-mean":
        return Closure(fit.predict, states, system=system)
    # With no fast variables, and no noise that is new at each step, the step can be much longer.
    smooth = Closure(fit.predict, states, dt=long_step(states, least=2), system=system)
    if name == "mean":
        return smooth

    residual = C - fit.predict(S)
    if name.endswith("stochastic"):
        return Closure(fit.predict, states, fit_scale(S, residual), system=system)

    # The calibration also takes up the small error of a step that is twice as long again.
    dt = long_step(states, least=1)
    return calibrate(replace(smooth, scale=partial(constant, residual.std()), dt=dt), run.x, seed)


def _capped_scale(log_s: Fit, low: float, high: float, unit: float, stencils: Array) -> Array:
    return unit * np.exp(log_s.predict(stencils).clip(low, high))
