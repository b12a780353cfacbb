"""Run a `Closure`: from its tables or by calling it, with its noise and a watch on its states."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from course_lib._internal.arrays import Array
from course_lib.lorenz96._machinery.called_runs import ring_stencils
from course_lib.lorenz96._machinery.running import (
    BURN_IN,
    SNAPSHOT,
    UnstableRun,
    pieces,
    require_room,
)
from course_lib.lorenz96._machinery.tables import OfStencils, Tables, values_of

PIECE = 200_000  # variables × steps between two chances to interrupt
STUCK = 5  # time units at an unheard-of energy, after which a run is given up


class Trim(NamedTuple):
    """It adds shift − drag × X to the forcing."""

    shift: float
    drag: float


class Noise(NamedTuple):
    amplitude: float
    carry: complex  # each step multiplies the noise by this, and adds a fresh part


@dataclass
class Called:
    """The forcing of a `Closure` that has no tables, from its own functions at each step."""

    mean: OfStencils
    scale: OfStencils | None
    trim: Trim
    noise: Noise
    dt: float
    xi: Array | None = None

    def __call__(self, x: Array, rng: np.random.Generator) -> Array:
        S = ring_stencils(x)
        forcing = values_of(self.mean, S, "mean") + self.trim.shift - self.trim.drag * S[:, 1]
        if self.scale is not None and self.noise.amplitude:
            shock = rng.standard_normal(2 * len(S)).view(complex)
            carry = self.noise.carry
            fresh = np.sqrt(1 - abs(carry) ** 2)
            self.xi = shock if self.xi is None else carry * self.xi + fresh * shock
            size = self.noise.amplitude * values_of(self.scale, S, "scale")
            forcing = forcing + size * self.xi.real
        return forcing.reshape(x.shape)


def run_closed(
    x: Array,
    F: float,
    tables: Tables,
    trim: Trim,
    noise: Noise,
    dt: float,
    snapshots: int,
    rng: np.random.Generator,
    burn_in: float,
) -> Array:
    """Snapshots of a run that starts at x, and changes it. `burn_in` is only for a message."""
    from course_lib.lorenz96._machinery.kernels import slow_only

    K, every = len(x), round(SNAPSHOT / dt)
    require_room(snapshots * K)
    xi = rng.standard_normal(2 * K).view(complex)
    drive, damping = float(F + trim.shift), float(1 + trim.drag)
    out = np.empty((snapshots, K))
    for done, count in pieces(snapshots, max(PIECE // (every * K), 1), "snapshot"):
        steps = count * every if noise.amplitude else 0
        if noise.carry.imag:
            shocks = rng.standard_normal((steps, 2 * K)).view(complex)
        else:  # noise that does not swing needs no imaginary part, which halves the draws
            shocks = rng.standard_normal((steps, K))
        piece = out[done : done + count]
        slow_only(K)(x, xi, drive, damping, *tables, *noise, shocks, float(dt), every, piece)
        if np.isnan(piece[-1, 0]):
            raise _left_the_data(SNAPSHOT * (done + np.isnan(piece[:, 0]).argmax()), burn_in)
    return out


def require_near_the_data(x: Array, states: Array, dropped: float = 0) -> None:
    """A model can also settle, without blowing up, in a state that the system never visits."""
    size, seen = (np.einsum("ij,ij->i", run, run) / run.shape[1] for run in (x, states))
    strange = np.abs(size - seen.mean()) > max(np.ptp(seen), seen.mean() / 2)
    if not strange.any():
        return
    window = round(STUCK / SNAPSHOT)
    stuck = np.convolve(strange, np.ones(window), "valid") == window
    if stuck.any():
        raise _left_the_data(dropped + SNAPSHOT * stuck.argmax(), BURN_IN)


def _left_the_data(time: float, burn_in: float) -> UnstableRun:
    is_early = time < burn_in
    when = (
        f"{time:.3g} time units into its burn-in" if is_early else f"at time {time - burn_in:.4g}"
    )
    return UnstableRun(
        f"the closed model left the attractor {when}, for states unlike its training data; try "
        "more data, a lower degree, less noise, or a mean that fades off the data, such as "
        "fit_closure('mean')",
        float(time),
    )
