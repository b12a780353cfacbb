"""Closures learned from a training run: the paper's two, and three from ample data."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from course_lib._internal.arrays import Array, as_columns, as_pairs, require_whole
from course_lib._internal.threads import single_threaded
from course_lib.fitting._machinery.orthogonal import orthonormalise
from course_lib.fitting.least_squares import fit_polynomial
from course_lib.lorenz96.bumps import fit_bumps
from course_lib.lorenz96.calibration import calibrate
from course_lib.lorenz96.reduced_model import Closure
from course_lib.lorenz96.system import Lorenz96

NAMES = ("paper-mean", "paper-stochastic", "mean", "stochastic", "calibrated")
APART = 0.5  # time between the snapshots that a regression is fitted to
STANDARD = Lorenz96()


def stencil(x: ArrayLike, reach: int = 1) -> Array:
    """(X_k−reach, ..., X_k+reach): one row for each k of each snapshot, like `forcing.ravel()`."""
    require_whole(reach, "reach")
    x = np.atleast_2d(x)
    columns = [np.roll(x, -offset, axis=-1).ravel() for offset in range(-reach, reach + 1)]
    return as_columns(np.column_stack(columns))


def stencil_pairs(x: Array, forcing: Array) -> tuple[Array, Array]:
    return as_pairs(stencil(x), np.ravel(forcing))


@single_threaded
def fit_scale(
    stencils: ArrayLike, residual: ArrayLike, degree: int = 2
) -> Callable[[Array], Array]:
    """The paper's (30): minimise the mean of log s + r² / 2s², with the mean frozen.

    log s is a polynomial with a light penalty. Off the data, s is capped at its range on them.
    """
    S, r = as_pairs(stencils, residual)
    if not r.any():
        raise ValueError("the residual is zero, so there is no scale to learn")
    features, Q = orthonormalise(S, degree)
    unit, penalty = np.sqrt(np.mean(r**2)), 0.01 * (features.degrees > 0)

    def loss_and_gradient(gamma: Array) -> tuple[float, Array]:
        log_s = Q @ gamma
        z2 = (r / unit) ** 2 * np.exp(-2 * log_s)
        loss = np.mean(log_s + z2 / 2) + penalty @ gamma**2
        return float(loss), Q.T @ (1 - z2) / len(r) + 2 * penalty * gamma

    gamma = minimize(loss_and_gradient, np.zeros(Q.shape[1]), jac=True).x
    low, high = (Q @ gamma).min(), (Q @ gamma).max()
    return lambda S: unit * np.exp((features(S) @ gamma).clip(low, high))


def fit_closure(name: str, *, seed: int, system: Lorenz96 = STANDARD) -> Closure:
    """Learn a closure from a training run of its own, which `seed` draws.

    The paper's are a cubic on 180 snapshots. The others are Gaussian bumps on 20,000. The two
    stochastic ones add new noise at each step, with a scale learned by likelihood. The calibrated
    one has noise with a memory, chosen to match the climate of the training run.
    """
    if name not in NAMES:
        raise ValueError(f"name must be one of {', '.join(NAMES)}, not {name!r}")
    mean: Callable[[Array], Array]
    if name.startswith("paper"):
        run = system.simulate(300 * APART, seed=seed, interval=APART)
        states = run.x[:180]
        S, C = stencil_pairs(states, run.forcing[:180])
        mean = fit_polynomial(S, C, degree=3).predict
    else:
        run = system.simulate(10_000, seed=seed)
        states = run.x[::10]
        S, C = stencil_pairs(states, run.forcing[::10])
        mean = fit_bumps(S, C, seed).predict
    if name.endswith("mean"):
        return Closure(mean, states, system=system)
    residual = C - mean(S)
    if name.endswith("stochastic"):
        return Closure(mean, states, fit_scale(S, residual), system=system)
    std = residual.std()
    closure = Closure(mean, states, lambda S: np.full(len(S), std), dt=0.01, system=system)
    return calibrate(closure, run.x, seed)
