"""Choose a polynomial by cross-validation: its degree, and whether it takes the inputs' ranks."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, Indices, as_columns
from course_lib._internal.frames import Encoding
from course_lib.bases import affordable_degree
from course_lib.fitting.least_squares import DegreePath, Fit, fit_degree_path

MAX_DEGREE = 20
MAX_COEFFICIENTS = 130
ROWS_PER_COEFFICIENT = 4
FOLDS = 5
AMPLE_ROWS = 20_000  # from here on, one fold is enough to choose by


@dataclass(frozen=True)
class Inputs:
    """Inputs as the polynomial sees them. It is wild outside its data, so they are held inside."""

    training: Array
    ranked: bool

    def __call__(self, x: ArrayLike) -> Array:
        x = as_columns(x)
        if x.shape[1] != self.training.shape[1]:
            raise ValueError(f"the fit has {self.training.shape[1]} input(s), not {x.shape[1]}")
        if self.ranked:
            return np.column_stack([*map(_ranks, x.T, self.training.T)])
        return _inside(x, self.training)


@dataclass(frozen=True)
class ChosenPolynomial:
    inputs: Inputs
    fit: Fit
    encoding: Encoding | None

    def __call__(self, x: ArrayLike) -> Array:
        x = self.encoding(x) if self.encoding else x
        return self.fit.predict(self.inputs(x))

    def __str__(self) -> str:
        inputs = "the inputs' ranks" if self.inputs.ranked else "the inputs"
        return f"a polynomial of degree {self.fit.degree} in {inputs}"


def choose_polynomial(
    x: Array, y: Array, unit: Indices, encoding: Encoding | None
) -> ChosenPolynomial:
    """Rows that share a `unit` stay in one fold. `encoding` is what made x from a data frame."""
    fold = np.unique(unit, return_inverse=True)[1] % FOLDS
    folds = [fold == k for k in np.unique(fold)]
    if len(y) >= AMPLE_ROWS:
        folds = folds[:1]
    fewest_rows = min(np.sum(~held) for held in folds)
    budget = np.clip(fewest_rows // ROWS_PER_COEFFICIENT, 1, MAX_COEFFICIENTS)
    top = affordable_degree(x.shape[1], budget, MAX_DEGREE)

    versions = [Inputs(x, ranked) for ranked in (False, True)]
    errors = [_cross_validate(inputs(x), y, folds, top) for inputs in versions]
    best = int(np.argmin([by_degree.min() for by_degree in errors]))
    # Of the degrees that are as good as the best, to within the noise, take the lowest.
    noise = 0.5 / np.sqrt(len(y))
    good = errors[best] <= errors[best].min() * (1 + noise)
    path = _longest_path(versions[best](x), y, int(good.argmax()))
    return ChosenPolynomial(versions[best], path[-1], encoding)


def _inside(x: Array, training: Array) -> Array:
    return x.clip(training.min(axis=0), training.max(axis=0))


def _ranks(values: Array, training: Array) -> Array:
    levels, counts = np.unique(training, return_counts=True)
    return np.interp(values, levels, np.cumsum(counts) - counts / 2)


def _cross_validate(x: Array, y: Array, folds: list[np.ndarray], top: int) -> Array:
    errors = []
    for held in folds:
        path = _longest_path(x[~held], y[~held], top)
        errors.append(path.mean_squared_errors(_inside(x[held], x[~held]), y[held]))
    length = min(map(len, errors))
    sizes = [held.sum() for held in folds]
    return np.average([by_degree[:length] for by_degree in errors], axis=0, weights=sizes)


def _longest_path(x: Array, y: Array, top: int) -> DegreePath:
    """Outliers or a constant input can rule out the higher degrees."""
    for degree in range(top, 0, -1):
        try:
            return fit_degree_path(x, y, degree)
        except ValueError:
            continue
    return fit_degree_path(x, y, 0)
