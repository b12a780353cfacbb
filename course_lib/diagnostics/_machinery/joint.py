"""The share of the residual that many smooth probes remove together, and each one alone."""

from collections.abc import Iterable, Iterator, Sequence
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
CHUNK = 20_000  # rows at a time, so that memory does not grow with rows × probes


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
    inputs: Sequence[Ranked], prediction: Array, r: Array, groups: Indices | None
) -> tuple[Share, list[Direction], Array]:
    """Probe with polynomials of the ranks, the constant included.

    It also returns what is left of the prediction when those polynomials are taken out of it.
    r is scaled so that Σ r² = 1. Rows of one group must be next to each other.
    """
    n = len(r)
    degree = affordable_degree(len(inputs), min(MAX_PROBES, n // ROWS_PER_PROBE), MAX_DEGREE)
    powers = exponents(len(inputs), degree)
    useful = (powers < [column.distinct for column in inputs]).all(axis=1)
    ranks = np.column_stack([2 * column.rank - 1 for column in inputs])
    chunks = [slice(start, start + CHUNK) for start in range(0, n, CHUNK)]

    def probes(rows: slice) -> Array:
        return legendre(ranks[rows], degree)[:, useful]

    first = probes(chunks[0])

    def blocks() -> Iterator[tuple[slice, Array]]:
        return ((rows, probes(rows) if rows.start else first) for rows in chunks)

    gram, (total, smooth) = np.zeros((useful.sum(),) * 2), np.zeros((2, useful.sum()))
    for rows, psi in blocks():
        gram += psi.T @ psi
        total += r[rows] @ psi
        smooth += prediction[rows] @ psi
    orthonormal, alone = _orthonormalising(gram), _standardising(gram)
    smooth = orthonormal @ (smooth @ orthonormal)
    rough = prediction - np.concatenate([psi @ smooth for _, psi in blocks()])

    beta = total @ orthonormal
    by_group, own, own_alone = [], 0.0, np.zeros(len(gram))
    scores = (r[rows, None] * psi for rows, psi in blocks())
    for S in scores if groups is None else _group_sums(scores, (groups[c] for c in chunks)):
        whitened = S @ orthonormal
        squares = np.einsum("gk,gk->g", whitened, whitened)
        by_group.append(whitened @ beta - squares)
        own += squares.sum()
        own_alone += np.square(S @ alone).sum(axis=0)

    # Leaving out each row's pair with itself also leaves out about k / n of the structure.
    kept = max(1 - len(beta) / n, 0.5)
    share = Share.from_pairs("all probes together", np.concatenate(by_group), own)
    labels = [_describe(row, inputs) for row in powers[useful]]
    directions = [
        Direction(name, axes, float(correlation), float(error))
        for (name, axes), correlation, error in zip(
            labels, total @ alone, np.sqrt(own_alone), strict=True
        )
    ]
    return share.rescaled(1 / kept), directions, rough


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


def _group_sums(scores: Iterable[Array], groups: Iterable[Indices]) -> Iterator[Array]:
    """Sum the rows of each group, where a group may run on from one chunk into the next."""
    unfinished, last_group = np.zeros((0, 0)), -1
    for block, codes in zip(scores, groups, strict=True):
        sums = sum_by_group(block, codes - codes[0])
        if codes[0] == last_group:
            sums[:1] += unfinished
        elif last_group >= 0:
            yield unfinished
        yield sums[:-1]
        unfinished, last_group = sums[-1:], codes[-1]
    yield unfinished


def _describe(powers: Indices, inputs: Sequence[Ranked]) -> tuple[str, tuple[int, ...]]:
    axes = tuple(axis for axis, power in enumerate(powers.tolist()) if power)
    parts = [f"degree {powers[axis]} in {inputs[axis].name}" for axis in axes]
    return " × ".join(parts) or "a constant offset", axes
