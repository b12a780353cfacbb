"""The nested families of probes in the paper's rule, and the test of what each one adds."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil, comb
from typing import Any

import numpy as np

from course_lib._internal.arrays import Array, Indices, require_whole
from course_lib.bases import Box, exponents, legendre, monomials
from course_lib.diagnostics._machinery.tails import chi_squared_tail
from course_lib.diagnostics.probes import standardise, sum_by_group

FAMILIES = 3
# The top degrees are those of the paper's two studies. We go further if the fit is near them.
TOP_FOR_ONE_INPUT, BEYOND_FOR_ONE_INPUT = 15, 6
TOP_FOR_SEVERAL, BEYOND_FOR_SEVERAL = 6, 2


def default_schedule(degree: int, inputs: int) -> list[int]:
    """Go from the fit's degree to the top one in equal steps, rounded up."""
    if inputs == 1:
        top = max(TOP_FOR_ONE_INPUT, degree + BEYOND_FOR_ONE_INPUT)
    else:
        top = max(TOP_FOR_SEVERAL, degree + BEYOND_FOR_SEVERAL)
    steps = {ceil((top - degree) * family / FAMILIES) for family in range(1, FAMILIES + 1)}
    return [degree + step for step in sorted(steps)]


def checked_schedule(x: Array, degree: int, schedule: Sequence[int] | None) -> list[int]:
    require_whole(degree, "degree")
    n, inputs = x.shape
    if (x == x[0]).all():
        raise ValueError("x is constant, so there is nothing to probe along")
    if schedule is None:
        schedule = default_schedule(degree, inputs)
    if len(schedule) == 0 or any(b <= a for a, b in pairwise([degree, *schedule])):
        raise ValueError(f"schedule must list increasing degrees above {degree}, not {schedule}")
    count = comb(schedule[-1] + inputs, inputs) - comb(degree + inputs, inputs)
    if n <= count + 1:
        raise ValueError(f"too few points: {n} rows for {count} probes; shorten the schedule")
    return list(schedule)


def out_of_basis_probes(x: Array, degree: int, top: int, kind: Any) -> tuple[Indices, Array]:
    if kind not in ("legendre", "monomials"):
        raise ValueError(f"probes must be 'legendre' or 'monomials', not {kind!r}")
    u = Box.around(x)(x)
    psi = legendre(u, top) if kind == "legendre" else monomials(standardise(u), top)
    powers = exponents(x.shape[1], top)
    constant_inputs = ~u.any(axis=0)
    uses_a_constant = powers[:, constant_inputs].any(axis=1)
    keep = (powers.sum(axis=1) > degree) & ~uses_a_constant
    return powers[keep], psi[:, keep]


def new_directions(psi: Array, done: int) -> Array:
    """An orthonormal basis for what the later columns add to the first `done`."""
    old, new = psi[:, :done], psi[:, done:]
    added = new - old @ np.linalg.lstsq(old, new)[0]
    U, singular, _ = np.linalg.svd(added, full_matrices=False)
    return U[:, singular > 1e-8 * np.sqrt(len(psi))]


def joint_p_value(r: Array, directions: Array, codes: Indices | None) -> float:
    """Could noise alone have lowered the mean square this much?

    The paper names no test, so we use the joint version of its t: with scores S = r ψ, the
    statistic (ΣS)ᵀ (SᵀS)⁻¹ (ΣS) is t² for one probe, and about χ² when there is no trend.
    """
    scores = r[:, None] * directions
    if codes is not None:
        scores = sum_by_group(scores, codes)
    weights, _, rank, _ = np.linalg.lstsq(scores, np.ones(len(scores)))
    return chi_squared_tail(scores.sum(axis=0) @ weights, int(rank)) if rank else 1.0
