"""What the noise looks like: does its spread change, and has it two modes?"""

import numpy as np
from scipy import stats

from course_lib._internal.arrays import Array

BINS = 4
FALSE_ALARM = 0.005
WIDER = 1.5  # times, for a change of spread to be worth a word
WINDOW = 0.6  # standard deviations, in which rows are counted to find a valley
SURE = 3.3  # standard errors, by which a valley must lie below the peaks on both sides


def describe_noise(noise: Array, columns: dict[str, Array]) -> list[str]:
    """Phrases that can follow "The residual has"."""
    if not noise.any():
        return []
    noise, found = noise / np.abs(noise).max(), []
    size = np.abs(noise)
    ranks, changes = stats.zscore(stats.rankdata(size)), {}
    for name, column in columns.items():
        edges = np.nanquantile(np.append(column, 0), np.arange(1, BINS) / BINS)
        _, part, counts = np.unique(np.searchsorted(edges, column), False, True, True)
        statistic = np.sum(np.bincount(part, ranks) ** 2 / counts)  # Kruskal and Wallis's
        spread = np.bincount(part, size) / counts
        is_sure = stats.chi2.sf(statistic, BINS - 1) < FALSE_ALARM / len(columns)
        if is_sure and spread.max() > WIDER * spread.min() > 0:
            changes[statistic] = name, spread[part]
    if changes:
        name, spread = changes[max(changes)]
        found.append(f"a spread that changes with {name}")
        noise = noise / spread
    return [*found, "two modes"] if _has_a_valley(stats.zscore(noise)) else found


def _has_a_valley(z: Array) -> bool:
    starts = np.linspace(-3, 3, 41)
    counts = np.diff(np.searchsorted(np.sort(z), [starts, starts + WINDOW]), axis=0)[0]
    peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    return bool(
        np.any((peaks - counts > SURE * np.sqrt(peaks + counts)) & (peaks > WIDER * counts))
    )
