"""The learners of a stack. Each takes standardised rows in random order, and has a `predict`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn import ensemble, linear_model
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer

from course_lib._internal.arrays import Array
from course_lib.fitting._machinery.gaussian_process import fit_gaussian_process

SMALL = 2500  # rows
HUGE = 200_000  # rows, past which only the learners that predict quickly are used
PENALTIES = np.logspace(-8, 4, 13)


class Learner(NamedTuple):
    name: str
    fit: Callable[[Array, Array, int], Any]  # from X, y and a seed
    most_rows: int  # that it trains on, which bounds its time
    tame: bool = False  # does it want long-tailed inputs drawn in?


def learners_for(rows: int, features: int) -> list[Learner]:
    """Slowest first, so that the cores finish together."""
    width = max(features, 10)
    many = [
        (rows >= 1000, Learner("a network", network, 600_000 // (width + 10), tame=True)),
        (rows <= HUGE, Learner("extra trees", extra_trees, 300_000 // width)),
        (True, Learner("boosted trees", boosted_trees, 3_000_000 // width)),
        (rows <= 30_000, Learner("a Gaussian process", process, 8000, tame=True)),
        (features <= 20, Learner("a quadratic", quadratic, 20_000)),
        (rows <= 30_000, Learner("a sum of curves", additive, 200_000 // width)),
        (features > 10, Learner("a sparse line", sparse_line, 20_000)),
        (True, Learner("a line", line, 1_000_000 // width)),
    ]
    return [learner for used, learner in many if used]


def learners_for_a_residual(rows: int, features: int) -> list[Learner]:
    """A residual is mostly noise, so these are small."""
    width = max(features, 10)
    return [
        Learner("a few boosted trees", few_trees, 2_000_000 // width),
        Learner("a line", line, 1_000_000 // width),
    ]


def line(X: Array, y: Array, seed: int) -> Any:
    return linear_model.RidgeCV(PENALTIES).fit(X, y)


def sparse_line(X: Array, y: Array, seed: int) -> Any:
    return linear_model.LassoCV(alphas=np.geomspace(0.5, 0.002, 12), cv=3, tol=1e-3).fit(X, y)


def quadratic(X: Array, y: Array, seed: int) -> Any:
    return make_pipeline(PolynomialFeatures(2), linear_model.RidgeCV(PENALTIES)).fit(X, y)


def additive(X: Array, y: Array, seed: int) -> Any:
    knots = int(np.clip(300 // X.shape[1], 2, 7))
    splines = SplineTransformer(knots, degree=2, extrapolation="linear")
    return make_pipeline(splines, linear_model.RidgeCV(PENALTIES[4:])).fit(X, y)


def process(X: Array, y: Array, seed: int) -> Any:
    return fit_gaussian_process(X, y)


def extra_trees(X: Array, y: Array, seed: int) -> Any:
    trees, leaf = (80, 1) if len(y) <= SMALL else (32, 2)
    share = 1.0 if X.shape[1] <= 3 else 0.7 if X.shape[1] <= 30 else 0.3
    forest = ensemble.ExtraTreesRegressor(
        trees, min_samples_leaf=leaf, max_features=share, random_state=seed
    )
    return forest.fit(X, y)


def boosted_trees(X: Array, y: Array, seed: int) -> Any:
    if len(y) <= SMALL:  # too few rows to spare any for stopping early
        return ensemble.GradientBoostingRegressor(
            n_estimators=300,
            learning_rate=0.1,
            max_depth=5,
            subsample=0.7,
            max_features=0.4 if X.shape[1] <= 30 else 0.2,
            random_state=seed,
        ).fit(X, y)
    return ensemble.HistGradientBoostingRegressor(
        max_iter=200 if len(y) < 50_000 else 120,
        learning_rate=0.12 if len(y) < 50_000 else 0.2,
        max_leaf_nodes=31 if len(y) < 50_000 else 63,
        min_samples_leaf=10,
        max_bins=255 if X.shape[1] <= 30 else 63,
        early_stopping=True,
        validation_fraction=0.08,
        random_state=seed,
    ).fit(X, y)


def few_trees(X: Array, y: Array, seed: int) -> Any:
    return ensemble.HistGradientBoostingRegressor(
        max_iter=50,
        learning_rate=0.15,
        max_leaf_nodes=12,
        max_bins=63,
        early_stopping=len(y) > SMALL,
        random_state=seed,
    ).fit(X, y)


@dataclass(frozen=True)
class SinglePrecision:
    """A network is twice as fast with 32-bit numbers."""

    model: Any

    def predict(self, X: Array) -> Array:
        return self.model.predict(X.astype(np.float32))


def network(X: Array, y: Array, seed: int) -> Any:
    """Large steps, and then small ones to settle."""
    X, y = X.astype(np.float32), y.astype(np.float32)
    passes = int(np.clip(150_000 // len(y), 12, 60))
    model = MLPRegressor(
        hidden_layer_sizes=(64, 32), alpha=0.01, batch_size=min(200, len(y)), random_state=seed
    )
    for rate, count in [(0.01, passes), (0.001, passes // 4)]:
        model.set_params(learning_rate_init=rate, max_iter=count, warm_start=True).fit(X, y)
    return SinglePrecision(model)
