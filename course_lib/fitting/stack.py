"""A stack of stock learners: the best mean that we can find for any table (chapters 4 and 13)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import nnls

from course_lib._internal.arrays import Array, Indices, as_vector, require_same_rows, require_whole
from course_lib._internal.frames import Encoding, complete_rows
from course_lib._internal.threads import single_threaded
from course_lib.fitting._machinery.cross_fitting import FoldModel, cross_fit
from course_lib.fitting._machinery.smoother import less_trends
from course_lib.fitting._machinery.units import Units, find_units

MIN_ROWS = 20


@dataclass(frozen=True, eq=False)
class Stack:
    """A weighted sum of learners, trained once without each fold.

    Parameters
    ----------
    out_of_fold : array, (n,)
        Each row's prediction, by learners and weights that never saw its fold.
    units : Units
        The rows that were kept together, and each row's fold.
    encoding : Encoding
        How a table becomes numbers.
    models, weights
        For each fold, the learners and the weight of each.
    centre, unit : float
        The learners predict (y − centre) / unit.
    """

    out_of_fold: Array
    units: Units
    encoding: Encoding
    models: list[FoldModel]
    weights: Array
    centre: float
    unit: float

    @property
    def fold(self) -> Indices:
        """Each row's fold."""
        return self.units.fold

    @single_threaded
    def predict(self, x: Any) -> Array:
        """For new rows: the average of the folds' models."""
        X = self.encoding(x)
        by_fold = [model.predict(X) @ w for model, w in zip(self.models, self.weights, strict=True)]
        return self.centre + self.unit * np.mean(by_fold, axis=0)

    def __repr__(self) -> str:
        learners = self.weights.shape[1]
        return f"Stack({learners} learner(s), fitted to {len(self.out_of_fold):,} rows)"


@single_threaded
def fit_stack(
    x: Any,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    time_series: bool | None = None,
    seed: int = 0,
) -> Stack:
    r"""Fit lines, curves, trees and a network, and blend them on held-out rows (chapter 13).

    .. math:: f(x) = \sum_j w_j\, f_j(x), \qquad w_j \ge 0

    Parameters
    ----------
    x : array, (n,) or (n, d), or a data frame
        It may hold text, dates and gaps. A frame's rows with no output are left out.
    y : array, (n,)
    groups : array, (n,), optional
        Rows with one label stay in one fold. So do repeated rows.
    time_series : bool, optional
        Are the rows in time order? By default the data decide. If so, folds are runs of rows.
    seed : int
        Draws the folds.

    Examples
    --------
    >>> import course_lib as cl
    >>> law = cl.TwoBranch()
    >>> stack = cl.fit_stack(*law.sample(2000, seed=0))
    >>> law.gap(stack.predict) < 0.02
    True
    """
    require_whole(seed, "seed")
    x, y, groups = complete_rows(x, y, groups)
    encoding = Encoding.of(x, "rich")
    X, y = encoding(x), as_vector(y, "y")
    require_same_rows(x=X, y=y)
    if len(y) < MIN_ROWS:
        raise ValueError(f"too few points: a stack needs {MIN_ROWS} rows, not {len(y)}")
    centre, unit = y.mean(), y.std() or 1.0
    target = (y - centre) / unit
    units = find_units(encoding.plain(x), y, less_trends(X, target), groups, time_series, seed)
    models, predictions = cross_fit(X, target, units, encoding.coded)
    weights, blended = blend(predictions, target, units.fold)
    return Stack(centre + unit * blended, units, encoding, models, weights, centre, unit)


def blend(predictions: Array, y: Array, fold: Indices) -> tuple[Array, Array]:
    r"""Weigh several predictions for each fold, by how they did on the other folds (chapter 13).

    .. math:: \min_{w \ge 0}\ \sum_{i \text{ not in the fold}}
        \Big(y_i - \sum_j w_j f_j(x_i)\Big)^2

    It returns the weights for each fold, and the blended predictions.

    Parameters
    ----------
    predictions : array, (n, learners)
        For rows that the learners were not fitted to.
    y : array, (n,)
    fold : array of int, (n,)

    Examples
    --------
    >>> import numpy as np
    >>> from course_lib.fitting.stack import blend
    >>> y = np.array([1.0, 2, 3, 4])
    >>> weights, _ = blend(np.column_stack([2 * y, -y]), y, fold=np.array([0, 0, 1, 1]))
    >>> weights[0].round(6)
    array([0.5, 0. ])
    """
    weights = np.array(
        [nnls(predictions[fold != k], y[fold != k])[0] for k in range(fold.max() + 1)]
    )
    return weights, np.sum(predictions * weights[fold], axis=1)
