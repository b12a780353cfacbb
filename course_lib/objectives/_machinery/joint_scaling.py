"""Turn several outputs into uncorrelated numbers of size 1, and back again."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.decomposition import FastICA
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import RidgeCV

from course_lib._internal.arrays import Array, Indices
from course_lib._internal.frames import Encoding
from course_lib.fitting._machinery.smoother import less_trends
from course_lib.fitting._machinery.units import find_units
from course_lib.fitting.stack import Stack, fit_stack
from course_lib.objectives._machinery.rows import Rows
from course_lib.objectives._machinery.scaling import ROUNDING
from course_lib.objectives._machinery.wide_network import Sampler
from course_lib.objectives.base import Batch, Objective

MOST_LEARNED = 128  # directions; along the rest the law is a fixed Gaussian
FEW_OUTPUTS = 6  # up to here each has a stack of learners for its mean, and draws are not stretched
REFERENCE_ROWS = 4000
TURNS = 40  # steps of the search for sparse directions
ROWS_PER_SLOPE = 4  # with fewer, the line is a ridge fit
FLAT = 1e-11  # a direction with this share of the largest variance holds only rounding error


@dataclass(frozen=True)
class Directions:
    """The principal directions in which residuals vary, the widest first.

    Each column is first divided by its own size, so its units do not matter. A direction with no
    variance is left out, so draws keep every linear constraint that the residuals obey.
    """

    whiten: Array  # (k, directions): residual @ whiten has the identity for its covariance
    colour: Array  # (directions, k): the way back
    spread: Array

    @classmethod
    def of(cls, residual: Array, y: Array) -> "Directions":
        size = np.sqrt(np.mean(residual**2, axis=0))
        varies = size > ROUNDING * np.abs(y).max(axis=0)
        if not varies.any():
            raise ValueError("y is an exact function of x, so it has no spread to learn")
        shrink = np.divide(1, size, out=np.zeros_like(size), where=varies)
        scaled = residual * shrink
        variance, axes = np.linalg.eigh(scaled.T @ scaled / len(scaled))
        kept = np.flatnonzero(variance > FLAT * variance[-1])[::-1]
        spread, axes = np.sqrt(variance[kept]), axes[:, kept]
        return cls(shrink[:, None] * axes / spread, (axes * spread).T * size * varies, spread)


@dataclass(frozen=True)
class Trend:
    """A linear map of the inputs, which keeps a constraint such as a field's coarse averages."""

    centre: Array
    slopes: Array

    @classmethod
    def of(cls, x: Array, y: Array) -> "Trend":
        origin, level = x.mean(axis=0), y[0] + (y - y[0]).mean(axis=0)  # exact for a constant
        x, y = x - origin, y - level
        if len(x) >= ROWS_PER_SLOPE * x.shape[1]:
            slopes = np.linalg.pinv(x, rcond=np.sqrt(FLAT)) @ y
        else:
            size = _size(y)
            slopes = RidgeCV(np.logspace(-3, 5, 17)).fit(x, y / size).coef_.T * size
        return cls(level - origin @ slopes, slopes)

    def __call__(self, x: Array) -> Array:
        return self.centre + x @ self.slopes


@dataclass(frozen=True)
class Standard:
    """Call it on columns, to give each the mean 0 and the std 1 that it had in training."""

    centre: Array
    size: Array

    @classmethod
    def of(cls, x: Array) -> "Standard":
        return cls(x.mean(axis=0), _size(x))

    def __call__(self, x: Array) -> Array:
        return (x - self.centre) / self.size


@dataclass(frozen=True)
class Reference:
    """Some training rows, and the size of their residuals along each leading direction."""

    features: Array
    size: Array

    @classmethod
    def of(cls, x: Array, z: Array) -> "Reference":
        rows = np.linspace(0, len(x) - 1, REFERENCE_ROWS).round().astype(int)
        return cls(x[rows], np.sqrt(np.mean(z[rows] ** 2, axis=0)))


@dataclass(frozen=True)
class JointScaling:
    """y is its trend, plus the network's output along the leading directions, plus noise."""

    encoding: Encoding
    standard: Standard
    line: Trend
    stacks: list[Stack]  # one for each output, or none
    free: Array | None  # projects the stacks' correction to the line onto what can vary
    ends: Array  # the least and the greatest of each feature; beyond them only the trend goes on
    directions: Directions
    turn: Array  # a rotation from the network's coordinates to the leading directions
    reference: Reference | None
    outputs: list[str] | None  # their names

    @classmethod
    def learn(
        cls, method: Objective, rows: Rows, seed: int
    ) -> tuple["JointScaling", Batch, Indices]:
        """It also returns the rows as scaled, and labels those that are held out together."""
        encoding, y = Encoding.of(rows.table, "rich"), rows.y
        standard = Standard.of(encoding(rows.table))
        x = standard(encoding(rows.table))
        line = Trend.of(x, y)
        # Rows are alike, or near in time, if one fixed mixture of their outputs is.
        mixed = np.sum(Standard.of(y)(y) * np.random.default_rng(0).normal(size=y.shape[1]), axis=1)
        units = find_units(x, mixed, less_trends(x, mixed), rows.groups, seed=seed)

        trend = np.empty_like(y)  # out of fold, so that residuals have the size of new ones
        for fold in np.unique(units.fold):
            held = units.fold == fold
            trend[held] = Trend.of(x[~held], y[~held])(x[held])
        directions, stacks, free = Directions.of(y - trend, y), [], None
        if y.shape[1] <= FEW_OUTPUTS:
            stacks = [fit_stack(rows.table, each, groups=rows.groups, seed=seed) for each in y.T]
            free = directions.whiten @ directions.colour
            trend += (np.column_stack([stack.out_of_fold for stack in stacks]) - trend) @ free
            directions = Directions.of(y - trend, y)
        rows.name_the_wild(y - trend)

        z, spread = (
            (y - trend) @ directions.whiten[:, :MOST_LEARNED],
            directions.spread[:MOST_LEARNED],
        )
        is_sampler = isinstance(method, Sampler)
        turn = _sparse_turn(z) if is_sampler else np.eye(len(spread))
        stretched = is_sampler and y.shape[1] > FEW_OUTPUTS
        reference = Reference.of(x, z) if stretched else None
        ends = np.array([x.min(axis=0), x.max(axis=0)])
        scaling = cls(
            encoding, standard, line, stacks, free, ends, directions, turn, reference, rows.outputs
        )
        unit = spread / np.sqrt(np.mean(spread**2))
        return scaling, Batch(x, z @ turn.T, np.zeros((len(z), 1)), unit), units.code

    def __call__(self, table: Any) -> tuple[Array, Array]:
        """The network's features, and the trend."""
        x = self.standard(self.encoding(table))
        trend = self.line(x)
        if self.stacks:
            stacked = np.column_stack([stack.predict(table) for stack in self.stacks])
            trend += (stacked - trend) @ self.free
        return x.clip(*self.ends), trend


def _sparse_turn(z: Array) -> Array:
    """Toward independent components. A shock lies along few of these, and all principal ones."""
    with warnings.catch_warnings():  # any rotation is valid, so it need not be the best
        warnings.simplefilter("ignore", ConvergenceWarning)
        search = FastICA(whiten=False, max_iter=TURNS, random_state=0)
        return search.fit(z[:: 1 + len(z) // (2 * REFERENCE_ROWS)]).components_


def _size(columns: Array) -> Array:
    return np.where(np.ptp(columns, axis=0) > 0, columns.std(axis=0), 1)
