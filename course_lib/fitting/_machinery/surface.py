"""A quick challenger for two or three inputs, and the test of whether a quick one is enough."""

import numpy as np
from scipy import linalg
from scipy.spatial import KDTree

from course_lib._internal.arrays import Array, Indices
from course_lib.bases import Box, affordable_degree, exponents, legendre
from course_lib.fitting._machinery.smoother import cross_fit_curves
from course_lib.fitting._machinery.units import Units

MOST_COEFFICIENTS, MOST_DEGREE = 220, 14
ROWS_PER_COEFFICIENT = 10
MOST_ASKED = 10_000  # rows whose neighbours are looked up
MAY_REMAIN = 0.03  # of a quick challenger's error, beside chance
SHARP = 0.05  # the standard error that the test needs, to be of any use


def cross_fit_surface(X: Array, y: Array, fold: Indices) -> Array:
    """The best polynomial in the inputs or their ranks, and then a curve along each input."""
    budget = min(len(y) // ROWS_PER_COEFFICIENT, MOST_COEFFICIENTS)
    degree = affordable_degree(X.shape[1], budget, MOST_DEGREE)
    fits = np.hstack([_each_degree(u, y, fold, degree) for u in (Box.around(X)(X), _ranks(X))])
    values = fits[:, np.square(fits - y[:, None]).sum(axis=0).argmin()]
    for column in X.T:
        bent = values + cross_fit_curves(column, y - values, fold)[1]
        values = min(values, bent, key=lambda fit: np.sum((y - fit) ** 2))
    return values


def is_enough(X: Array, residual: Array, units: Units) -> bool:
    """Are the residuals of neighbours no more alike than by chance? y has variance 1."""
    if np.mean(residual**2) < 1e-8:
        return True
    if X.shape[1] == 1:
        order = np.argsort(X[:, 0])
        rows, nearest, sure = order[1:], order[:-1], 4.0
    else:
        u, rows, sure = _ranks(X), units.shuffled[:MOST_ASKED], 3.0
        nearest = KDTree(u).query(u[rows], k=2)[1]
        nearest = np.where(nearest[:, 0] == rows, nearest[:, 1], nearest[:, 0])
    apart = units.code[rows] != units.code[nearest]
    products = residual[rows[apart]] * residual[nearest[apart]]
    total, chance = np.sum(residual[rows] ** 2), np.linalg.norm(products)
    # With one input, no other learner would do much better where the test is blunt.
    can_tell = X.shape[1] == 1 or (chance < SHARP * total and apart.mean() > 1 / 2)
    return bool(can_tell and products.sum() <= MAY_REMAIN * total + sure * chance)


def _ranks(X: Array) -> Array:
    """From −1 to 1."""
    ordered = np.sort(X, axis=0)
    pairs = zip(ordered.T, X.T, strict=True)
    twice = [np.searchsorted(o, x, "left") + np.searchsorted(o, x, "right") for o, x in pairs]
    return np.column_stack(twice) / len(X) - 1


def _each_degree(u: Array, y: Array, fold: Indices, degree: int) -> Array:
    """Held-out predictions, with a column for each degree from 0 up."""
    Phi = legendre(u, degree)
    used = exponents(u.shape[1], degree).sum(axis=1)[:, None] <= np.arange(degree + 1)
    gram, overlap = Phi.T @ Phi, Phi.T @ y
    gram += 1e-10 * len(y) * np.eye(len(gram))  # on discrete inputs, polynomials repeat
    predictions = np.empty((len(y), degree + 1))
    for k in range(fold.max() + 1):
        held = fold == k
        part = Phi[held]
        L = linalg.cholesky(gram - part.T @ part, lower=True)
        # In the orthonormal features that L gives, a lower degree just keeps fewer coefficients.
        beta = linalg.solve_triangular(L, overlap - part.T @ y[held], lower=True)
        predictions[held] = part @ linalg.solve_triangular(L.T, beta[:, None] * used)
    return predictions
