"""Drive the closed model's kernel: a closure as tables, its noise, and a watch on its states."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, as_vector
from course_lib._internal.threads import single_threaded
from course_lib.lorenz96._machinery.running import (
    BURN_IN,
    SNAPSHOT,
    UnstableRun,
    pieces,
    require_room,
)

TABLE_POINTS = 57  # along each of the three stencil values
MARGIN = 0.3  # the tables reach this share of the training range beyond it, on each side
PIECE = 200_000  # variables × steps between two chances to interrupt
STUCK = 5  # time units at an unheard-of energy, after which a run is given up


class Tables(NamedTuple):
    mean: Array
    scale: Array
    low: float
    spacing: float


class Noise(NamedTuple):
    amplitude: float
    carry: complex  # each step multiplies the noise by this, and adds a fresh part


@single_threaded
def tabulate(
    mean: Callable[[Array], ArrayLike], scale: Callable[[Array], ArrayLike] | None, states: Array
) -> Tables:
    margin = MARGIN * np.ptp(states)
    axis = np.linspace(states.min() - margin, states.max() + margin, TABLE_POINTS)
    grid = np.stack(np.meshgrid(axis, axis, axis, indexing="ij"), axis=-1)

    def table(function: Callable[[Array], ArrayLike], name: str) -> Array:
        planes = [as_vector(function(plane.reshape(-1, 3)), name) for plane in grid]
        return np.reshape(planes, grid.shape[:3])

    means = table(mean, "mean(stencil)")
    scales = means if scale is None else table(scale, "scale(stencil)")
    return Tables(means, scales, float(axis[0]), float(axis[1] - axis[0]))


def run_closed(
    x: Array,
    drive: float,
    tables: Tables,
    noise: Noise,
    dt: float,
    snapshots: int,
    rng: np.random.Generator,
    time: float,
) -> Array:
    """Snapshots of a run that starts at x, and changes it. `time` is only for a message."""
    from course_lib.lorenz96._machinery.kernels import slow_only

    K, every = len(x), round(SNAPSHOT / dt)
    require_room(snapshots * K)
    xi = rng.standard_normal(2 * K).view(complex)
    out = np.empty((snapshots, K))
    for done, count in pieces(snapshots, max(PIECE // (every * K), 1), "snapshot"):
        steps = count * every if noise.amplitude else 0
        if noise.carry.imag:
            shocks = rng.standard_normal((steps, 2 * K)).view(complex)
        else:  # noise that does not swing needs no imaginary part, which halves the draws
            shocks = rng.standard_normal((steps, K))
        piece = out[done : done + count]
        slow_only(K)(x, xi, float(drive), *tables, *noise, shocks, float(dt), every, piece)
        if np.isnan(piece[-1, 0]):
            raise _left_the_data(time + SNAPSHOT * (done + np.isnan(piece[:, 0]).argmax()))
    return out


def require_near_the_data(x: Array, states: Array) -> None:
    """A model can also settle, without blowing up, in a state that the system never visits."""
    size, seen = np.square(x).mean(axis=1), np.square(states).mean(axis=1)
    strange = np.abs(size - seen.mean()) > max(np.ptp(seen), seen.mean() / 2)
    window = round(STUCK / SNAPSHOT)
    stuck = np.convolve(strange, np.ones(window), "valid") == window
    if stuck.any():
        raise _left_the_data(SNAPSHOT * stuck.argmax() - BURN_IN)


def _left_the_data(time: float) -> UnstableRun:
    when = (
        f"at time {time:.4g}" if time >= 0 else f"{time + BURN_IN:.3g} time units into its burn-in"
    )
    return UnstableRun(
        f"the closed model left the attractor {when}, for states unlike its training data; try "
        "more data, a lower degree, less noise, or a mean that fades off the data, such as "
        "fit_closure('mean')"
    )
