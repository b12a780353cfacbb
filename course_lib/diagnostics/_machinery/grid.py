"""Is an output a field? If so, rewrite it as waves."""

from math import isqrt, prod
from numbers import Integral

import numpy as np

from course_lib._internal.arrays import Array

FEWEST_POINTS = 16
ALIKE = 5  # times, by which the spreads of a field's points may differ
SMOOTH = 0.4  # the least correlation of a point with the next
MOST_ROWS = 2000


def grid_of(y: Array, field: bool | tuple[int, ...] | None, is_named: bool) -> tuple[int, ...]:
    """The shape of the grid that each row of y lies on, or () if it is no field."""
    if y.ndim == 1:
        raise ValueError("a field needs y of shape (n, k), but y has one number per row")
    if isinstance(field, tuple | list):
        is_shape = all(isinstance(side, Integral) and side > 0 for side in field)
        if not is_shape or prod(field) != y.shape[1] or len(set(field)) > 1:
            raise ValueError(f"field={field} is not a grid of {y.shape[1]} points with equal sides")
        return tuple(field)
    if not isinstance(field, bool | np.bool_ | None):
        raise ValueError(f"field must be True, False or a shape such as (32, 32), not {field!r}")
    y = y[:: -(-len(y) // MOST_ROWS)]
    y = y - y.mean(axis=0)
    if not (_is_evident(y) and not is_named if field is None else field):
        return ()
    # In a square that was flattened, the point one side further on is a neighbour too.
    k, side = y.shape[1], isqrt(y.shape[1])
    if side**2 == k >= FEWEST_POINTS and _change(y, side) < np.mean([_change(y, 1), _change(y, 2)]):
        return side, side
    return (k,)


def as_waves(values: Array, grid: tuple[int, ...]) -> Array:
    """The Hartley transform of each row: real, and with the same sum of squares."""
    axes = range(1, len(grid) + 1)
    waves = np.fft.fftn(values.reshape(-1, *grid), axes=axes, norm="ortho")
    return (waves.real - waves.imag).reshape(values.shape)


def _is_evident(centred: Array) -> bool:
    """Many points of like spread, each of which resembles the next more than the rest."""
    spread, k = centred.std(axis=0), centred.shape[1]
    if k < FEWEST_POINTS or spread.max() > ALIKE * spread[spread > 0].min(initial=np.inf):
        return False
    any_two = 2 * np.mean(centred.var(axis=1))
    return _change(centred, 1) < (1 - SMOOTH) * any_two


def _change(y: Array, lag: int) -> float:
    return float(np.mean((y[:, lag:] - y[:, :-lag]) ** 2))
