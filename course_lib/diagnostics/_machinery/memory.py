"""Notice rows that are in time order, and cut them into blocks that are nearly independent."""

import numpy as np

from course_lib._internal.arrays import Array, Indices


def looks_like_a_time_series(x: Array, y: Array, residual: Array) -> bool:
    """Does each residual resemble the last, in rows that are not just sorted by a column?"""
    steps = np.diff(np.column_stack([x, y]), axis=0)
    monotone = ((steps >= 0).all(axis=0) | (steps <= 0).all(axis=0)) & steps.any(axis=0)
    return not monotone.any() and _lag_one(residual) > max(0.1, 4 / np.sqrt(len(y)))


def time_blocks(residual: Array, n: int) -> Indices:
    """Label runs among n consecutive rows, each far longer than the residual's memory."""
    memory = min(max(_lag_one(residual), 0), 0.999)
    length = min(max(10 * (1 + memory) / (1 - memory), n / 1000), max(n / 20, 2))
    return np.arange(n) // round(length)


def _lag_one(residual: Array) -> float:
    r = residual - residual.mean()
    return float(r[1:] @ r[:-1] / (r @ r)) if r.any() else 0.0
