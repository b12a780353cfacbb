"""What a trained network does differently when y has several columns. They are the last axis."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array
from course_lib._internal.threads import single_threaded
from course_lib.objectives._machinery.even_noise import POINTS, EvenVectors
from course_lib.objectives._machinery.quantiles import read_quantiles
from course_lib.objectives._machinery.rows import BLOCK, blocks, vectors_at
from course_lib.objectives.base import Objective
from course_lib.objectives.joint import JointDiffusion, JointGaussian, JointSquared, JointVAE
from course_lib.objectives.network import log_gaussian

JOINT: dict[str, Callable[..., Objective]] = {
    "squared": JointSquared,
    "gaussian": JointGaussian,
    "vae": JointVAE,
    "diffusion": JointDiffusion,
}
POINTS_FOR_A_MEAN = 128


class JointOutputs:
    """To be mixed into a `ConditionalModel`."""

    objective: Any
    scaling: Any
    theta: Any
    inputs: Any

    @cached_property
    def _colour(self) -> Array:
        """Takes the network's output to a residual.

        A small sampler makes too few of the rare large values that hold much of a field's fine
        variance. So each direction is stretched until draws are as large as the training residuals.
        """
        turn, reference = self.scaling.turn, self.scaling.reference
        if reference:
            z = self.objective.draw(self.theta, reference.features, np.random.default_rng(0)) @ turn
            turn = turn * reference.size / np.sqrt(np.mean(z**2, axis=0))
        return turn @ self.scaling.directions.colour[: len(turn)]

    @single_threaded
    def mean(self, x: ArrayLike) -> Array:
        """The mean of the law at each row of x, (n, k)."""
        features, trend = self.scaling(x)
        size = BLOCK // POINTS_FOR_A_MEAN
        z = np.concatenate([self._mean(features[block]) for block in blocks(len(trend), size)])
        return trend + z @ self._colour

    def _mean(self, features: Array) -> Array:
        if isinstance(self.objective, JointGaussian):
            return self.objective.parts(self.theta, features)[0]
        repeated = features.repeat(POINTS_FOR_A_MEAN, axis=0)
        z = self.objective.draw(self.theta, repeated, EvenVectors(POINTS_FOR_A_MEAN))
        return z.reshape(len(features), POINTS_FOR_A_MEAN, -1).mean(axis=1)

    def _outcomes(self, x: Any) -> Iterator[Array]:
        draws = self._blocks_of_draws(x, POINTS, lambda: EvenVectors(POINTS))
        return (np.sort(block, axis=1) for block in draws)

    def _read(self, outcomes: Array, levels: Array) -> Array:
        return np.array([read_quantiles(row.T, levels).T for row in outcomes])

    def _blocks_of_draws(self, x: Any, count: int, noise: Callable[[], Any]) -> Iterator[Array]:
        features, trend = self.scaling(x)
        rest = self.scaling.directions.colour[len(self._colour) :]
        for block in blocks(len(trend), max(BLOCK // count, 1)):
            rng = noise()
            z = self.objective.draw(self.theta, features[block].repeat(count, axis=0), rng)
            residual = z @ self._colour
            if self.objective.learns_spread and len(rest):
                residual += rng.normal(size=(len(z), len(rest))) @ rest
            yield trend[block, None] + residual.reshape(-1, count, trend.shape[1])

    @single_threaded
    def log_density(self, y: ArrayLike, x: ArrayLike) -> Array:
        """log q(y | x) for "gaussian", (n,). y is (n, k); x has a row for each, or one for all."""
        whiten = self.scaling.directions.whiten
        outputs, free = whiten.shape
        y, x = vectors_at(y, x, self.inputs, self.scaling.outputs)
        if y.shape[1:] != (outputs,):
            raise ValueError(f"y must have the shape (n, {outputs}), not {y.shape}")
        features, trend = self.scaling(x)
        z, learned = (y - trend) @ whiten, len(self.scaling.turn)
        parts = [
            self.objective.log_density(self.theta, z[block, :learned], features[block])
            for block in blocks(len(z))
        ]
        if free < outputs:
            raise ValueError(
                f"given x, the {outputs} outputs vary in only {free} direction(s), so they have no "
                "density; leave out those that are constant or follow from the others"
            )
        rest = log_gaussian(z[:, learned:]).sum(axis=1)
        return np.concatenate(parts) + rest + np.linalg.slogdet(whiten)[1]
