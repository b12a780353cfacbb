"""The share of the residual that many smooth probes remove together, and each one alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from course_lib._internal.arrays import Array, Indices
from course_lib._internal.intervals import Interval
from course_lib.bases import affordable_degree, exponents, legendre
from course_lib.diagnostics._machinery.parts import Parts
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
    powers, psi = _probes(inputs)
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
        for row, correlation, error in zip(powers, total @ alone, errors, strict=True)
    ]
    return _made_up(share, len(beta), n), directions


def probe_parts(
    inputs: Sequence[Ranked], parts: Parts, groups: Indices | None, is_category: Sequence[bool]
) -> list[tuple[Share, list[Direction]]]:
    """The same for each part of a residual with several columns. Its pairs add up over them."""
    r = parts.r
    powers, psi = _probes(inputs)
    gram = psi.T @ psi
    Q, alone = psi @ _orthonormalising(gram), psi @ _standardising(gram)
    by_row = r * (Q @ (Q.T @ r))
    if groups is None:
        own = np.sum(Q**2, axis=1, keepdims=True) * r**2
        by_group, variances = by_row - own, (alone**2).T @ r**2
    else:
        own = sum(sum_by_group(q[:, None] * r, groups) ** 2 for q in Q.T)
        by_group = sum_by_group(by_row, groups) - own
        variances = np.array(
            [np.sum(sum_by_group(probe[:, None] * r, groups) ** 2, axis=0) for probe in alone.T]
        )
    shares = parts.shares(by_group, own.sum(axis=0))
    # A trend is a vector here. We give its length the error of all the columns together, which is
    # right if they move as one, and cautious otherwise.
    lengths, errors = np.sqrt(parts.pooled((alone.T @ r) ** 2)), np.sqrt(parts.pooled(variances))
    described = [_describe(row, inputs, is_category) for row in powers]
    found = []
    for share, length, error in zip(shares, lengths.T.tolist(), errors.T.tolist(), strict=True):
        directions = [Direction(*d, c, e) for d, c, e in zip(described, length, error, strict=True)]
        found.append((_made_up(share, Q.shape[1], len(r)), directions))
    return found


def _probes(inputs: Sequence[Ranked]) -> tuple[Indices, Array]:
    """The degree of each probe in each input, and its values."""
    most = min(MAX_PROBES, len(inputs[0].rank) // ROWS_PER_PROBE)
    degree = affordable_degree(len(inputs), most, MAX_DEGREE)
    powers = exponents(len(inputs), degree)
    useful = (powers < [column.distinct for column in inputs]).all(axis=1)
    psi = legendre(np.column_stack([2 * column.rank - 1 for column in inputs]), degree)
    return powers[useful], psi[:, useful]


def _made_up(share: Share, probes: int, rows: int) -> Share:
    """Leaving out each row's pair with itself also leaves out probes / rows of the structure."""
    return share.rescaled(1 / max(1 - probes / rows, 0.5))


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
