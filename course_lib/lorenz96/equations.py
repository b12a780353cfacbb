"""The two-scale Lorenz–96 equations, in plain NumPy (chapter 11).

Long runs use a compiled copy, `_machinery/kernels.py`, which a test holds to these lines.
"""

import numpy as np

from course_lib._internal.arrays import Array


def two_scale_rates(
    X: Array, Y: Array, F: float, h: float, b: float, c: float, fast_ring: str = "sector"
) -> tuple[Array, Array]:
    r"""How fast the slow variables X and the fast variables Y change (chapter 11).

    .. math::

        \frac{dX_k}{dt} &= (X_{k+1} - X_{k-2})\,X_{k-1} - X_k + F + C_k \\
        C_k &= -\frac{hc}{b} \sum_j Y_{j,k} \\
        \frac{dY_{j,k}}{dt} &= -cb\,Y_{j+1,k}\,(Y_{j+2,k} - Y_{j-1,k}) - c\,Y_{j,k}
        + \frac{hc}{b}\,X_k

    Parameters
    ----------
    X : array, (K,)
    Y : array, (K, J)
        Row k holds the fast variables that :math:`X_k` drives.
    F, h, b, c, fast_ring
        As for `Lorenz96`.

    Examples
    --------
    >>> import numpy as np
    >>> from course_lib import lorenz96
    >>> dX, dY = lorenz96.two_scale_rates(np.ones(4), np.zeros((4, 3)), F=10, h=2, b=10, c=10)
    >>> dX, dY[0]
    (array([9., 9., 9., 9.]), array([2., 2., 2.]))
    """

    def slow(offset: int) -> Array:  # X_{k + offset}, around the ring
        return np.roll(X, -offset)

    def fast(offset: int) -> Array:  # Y_{j + offset, k}; a global ring runs on into the next k
        return np.roll(Y, -offset, axis=1 if fast_ring == "sector" else None)

    coupling = h * c / b
    C = -coupling * Y.sum(axis=1)
    dX = (slow(1) - slow(-2)) * slow(-1) - X + F + C
    dY = -c * b * fast(1) * (fast(2) - fast(-1)) - c * Y + coupling * X[:, None]
    return dX, dY
