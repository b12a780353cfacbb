"""A closure's functions as tables, where a table is shown to agree with them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import map_coordinates

from course_lib._internal.arrays import Array, as_vector
from course_lib._internal.threads import single_threaded
from course_lib.lorenz96._machinery.called_runs import own_copy, ring_stencils

TABLE_POINTS = (57, 113)  # along each stencil value. The second has a quarter of the error.
MARGIN = 0.3  # the tables reach this share of the training range beyond it, on each side
TRIAL_STENCILS = 4000
JITTER = 0.1  # in stds of X: a rollout meets states beside the training ones
TOLERANCE = 0.01  # of a table's root mean square error, as a share of the function's size

OfStencils = Callable[[Array], ArrayLike]


class Tables(NamedTuple):
    mean: Array
    scale: Array
    low: float
    spacing: float


def values_of(function: OfStencils, S: Array, name: str) -> Array:
    """One value for each stencil. A single number stands for them all."""
    values = as_vector(function(S.copy()), f"{name}(stencil)")
    if len(values) not in (1, len(S)):
        raise ValueError(f"{name}(stencil) gave {len(values)} values for {len(S)} stencils")
    return np.broadcast_to(values, len(S))


def constant(value: float, stencils: Array) -> Array:
    return np.full(len(stencils), value)


@single_threaded
def tabulate(mean: OfStencils, scale: OfStencils | None, states: Array) -> Tables | None:
    """None if either function has noise or state of its own, or is too rough for a table."""
    rng = np.random.default_rng(0)
    trials = ring_stencils(rng.choice(states, TRIAL_STENCILS // states.shape[1] + 1))
    trials += rng.normal(0, JITTER * states.std(), trials.shape)
    functions = {"mean": own_copy(mean), "scale": own_copy(scale or partial(constant, 1.0))}
    exact = {name: values_of(f, trials, name).copy() for name, f in functions.items()}
    for name, function in functions.items():
        again = values_of(function, trials[::-1], name)[::-1]
        if not np.allclose(exact[name], again, rtol=1e-9, atol=1e-9):
            return None

    sizes = {"mean": exact["mean"].std(), "scale": _rms(exact["scale"])}
    margin = MARGIN * np.ptp(states)
    for points in TABLE_POINTS:
        axis = np.linspace(states.min() - margin, states.max() + margin, points)
        low, spacing = float(axis[0]), float(axis[1] - axis[0])
        try:
            cubes = {name: _cube(function, axis, name) for name, function in functions.items()}
        except ValueError:  # it is not defined in the far corners, which a run may never visit
            return None
        places = (trials.T - low) / spacing
        error = max(
            _rms(map_coordinates(cube, places, order=1) - exact[name]) / (sizes[name] + 1e-12)
            for name, cube in cubes.items()
        )
        if error <= TOLERANCE:
            return Tables(cubes["mean"], cubes["scale"], low, spacing)
        if error > 2 * TOLERANCE:  # it is rough, and not merely curved
            break
    return None


def _cube(function: OfStencils, axis: Array, name: str) -> Array:
    grid = np.stack(np.meshgrid(axis, axis, axis, indexing="ij"), axis=-1)
    planes = [values_of(function, plane.reshape(-1, 3), name) for plane in grid]
    return np.reshape(planes, grid.shape[:3])


def _rms(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))
