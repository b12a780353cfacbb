"""Cycles in a residual: a pattern that repeats along an input, or a fast wave across several.

Trees and kernels cannot learn these, since near rows are no more alike than far ones. A Fourier
transform tries every frequency at once. A cycle is kept only if chance would hardly ever give it.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import fft

from course_lib._internal.arrays import Array, Indices

FALSE_ALARM = 1e-4
LEAST_SHARE = 0.005  # of the residual, that a cycle must hold
LEAST_TURNS = 4  # along the data; slower waves are left to the other learners
MOST_BINS = 2**17
MOST_HARMONICS = 200


@dataclass(frozen=True)
class Wave:
    """sin and cos of 2π (frequency · x)."""

    axes: tuple[int, ...]
    frequency: Array
    middle: Array

    def features(self, X: Array) -> Array:
        angle = 2 * np.pi * (X[:, self.axes] - self.middle) @ self.frequency
        return np.column_stack([np.cos(angle), np.sin(angle)])

    def fit(self, X: Array, r: Array) -> Array:
        return np.linalg.lstsq(self.features(X), r)[0]

    def values(self, X: Array, fitted: Array) -> Array:
        return self.features(X) @ fitted


@dataclass(frozen=True)
class Season:
    """Any pattern that repeats every `period` steps of an evenly spaced input."""

    axes: tuple[int, ...]
    start: float
    step: float
    period: int

    def phase(self, X: Array) -> Indices:
        return np.rint((X[:, self.axes[0]] - self.start) / self.step).astype(int) % self.period

    def fit(self, X: Array, r: Array) -> Array:
        phase = self.phase(X)
        counts = np.bincount(phase, minlength=self.period)
        return np.bincount(phase, r - r.mean(), self.period) / np.maximum(counts, 1)

    def values(self, X: Array, fitted: Array) -> Array:
        return fitted[self.phase(X)]


Cycle = Wave | Season


def even_step(values: Array) -> float | None:
    """The spacing of the grid that the values lie on, if they fill much of one."""
    distinct = np.unique(values)
    if len(distinct) < 20:
        return None
    span = distinct[-1] - distinct[0]
    gaps = np.diff(distinct)
    if span > 10 * len(distinct) * gaps.min():
        return None
    step = span / np.rint(gaps / np.median(gaps[gaps < 1.5 * gaps.min()])).sum()
    steps = (distinct - distinct[0]) / step
    return float(step) if np.abs(steps - np.rint(steps)).max() < 0.1 else None


def strongest_cycle(X: Array, r: Array, unit: Indices, axes: list[int]) -> Cycle | None:
    """Along the given columns of X. Rows that share a `unit` may be correlated."""
    r = r - r.mean()
    if not axes or not r.any():
        return None
    r = r / np.linalg.norm(r)
    sizes = {1, 2, len(axes)} if len(axes) <= 5 else {1}
    views = [view for size in sizes for view in combinations(axes, size)]
    peaks = [_peak(X, r, view) for view in views]
    power, _, wave = max(peaks, key=lambda peak: peak[0])
    # With no structure, the power at each frequency is exponential with mean 1.
    tried = sum(bins for _, bins, _ in peaks)
    needed = np.log(tried / FALSE_ALARM)
    if power < 0.8 * needed:  # tuning the frequency can add the rest
        return None
    wave = _tuned(wave, X, r)
    scores = r * wave.values(X, wave.fit(X, r))
    # Rows at one place share whatever else was missed there, so they count as one.
    _, place = np.unique(X[:, wave.axes], axis=0, return_inverse=True)
    if _t_squared(scores, place.ravel()) < 2 * needed:
        return None
    # A few units cannot give so large a t. There we ask that nearly all of them agree.
    if _t_squared(scores, unit) < min(2 * needed, 0.8 * len(np.unique(unit))):
        return None
    candidates: list[Cycle] = [wave, *_seasons(wave, X)]
    best = min(candidates, key=lambda cycle: _error(cycle, X, r))
    return best if _error(best, X, r) < 1 - LEAST_SHARE else None


def _t_squared(scores: Array, codes: Indices) -> float:
    sums = np.bincount(codes, scores)
    return float(sums.sum() ** 2 / (sums @ sums))


def _peak(X: Array, r: Array, axes: tuple[int, ...]) -> tuple[float, int, Wave]:
    """The highest power, the number of frequencies tried, and the wave that has it."""
    x, d = X[:, axes], len(axes)
    low, middle, high = np.quantile(x, [0.005, 0.5, 0.995], axis=0, method="nearest")
    width = np.where(high > low, 1.3 * (high - low), 1)
    bins = fft.next_fast_len(round(min(4**d * len(r), MOST_BINS) ** (1 / d)))
    if d == 1 and (step := even_step(x[:, 0])):
        bins = fft.next_fast_len(round(4 * np.ptp(x) / step))
        width = np.array([bins * step])
    shape = (bins,) * d
    cell = np.ravel_multi_index(
        tuple(np.rint((x - middle) / width * bins).astype(int).T % bins), shape
    )
    power = np.abs(fft.rfftn(np.bincount(cell, r, bins**d).reshape(shape))) ** 2
    peak = np.array(np.unravel_index(power.argmax(), power.shape))
    frequency = np.where(2 * peak > bins, peak - bins, peak) / width
    is_fast = np.abs(frequency) @ (high - low) >= LEAST_TURNS
    return float(power.max()) * is_fast, power.size, Wave(axes, frequency, middle)


def _tuned(wave: Wave, X: Array, r: Array) -> Wave:
    """The true frequency lies between those of the transform."""
    x = X[:, wave.axes] - wave.middle
    frequency = wave.frequency
    for fraction in 0.1 / 2 ** np.arange(8):
        for nudge in np.diag(fraction / x.std(axis=0)):
            trials = [frequency, frequency + nudge, frequency - nudge]
            frequency = max(trials, key=lambda f: abs(r @ np.exp(2j * np.pi * (x @ f))))
    return Wave(wave.axes, frequency, wave.middle)


def _seasons(wave: Wave, X: Array) -> list[Season]:
    """The periods of which this wave could be a harmonic."""
    x = X[:, wave.axes[0]]
    if len(wave.axes) > 1 or not (step := even_step(x)):
        return []
    span = np.ptp(x) / step
    periods = np.arange(1, MOST_HARMONICS + 1) / abs(wave.frequency[0] * step)
    drift = np.abs(periods / np.rint(periods) - 1) * abs(wave.frequency[0]) * np.ptp(x)  # in turns
    fitting = periods[(drift < 0.25) & (periods <= span / LEAST_TURNS)]
    return [Season(wave.axes, x.min(), step, round(period)) for period in fitting]


def _error(cycle: Cycle, X: Array, r: Array) -> float:
    """What is left of r, with a charge for each number fitted."""
    fitted = cycle.fit(X, r)
    left = r - cycle.values(X, fitted)
    return float(left @ left) / (1 - min(len(fitted) / len(r), 0.9)) ** 2
