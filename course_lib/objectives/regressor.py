"""`fit_conditional` as a scikit-learn estimator (chapter 13)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from course_lib._internal.arrays import Array, Seed, require_same_rows
from course_lib._internal.frames import has_output, outputs_with_gaps
from course_lib.objectives._machinery.few_rows import LineWithNoise
from course_lib.objectives._machinery.rows import MIN_ROWS, as_table, warn
from course_lib.objectives.conditional import fit_conditional
from course_lib.objectives.model import LearnedLaw

LEAST_ROWS = 3


class ConditionalRegressor(RegressorMixin, BaseEstimator):
    """Learns the law of y given x, and predicts its mean. The law itself is `model_`.

    Under 30 rows, which `fit_conditional` refuses, it warns and fits a line with noise of one size.

    Parameters
    ----------
    objective : str
        As for `fit_conditional`.
    random_state : int, numpy.random.RandomState or None

    Examples
    --------
    >>> import course_lib as cl
    >>> x, y = cl.laws.skewed().sample(500, seed=0)
    >>> regressor = cl.ConditionalRegressor().fit(x[:, None], y)
    >>> regressor.predict([[0.5]]).shape, regressor.quantile([[0.5]], [0.05, 0.95]).shape
    ((1,), (1, 2))
    """

    def __init__(self, objective: str = "auto", *, random_state: Any = 0) -> None:
        self.objective = objective
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> "ConditionalRegressor":
        """X is an array (n, d) or a data frame, which may hold text, dates and gaps."""
        if y is None:
            raise ValueError("this estimator requires y to be passed, but the target y is None")
        X, y = self._checked(X, fitting=True), outputs_with_gaps(column_or_1d(y, warn=True))
        require_same_rows(X=X, y=y)
        self.model_: LearnedLaw
        if (rows := np.sum(~np.isnan(y))) >= MIN_ROWS:
            self.model_ = fit_conditional(self.objective, X, y, groups=groups, seed=self._seed())
            return self
        known = has_output(y)
        if rows < LEAST_ROWS:
            raise ValueError(f"a fit needs {LEAST_ROWS} rows, and X has {rows} sample(s)")
        warn(f"{rows} rows are too few to learn a law from, so this is a line with fixed noise.")
        self.model_ = LineWithNoise.of(X[known], y[known])
        return self

    def predict(self, X: Any) -> Array:
        """The mean, (n,)."""
        X = self._checked(X)
        return self.model_.mean(X)

    def quantile(self, X: Any, levels: ArrayLike) -> Array:
        """Quantiles at k levels, (n, k)."""
        X = self._checked(X)
        return self.model_.quantile(X, levels)

    def interval(self, X: Any, level: float = 0.9) -> Array:
        """The ends of a central interval, (n, 2)."""
        X = self._checked(X)
        return self.model_.interval(X, level)

    def sample(self, X: Any, rng: Seed | None = None, **options: Any) -> Array:
        """Draws, with the arguments of a model's `sample`."""
        X = self._checked(X)
        return self.model_.sample(X, rng, **options)

    def _checked(self, X: Any, fitting: bool = False) -> Any:
        """A frame is left to the model, which finds its columns by name in any order."""
        if not fitting:
            check_is_fitted(self, "model_")
        if hasattr(X, "columns"):
            if fitting:
                validate_data(self, X, skip_check_array=True)
            return as_table(X)
        return validate_data(self, X, reset=fitting, dtype=None, ensure_all_finite=False)

    def _seed(self) -> int:
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
