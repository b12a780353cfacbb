"""Find a minimum of a smooth function by BFGS, which learns the curvature from the gradients."""

from collections.abc import Callable

import numpy as np

from course_lib._internal.arrays import Array

FLAT = 1e-7  # a gradient this small ends the search
STEPS_PER_UNKNOWN = 200
HALVINGS = 40


def descend(
    loss_and_gradient: Callable[[Array], tuple[float, Array]], theta: Array
) -> tuple[Array, Array]:
    """Where the search ends, and the gradient there, which is large if it found no minimum."""
    loss, gradient = loss_and_gradient(theta)
    inverse_curvature = np.eye(len(theta))
    for _ in range(STEPS_PER_UNKNOWN * len(theta)):
        if np.abs(gradient).max() < FLAT:
            break
        step = -inverse_curvature @ gradient
        step /= max(1.0, float(np.linalg.norm(step)))  # a long leap could pass the nearest minimum
        for _ in range(HALVINGS):
            new_loss, new_gradient = loss_and_gradient(theta + step)
            if new_loss <= loss + 1e-4 * (gradient @ step):
                break
            step /= 2
        if not new_loss < loss:  # what is left to gain is lost in rounding
            break
        inverse_curvature = _updated(inverse_curvature, step, new_gradient - gradient)
        theta, loss, gradient = theta + step, new_loss, new_gradient
    return theta, gradient


def _updated(inverse_curvature: Array, step: Array, change: Array) -> Array:
    """The least revision that maps this change of the gradient to this step."""
    bend = step @ change
    if bend <= 0:
        return inverse_curvature
    image = inverse_curvature @ change
    half = np.outer(step, (1 + change @ image / bend) * step / 2 - image) / bend
    return inverse_curvature + half + half.T
