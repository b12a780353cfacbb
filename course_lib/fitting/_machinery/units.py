"""Which rows are independent? Groups, repeated rows and runs in time each make one unit.

Folds keep units whole, except for runs that the inputs give no hint of. They follow from the rows'
own values, so they do not depend on the order of the rows, and leaving out one row moves no other.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from course_lib._internal.arrays import Array, Indices, as_group_codes
from course_lib.fitting._machinery.memory import time_blocks

# How many folds, up to how many rows. More leave more rows to learn from, and take longer.
FOLDS = {500: 10, 9000: 5, 100_000: 4, np.inf: 2}
RUNS, RUNS_ALONG_AN_INPUT = 50, 10  # of time, that are dealt to the folds in turn
MANY_UNITS = 300  # these fill the folds evenly by chance; fewer are dealt in turn
RARE_TIE = 0.01  # the chance that two outputs are equal, below which a tie is no coincidence


@dataclass(frozen=True)
class Units:
    code: Indices  # each row's unit: 0, 1, 2, ...
    fold: Indices
    shuffled: Indices  # the rows, in an order that is random but their own
    repeats: int  # rows that are copies of others
    blocks: int = 0  # of time, or 0
    time: int | None = None  # the input that served as time

    @property
    def count(self) -> int:
        return int(self.code.max()) + 1


def find_units(
    x: Array,
    y: Array,
    residual: Array,
    groups: ArrayLike | None = None,
    time_series: bool | None = None,
    seed: int = 0,
) -> Units:
    """x has one column for each input. `residual` is any model's, and only shows the memory."""
    if groups is not None and time_series:
        raise ValueError("give groups or say that the rows are a time series, not both")
    y_key = _hash(y[:, None], seed)
    _, ties = np.unique(y_key, return_counts=True)
    copies = None if ties.max() == 1 else _copies(x, y_key)
    # Where y alone tells the rows apart, the folds do not even depend on the units of x.
    key = y_key if ties.max() == 1 else _with_occurrence(_hash(np.c_[x, y], seed))
    code = _joined(None if groups is None else as_group_codes(groups, len(y)), copies, len(y))
    fold = _deal(key, code, min(_fold_count(len(y)), code.max() + 1))
    repeats = 0 if copies is None else len(y) - int(copies.max()) - 1
    units = Units(code, fold, np.argsort(key), repeats)
    if groups is not None or time_series is False:
        return units

    # A copy beside its original is no memory, so only the first of each is looked at.
    first = np.sort(np.unique(code, return_index=True)[1])
    blocks = time_blocks(x[first], y[first], residual[first], forced=bool(time_series))
    if blocks is None:
        return units
    block = blocks.label[np.argsort(code[first])][code]
    count = int(block.max()) + 1
    if blocks.leaks:  # long runs of blocks, so that few held-out rows border on training rows
        runs = min(count, RUNS if blocks.time is None else RUNS_ALONG_AN_INPUT)
        fold = block * runs // count % min(_fold_count(len(y)), count)
    return replace(units, code=block, fold=fold, blocks=count, time=blocks.time)


def _fold_count(rows: int) -> int:
    return next(count for most, count in FOLDS.items() if rows <= most)


def _copies(x: Array, y_key: Array) -> Indices | None:
    """Label equal rows alike, unless inputs and outputs both repeat so often that it is chance."""
    x_key = _hash(x, 0)
    _, first, label = np.unique(_mix(x_key) ^ y_key, return_index=True, return_inverse=True)
    if len(first) == len(x) or len(first) < 20:
        return None
    ties = np.unique(y_key[first], return_counts=True)[1]
    if ties @ (ties - 1) < RARE_TIE * len(first) ** 2:
        return label
    _, same_x = np.unique(x_key, return_inverse=True)
    return same_x if same_x.max() + 1 > 0.9 * len(first) else None


def _joined(groups: Indices | None, copies: Indices | None, rows: int) -> Indices:
    """Rows are one unit if a group or a copy links them."""
    if groups is None or copies is None:
        return next((labels for labels in (groups, copies) if labels is not None), np.arange(rows))
    size = groups.max() + copies.max() + 2
    links = sparse.coo_array((np.ones(rows), (groups, groups.max() + 1 + copies)), (size, size))
    count, component = connected_components(links, directed=False)
    # Rows that agree by chance could chain all the groups together. Then the groups stand.
    return component[groups].astype(np.intp) if 2 * count > groups.max() else groups


def _deal(key: Array, code: Indices, folds: int) -> Indices:
    least = np.full(code.max() + 1, np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(least, code, key)
    if len(least) < MANY_UNITS:
        return np.argsort(np.argsort(least))[code] % folds
    return (_mix(least) % np.uint64(folds)).astype(np.intp)[code]


def _with_occurrence(key: Array) -> Array:
    """Tell equal keys apart, by how many came before."""
    order = np.argsort(key, kind="stable")
    earlier = np.empty(len(key), np.uint64)
    earlier[order] = np.arange(len(key)) - np.searchsorted(key[order], key[order])
    return _mix(key + earlier)


def _hash(rows: Array, seed: int) -> Array:
    key = _mix(np.full(len(rows), seed, np.uint64))
    for column in rows.T:
        key = _mix(key ^ (np.nan_to_num(column, nan=np.inf) + 0.0).view(np.uint64))
    return key


def _mix(key: Array) -> Array:
    """The finaliser of the SplitMix64 generator: every bit of a key stirs every other."""
    key = (key ^ key >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ key >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return key ^ key >> np.uint64(31)
