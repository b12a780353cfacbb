"""The density of μ + s ⊙ (Z + F Z'), by the Woodbury identity, with no large matrix."""

import autograd.numpy as np

from course_lib._internal.arrays import Array
from course_lib.objectives.network import log_gaussian


def log_with_factors(y: Array, mu: Array, s: Array, Ft: Array) -> Array:
    """The density with no factors, and a correction that needs only the small I + FᵀF."""
    small = np.eye(Ft.shape[1]) + Ft @ np.swapaxes(Ft, 1, 2)
    along = Ft @ ((y - mu) / s)[:, :, None]
    explained = np.sum(along * np.linalg.solve(small, along), axis=(1, 2))
    correction = (explained - np.linalg.slogdet(small)[1]) / 2
    return np.sum(log_gaussian(y, mu, s), axis=1) + correction
