"""The least pinball loss, by an interior-point method with Mehrotra's predictor and corrector.

Write the residual y − Qβ as above − below, both positive. The loss is then linear: the sum of
level × above + (1 − level) × below. Each row has a slope of the loss, between level − 1 and level,
and β is best when Qᵀ slopes = 0 and every row off the fit has its slope at one end of that range.
Newton's method moves towards these conditions, and keeps strictly inside the bounds.
"""

import numpy as np

from course_lib._internal.arrays import Array

MOST_STEPS = 500
SETTLED = 1e-15  # the most that the mean loss may be above its least, for y of size 1
SIGNS = np.array([[1.0], [-1.0]])


def least_pinball(Q: Array, y: Array, level: float) -> Array:
    """The best coefficients. Where several are equally good, one from the middle of them."""
    beta = np.zeros(Q.shape[1])
    parts = np.maximum(SIGNS * y, 0) + np.abs(y).mean()  # above, and below
    room = np.outer([level, 1 - level], np.ones(len(y)))  # from each slope to its two bounds
    for _ in range(MOST_STEPS):
        products = parts * room
        gap = products.mean()
        if gap <= SETTLED * min(level, 1 - level):
            return beta
        weights = 1 / (parts / room).sum(axis=0)
        curvature = (Q.T * weights) @ Q

        # Aim to close the whole gap, see how far that gets, and aim again.
        _, d_parts, d_room = _newton(Q, curvature, weights, parts, room, -products)
        reached = (parts + _reach(parts, d_parts) * d_parts) * (
            room + _reach(room, d_room) * d_room
        )
        aim = gap * (reached.mean() / gap) ** 3
        change = aim - products - d_parts * d_room
        d_beta, d_parts, d_room = _newton(Q, curvature, weights, parts, room, change)

        length = _reach(parts, d_parts)
        beta += length * d_beta
        parts += length * d_parts
        room += _reach(room, d_room) * d_room
    raise ValueError("the quantile fit did not settle; lower the degree")


def _newton(
    Q: Array, curvature: Array, weights: Array, parts: Array, room: Array, change: Array
) -> tuple[Array, Array, Array]:
    """The steps in β, parts and room that change parts × room by so much, to first order."""
    above, below = change / room
    pull = below - above
    d_beta = np.linalg.lstsq(curvature, Q.T @ (weights * pull))[0]
    d_room = SIGNS * (weights * (Q @ d_beta - pull))
    return d_beta, (change - parts * d_room) / room, d_room


def _reach(values: Array, step: Array) -> float:
    """How much of a step leaves every value positive."""
    return 1 / max(1, -(step / values).min() / 0.99)
