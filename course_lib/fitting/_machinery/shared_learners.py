"""Learners that are trained once for all the components of an output, however many there are."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np

from course_lib._internal.arrays import Array
from course_lib._internal.threads import one_thread_here
from course_lib.fitting._machinery.preparation import Standardiser, preparation
from course_lib.fitting._machinery.units import Units

MOST_ROWS = 20_000  # that a learner trains on
MOST_SQUARED = 20  # inputs, for all their products to be features
PATTERNS = 24  # the leading principal components, which are all that the slow learners predict
NETWORK_ROWS = 1000
PENALTIES = np.logspace(-10, 3, 27)  # for each row


def leading(columns: Array, count: int) -> Array:
    """The scores on the first few principal components."""
    centred = columns - columns.mean(axis=0)
    return centred @ _patterns(centred[:MOST_ROWS], count).T


def cross_fit_together(
    X: Array, Y: Array, units: Units, coded: Sequence[int] = (), *, is_residual: bool = False
) -> Array:
    """Each learner's predictions for held-out rows, (k, n, learners). Y is standardised."""
    standardiser = Standardiser.of(X[units.shuffled[:MOST_ROWS]])
    predictions = None
    for fold in range(units.fold.max() + 1):
        held = units.fold == fold
        rows = units.shuffled[~held[units.shuffled]][:MOST_ROWS]
        by_level = leading(Y[rows], 1)[:, 0] if coded else Y[rows, 0]
        prepare, Z = preparation(standardiser, False, coded, X[rows], by_level, units.code[rows])
        with warnings.catch_warnings(action="ignore"), one_thread_here():  # of not converging
            learned = np.array(list(_learn(Z, Y[rows], prepare(X[held]), fold, is_residual)))
        if predictions is None:
            predictions = np.empty((*Y.T.shape, len(learned)))
        predictions[:, held] = learned.T
    assert predictions is not None
    return predictions


def _learn(Z: Array, Y: Array, new: Array, seed: int, is_residual: bool) -> Iterator[Array]:
    """A line, and then each other learner on what the line leaves."""
    from sklearn.ensemble import ExtraTreesRegressor
    from sklearn.preprocessing import PolynomialFeatures, SplineTransformer

    from course_lib.fitting._machinery.learners import network

    fitted, line = _ridge(Z, Y, new)
    yield line
    rest = Y - fitted
    bases = [SplineTransformer(int(np.clip(200 // Z.shape[1], 2, 12)), degree=2)]
    if Z.shape[1] <= MOST_SQUARED and not is_residual:
        bases.append(PolynomialFeatures(2))
    for basis in bases:
        yield line + _ridge(basis.fit_transform(Z), rest, basis.transform(new))[1]
    if is_residual:
        return
    patterns = _patterns(rest, PATTERNS)
    scores = rest @ patterns.T
    size = scores.std() or 1.0
    trees = ExtraTreesRegressor(16, min_samples_leaf=4, max_features="sqrt", random_state=seed)
    models = [trees.fit(Z, scores / size)]
    if len(Y) >= NETWORK_ROWS:
        models.append(network(Z, scores / size, seed))
    for model in models:
        yield line + size * model.predict(new).reshape(len(new), -1) @ patterns


def _ridge(features: Array, Y: Array, new: Array) -> tuple[Array, Array]:
    """Fitted and new values. Generalised cross-validation picks a penalty for each column.

    One factorisation serves every column and penalty, at a tenth of the time of `RidgeCV`.
    """
    n, centre, mean = len(Y), features.mean(axis=0), Y.mean(axis=0)
    F, Y = features - centre, Y - mean
    eigenvalues, V = np.linalg.eigh(F.T @ F)
    eigenvalues, overlaps = eigenvalues.clip(0), V.T @ (F.T @ Y)
    inverse = 1 / (eigenvalues + n * PENALTIES[:, None])
    left = np.sum(Y**2, axis=0) - (inverse * (2 - inverse * eigenvalues)) @ overlaps**2
    freedom = np.maximum(n - 1 - inverse @ eigenvalues, 0)
    allowed = freedom > n / 4  # nearer to interpolation the criterion is unreliable
    best = np.argmin(left[allowed] / freedom[allowed, None] ** 2, axis=0)
    beta = V @ (inverse[allowed][best].T * overlaps)
    return mean + F @ beta, mean + (new - centre) @ beta


def _patterns(centred: Array, count: int) -> Array:
    from sklearn.utils.extmath import randomized_svd

    return randomized_svd(centred, min(count, *centred.shape), n_iter=2, random_state=0)[2]
