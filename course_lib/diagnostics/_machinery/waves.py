"""The strongest plane wave in the residual.

A fast wave that runs across several inputs averages out within every cell, and is far beyond the
polynomials. A Fourier transform tries all such waves at once.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy import fft

from course_lib._internal.arrays import Array, Indices
from course_lib.diagnostics._machinery.shares import Share

FALSE_ALARM = 0.001


def strongest_wave(
    x: Array, names: Sequence[str], r: Array, groups: Indices | None
) -> tuple[Share, tuple[int, ...]] | None:
    """Its share and its inputs, if chance would not give it. r is scaled so that Σ r² = 1."""
    d = x.shape[1]
    sizes = {1, min(2, d), d} if d <= 5 else {1}
    views = [axes for size in sizes for axes in combinations(range(d), size)]
    low, middle, high = np.quantile(x, [0.005, 0.5, 0.995], axis=0)
    u = (x - middle) / np.where(high > low, 1.3 * (high - low), np.inf)
    # With no structure, the power at each frequency is exponential with mean 1.
    power, frequency, axes = max((*_peak(u[:, axes], r), axes) for axes in views)
    tried = sum(_bins(len(r), len(axes)) ** len(axes) for axes in views)
    if power < np.log(tried):
        return None
    wave = _refined(u[:, axes], np.array(frequency, dtype=float), r)
    share = Share.along("a wave in " + ", ".join(names[axis] for axis in axes), wave, r, groups)
    return (share, axes) if share.estimate > 2 * np.log(tried / FALSE_ALARM) * share.noise else None


def _bins(rows: int, inputs: int) -> int:
    return fft.next_fast_len(round(min(2 ** (2 * inputs) * rows, 2**17) ** (1 / inputs)))


def _peak(u: Array, r: Array) -> tuple[float, tuple[int, ...]]:
    bins = _bins(*u.shape)
    shape = (bins,) * u.shape[1]
    cell = np.ravel_multi_index(tuple(np.rint(u.T * bins).astype(np.intp) % bins), shape)
    spectrum = fft.rfftn(np.bincount(cell, r, bins ** len(shape)).reshape(shape))
    power = spectrum.real**2 + spectrum.imag**2
    peak = np.array(np.unravel_index(power.argmax(), power.shape))
    return float(power.max()), tuple(np.where(2 * peak > bins, peak - bins, peak).tolist())


def _refined(u: Array, frequency: Array, r: Array) -> Array:
    """The wave's values, once its frequency (which lies between the transform's) is tuned."""
    phasor = np.exp(2j * np.pi * (u @ frequency))
    for step in (1 / 3, 1 / 9):
        for column in u.T:
            turn = np.exp(2j * np.pi * step * column)
            phasor = max(phasor, phasor * turn, phasor / turn, key=lambda wave: abs(r @ wave))
    return (phasor * np.conj(r @ phasor)).real
