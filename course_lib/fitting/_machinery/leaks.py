"""Were some predictions made on the rows that the model was fitted to?"""

import numpy as np
from scipy.spatial import KDTree

from course_lib._internal.arrays import Array
from course_lib.fitting._machinery.challenger import Rows
from course_lib.fitting._machinery.preparation import Standardiser

TOO_GOOD = 0.85  # of the error of our own stack; a model that is not this good raises no question
IN_STEP = 0.6  # a correlation
SURE = 3  # standard errors
MOST_ASKED, MOST_SEARCHED = 3000, 200_000  # rows


def seems_fitted_to_these_rows(rows: Rows, residual: Array, honest_residual: Array) -> bool:
    """The model beats an honest one, and its residual has the marks of having seen the outputs."""
    if not residual.any():
        return True
    size = np.linalg.norm(honest_residual)
    r, honest = residual / size, honest_residual / size
    if np.vdot(r, r) >= TOO_GOOD:
        return False
    # A forest moves each honest prediction part of the way toward its own row's output. What it
    # leaves is then in step with what it took.
    taken = honest - r
    in_step = np.vdot(r, taken) > IN_STEP * np.linalg.norm(r) * np.linalg.norm(taken)
    return in_step or _repels(rows, r)


def _repels(rows: Rows, r: Array) -> bool:
    """A fit that is pulled toward one row's noise is pulled away from that of the next."""
    some = rows.units.shuffled[:MOST_SEARCHED]
    Z, r, unit = (
        Standardiser.of(rows.X[some])(rows.X[some], tame=False),
        r[some],
        rows.units.code[some],
    )
    asked = np.arange(min(len(some), MOST_ASKED))
    nearest = KDTree(Z).query(Z[asked], k=[2], eps=Z.shape[1] // 5)[1][:, 0]
    products = (r[asked] * r[nearest]).reshape(len(asked), -1).sum(axis=1)
    products = products[unit[asked] != unit[nearest]]
    return bool(products.sum() < -SURE * np.sqrt(2 * products @ products))  # pairs may come twice
