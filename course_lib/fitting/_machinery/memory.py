"""Notice rows that are in time order, and cut them into blocks that are nearly independent."""

import numpy as np
from scipy import fft

from course_lib._internal.arrays import Array, Indices
from course_lib.fitting._machinery.cycles import even_step
from course_lib.fitting._machinery.smoother import trend

SURE = 3  # standard errors
LEAST_CORRELATION = 0.1  # between one residual and the next, that counts as memory
MEMORIES_PER_BLOCK = 8
FEWEST_BLOCKS, MOST_BLOCKS = 6, 1000
ROWS_PER_KNOT = 50  # a trend along time is anything slower than this
SMOOTH = 4  # a smooth curve bends 9 times as much over 3 rows as over 1; a random walk 1.7 times


def time_blocks(
    x: Array, y: Array, residual: Array, forced: bool
) -> tuple[Indices, int | None] | None:
    """Each row's block, and the input that serves as time, if the residual has a memory.

    Time may be an input that is sorted or evenly spaced. Or it may be just the order of the rows.
    """
    for axis, column in enumerate(x.T):
        if _could_be_time(column):
            order = np.argsort(column, kind="stable")
            knots = np.clip(len(y) // ROWS_PER_KNOT, 3, MOST_BLOCKS)
            rough = residual[order] - trend(column[order], residual[order], knots)
            if _wanders(rough):
                slow = trend(column[order], residual[order], 3)
                return _blocks(residual[order] - slow)[np.argsort(order)], axis
    # In sorted rows, any trend that the model has missed would pass for memory.
    is_sorted = any(_is_sorted(column) for column in (y, *x.T))
    if forced or (not is_sorted and _resembles_the_last(residual)):
        return _blocks(residual), None
    if is_sorted and not _is_sorted(y) and _wanders(residual):
        return _blocks(residual), None
    return None


def _is_sorted(values: Array) -> bool:
    steps = np.diff(values)
    return bool(steps.any()) and bool((steps >= 0).all() or (steps <= 0).all())


def _could_be_time(values: Array) -> bool:
    """It has many values, and is sorted or lies on a grid with a few rows to a point."""
    if np.isnan(values).any() or len(np.unique(values[:2000])) < min(len(values), 2000) / 20:
        return False
    if _is_sorted(values):
        return True
    return even_step(values) is not None and len(np.unique(values)) > len(values) / 2


def _resembles_the_last(residual: Array) -> bool:
    threshold = max(LEAST_CORRELATION, SURE / np.sqrt(len(residual)))
    return _autocorrelation(residual)[1] > threshold


def _wanders(series: Array) -> bool:
    """Independent noise bends as much from row to row as over several rows. Memory bends less."""

    def bend(lag: int) -> float:
        return np.abs(series[2 * lag :] - 2 * series[lag:-lag] + series[: -2 * lag]).mean()

    if len(series) < 30 or bend(3) >= SMOOTH * bend(1):
        return False
    chance = 0.75 * SURE / np.sqrt(len(series))  # for independent noise, the ratio's standard error
    return max(bend(3), bend(9)) > bend(1) * (1 + max(chance, LEAST_CORRELATION / 2))


def _blocks(series: Array) -> Indices:
    n = len(series)
    correlation = _autocorrelation(series)
    fades = np.argmax(np.append(correlation, 0) <= 0)
    memory = 2 * correlation[:fades].sum() - 1  # this many rows are worth one independent row
    count = np.clip(n / (MEMORIES_PER_BLOCK * max(memory, 1)), FEWEST_BLOCKS, MOST_BLOCKS)
    return np.arange(n) * int(count) // n


def _autocorrelation(series: Array) -> Array:
    """Of the series with its wildest values drawn in, so that one outlier cannot hide a memory."""
    tame = series.clip(*np.quantile(series, [0.01, 0.99]))
    size = fft.next_fast_len(2 * len(series))
    covariance = fft.irfft(np.abs(fft.rfft(tame - tame.mean(), size)) ** 2, size)[: len(series)]
    return covariance / covariance[0] if covariance[0] > 0 else np.zeros(len(series))
