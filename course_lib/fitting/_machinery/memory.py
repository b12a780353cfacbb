"""Notice rows that are in time order, and cut them into blocks that are nearly independent."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import fft

from course_lib._internal.arrays import Array, Indices
from course_lib.bases import Box, legendre
from course_lib.fitting._machinery.cycles import even_step
from course_lib.fitting._machinery.smoother import trend

SURE = 3  # standard errors
LEAST_GROWTH = 0.05  # in the bend of a series, that counts as memory
DRIFT, SHARED = 0.85, 0.3  # correlations from one row to the next, of an input and of the residual
MEMORIES_PER_BLOCK = 5
FEWEST_BLOCKS, MOST_BLOCKS = 3, 1000
SHORTFALL = 10  # over n: about what taking out a mean and a trend takes from a correlation near 1
# A coefficient of a trend costs this many times log n. That is half as much again as the Bayesian
# information criterion asks, so that a doubt ends in "inconclusive" and not in a false alarm. Below
# SHORT rows a memory looks still more like a trend, and the charge grows in proportion.
CHARGE, SHORT = 1.5, 70
CLEAR = 6  # in −2 log likelihood, which independent noise gains once in a hundred times
NO_NOISE = 1e-6  # a mean square that is left of a series of size 1
AMPLE = 500  # rows, from which a memory would surely show in how the series bends
MOST_FOR_POLYNOMIALS = 20_000  # rows
SMOOTH = 4  # a smooth curve bends 9 times as much over 3 rows as over 1; a random walk 1.7 times


class Blocks(NamedTuple):
    label: Indices  # of each row's block, in time order
    time: int | None  # the input that serves as time
    leaks: bool  # could a learner find a row's neighbours in time from its inputs?


def time_blocks(x: Array, y: Array, residual: Array, forced: bool) -> Blocks | None:
    """Runs of rows, if the residual has a memory.

    Time may be an input that is sorted or evenly spaced. Or it may be just the order of the rows.
    """
    clocks = [axis for axis, column in enumerate(x.T) if _could_be_time(column)]
    for axis in clocks:
        order = np.argsort(x[:, axis], kind="stable")
        noise = _noise_with_memory(x[order, axis], residual[order])
        if noise is not None:
            return Blocks(_blocks(noise)[np.argsort(order)], axis, leaks=True)
    order_is_known = _is_sorted(y) or any(_is_sorted(x[:, axis]) for axis in clocks)
    if forced or (not order_is_known and _wanders(residual)):
        return Blocks(_blocks(residual), None, forced or _leaks(x, residual))
    return None


def _noise_with_memory(time: Array, series: Array) -> Array | None:
    """The series less its trend, if noise that remembers describes it better than any trend alone.

    A trend that a model has missed also makes each residual resemble the last. So we let trends of
    every complexity compete, with and without AR(1) noise, by penalised likelihood.
    """
    n = len(series)
    if np.ptp(series) == 0 or (n >= AMPLE and not _wanders(series)):
        return None
    series = series / np.abs(series).max()
    fits, charge = [], CHARGE * max(SHORT / n, 1) * np.log(n)
    for size, rest in _less_each_trend(time, series):
        squares = rest @ rest
        if squares < NO_NOISE * n:
            return None
        rho = np.clip(rest[1:] @ rest[:-1] / squares, 0, 1)
        shocks = np.append(rest[0] * np.sqrt(1 - rho**2), rest[1:] - rho * rest[:-1])
        independent = n * np.log(squares) + charge * size
        saved = n * np.log(squares / (shocks @ shocks))
        fits.append((independent - saved, independent, saved, rest))
    remembering, _, saved, rest = min(fits, key=lambda fit: fit[0])
    wins = remembering < min(independent for _, independent, _, _ in fits)
    return rest if wins and saved > CLEAR and not _is_smooth(rest) else None


def _less_each_trend(time: Array, series: Array) -> Iterator[tuple[int, Array]]:
    """The number of coefficients in a polynomial or a curve, and what it leaves."""
    rest = series - series.mean()
    yield 1, rest
    if len(series) <= MOST_FOR_POLYNOMIALS:
        Q, _ = np.linalg.qr(legendre(Box.around(time[:, None])(time), min(len(time) // 3, 20)))
        for size, column in enumerate(Q.T[1:], start=2):
            rest = rest - column * (column @ rest)
            yield size, rest
    for knots in np.unique(np.geomspace(2, min(len(time) // 4, 1000), 10).astype(int)):
        yield knots, series - trend(time, series, knots)


def _leaks(x: Array, residual: Array) -> bool:
    """Noise is shared with the next row, whose inputs are the same, or have only drifted."""
    x = np.nan_to_num(x[:100_000])
    changes = np.diff(x, axis=0) != 0
    repeats = np.mean(~changes.any(axis=1)) > 1 / 2
    moving = x[:, changes.mean(axis=0) > 0.9]
    drifts = any(_autocorrelation(column)[1] > DRIFT for column in moving.T)
    return bool((repeats or drifts) and _autocorrelation(residual)[1] > SHARED)


def _is_sorted(values: Array) -> bool:
    steps = np.diff(values)
    return bool(steps.any()) and bool((steps >= 0).all() or (steps <= 0).all())


def _could_be_time(values: Array) -> bool:
    """It has many values, and is sorted or nearly fills a grid with one row to a point."""
    if np.isnan(values).any() or len(np.unique(values[:2000])) < min(len(values), 2000) / 20:
        return False
    if _is_sorted(values):
        return True
    step, distinct = even_step(values), len(np.unique(values))
    return (
        step is not None and distinct > 0.95 * len(values) and np.ptp(values) < 2 * distinct * step
    )


def _wanders(series: Array) -> bool:
    """Independent noise bends as much from row to row as over several rows. Memory bends less."""
    if len(series) < 30 or _is_smooth(series):
        return False
    chance = 0.75 * SURE / np.sqrt(len(series))  # 0.75 / √n is the standard error of the ratio
    further = max(_bend(series, 3), _bend(series, 9))
    return further > _bend(series, 1) * (1 + max(chance, LEAST_GROWTH))


def _is_smooth(series: Array) -> bool:
    return _bend(series, 3) >= SMOOTH * _bend(series, 1)


def _bend(series: Array, lag: int) -> float:
    return np.abs(series[2 * lag :] - 2 * series[lag:-lag] + series[: -2 * lag]).mean()


def _blocks(series: Array) -> Indices:
    n = len(series)
    correlation = _autocorrelation(series)
    fades = np.argmax(np.append(correlation, 0) <= 0)
    # How many rows are worth one independent row? A short series hides some of its correlation.
    rho = min(correlation[1] + SHORTFALL / n, 0.999)
    memory = max(2 * correlation[:fades].sum() - 1, (1 + rho) / (1 - rho))
    count = np.clip(n / (MEMORIES_PER_BLOCK * max(memory, 1)), FEWEST_BLOCKS, MOST_BLOCKS)
    return np.arange(n) * int(count) // n


def _autocorrelation(series: Array) -> Array:
    """Of the series with its wildest values drawn in, so that one outlier cannot hide a memory."""
    tame = series.clip(*np.quantile(series, [0.01, 0.99]))
    size = fft.next_fast_len(2 * len(series))
    covariance = fft.irfft(np.abs(fft.rfft(tame - tame.mean(), size)) ** 2, size)[: len(series)]
    return covariance / covariance[0] if covariance[0] > 0 else np.zeros(len(series))
