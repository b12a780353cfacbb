"""The share of the residual that many smooth probes remove together, and each one alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from course_lib._internal.arrays import Array, Indices
from course_lib._internal.intervals import Interval
from course_lib.bases import affordable_degree, exponents, legendre
from course_lib.diagnostics._machinery.ranks import Ranked
from course_lib.diagnostics._machinery.shares import Share
from course_lib.diagnostics.probes import ratio, sum_by_group

MAX_DEGREE = 16
MAX_PROBES = 100
ROWS_PER_PROBE = 5


@dataclass(frozen=True)
class Direction:
    """One standardised probe. The square of `correlation` is its effect size e."""

    name: str
    inputs: tuple[int, ...]  # the columns of x that it depends on
    correlation: float
    standard_error: float

    def interval(self, z: float) -> Interval:
        size, margin = abs(self.correlation), z * self.standard_error
        return Interval(size**2, max(size - margin, 0) ** 2, min(size + margin, 1) ** 2)


def probe_jointly(
    inputs: Sequence[Ranked], r: Array, groups: Indices | None, is_category: Sequence[bool]
) -> tuple[Share, list[Direction]]:
    """Probe with polynomials of the ranks, the constant included. r is scaled so that Σ r² = 1."""
    n = len(r)
    degree = affordable_degree(len(inputs), min(MAX_PROBES, n // ROWS_PER_PROBE), MAX_DEGREE)
    powers = exponents(len(inputs), degree)
    useful = (powers < [column.distinct for column in inputs]).all(axis=1)
    psi = legendre(np.column_stack([2 * column.rank - 1 for column in inputs]), degree)[:, useful]
    gram, total = psi.T @ psi, r @ psi
    orthonormal, alone = _orthonormalising(gram), _standardising(gram)

    psi *= r[:, None]
    scores = psi if groups is None else sum_by_group(psi, groups)
    errors = np.sqrt(np.einsum("jk,jk->k", alone, scores.T @ scores @ alone).clip(0))
    whitened, beta = scores @ orthonormal, total @ orthonormal
    own = np.einsum("gk,gk->g", whitened, whitened)
    share = Share.from_pairs(whitened @ beta - own, own.sum())
    directions = [
        Direction(*_describe(row, inputs, is_category), float(correlation), float(error))
        for row, correlation, error in zip(powers[useful], total @ alone, errors, strict=True)
    ]
    # Leaving out each row's pair with itself also leaves out about k / n of the structure.
    kept = max(1 - len(beta) / n, 0.5)
    return share.rescaled(1 / kept), directions


def _orthonormalising(gram: Array) -> Array:
    """A matrix that turns the probes into orthonormal ones, and drops any that repeat."""
    eigenvalues, vectors = np.linalg.eigh(gram)
    keep = eigenvalues > 1e-10 * eigenvalues[-1]
    return vectors[:, keep] / np.sqrt(eigenvalues[keep])


def _standardising(gram: Array) -> Array:
    """A matrix that centres each probe but the first (the constant), and gives each length 1."""
    n = gram[0, 0]
    centring = np.eye(len(gram))
    centring[0, 1:] = -gram[0, 1:] / n
    squares = np.einsum("jk,jk->k", centring, gram @ centring)
    return centring * ratio(1.0 * (squares > 1e-10 * n), np.sqrt(np.abs(squares)))


def _describe(
    powers: Indices, inputs: Sequence[Ranked], is_category: Sequence[bool]
) -> tuple[str, tuple[int, ...]]:
    axes = tuple(axis for axis, power in enumerate(powers.tolist()) if power)
    degrees = ["" if is_category[axis] else f"degree {powers[axis]} in " for axis in axes]
    parts = [degree + inputs[axis].name for degree, axis in zip(degrees, axes, strict=True)]
    return " × ".join(parts) or "a constant offset", axes
