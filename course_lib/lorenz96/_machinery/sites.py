"""A fitted model of one site, as a closure of the whole ring."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from course_lib._internal.arrays import Array
from course_lib.lorenz96._machinery.called_runs import ring_stencils
from course_lib.lorenz96._machinery.running import steps_in


@dataclass
class SiteClosure:
    """Gives each site's inputs to a model. Until it has a past, it takes the oldest that it has."""

    model: Any
    is_sampled: bool
    reach: int
    delay: float
    dt: float
    past: deque[Array] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.past = deque(maxlen=steps_in(self.delay, self.dt, "delay") + 1)

    def __call__(self, x: Array, rng: np.random.Generator) -> Array:
        self.past.append(x)
        S = ring_stencils(x, self.reach)
        inputs = np.column_stack([S, self.past[0].ravel()]) if self.delay else S
        C = self.model.sample(inputs, rng) if self.is_sampled else self.model.predict(inputs)
        return np.reshape(C, x.shape)
