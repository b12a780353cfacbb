"""The waves that fit on a ring, or on a square whose opposite edges are joined."""

import numpy as np

from course_lib._internal.arrays import Array


def wavenumbers(size: int, dimensions: int) -> Array:
    """The length of each wave vector, in the shape and order of `numpy.fft.fftn`."""
    index = np.indices((size,) * dimensions)
    return np.linalg.norm(np.minimum(index, size - index), axis=0)
