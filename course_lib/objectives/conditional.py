"""`fit_conditional`: learn the law of y given x, by any objective in the paper's Table 2."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from autograd.misc import flatten
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, Seed, as_columns, as_pairs, require_whole
from course_lib._internal.threads import single_threaded
from course_lib.cache import cached, fingerprint
from course_lib.objectives._machinery.scaling import Scaling
from course_lib.objectives._machinery.training import Batch, Objective, train
from course_lib.objectives.diffusion import Diffusion
from course_lib.objectives.flow import Flow
from course_lib.objectives.gan import GAN
from course_lib.objectives.gaussian import Gaussian
from course_lib.objectives.mixture import Mixture
from course_lib.objectives.moments import Moments
from course_lib.objectives.squared import Squared
from course_lib.objectives.vae import VAE

OBJECTIVES: dict[str, Callable[..., Objective]] = {
    "squared": Squared,
    "gaussian": Gaussian,
    "mixture": Mixture,
    "flow": Flow,
    "moments": Moments,
    "vae": VAE,
    "gan": GAN,
    "diffusion": Diffusion,
}
MIN_ROWS = 30
MOST_PASSES = 300  # over the data: more would only teach a small sample by heart
CHUNK = 2000  # rows at a time through the network


@dataclass(frozen=True, repr=False)
class ConditionalModel:
    """A trained model. `at_stage` gives the same model as it was earlier in training."""

    name: str
    objective: Objective
    scaling: Scaling
    history: list[Any] = field(repr=False)
    steps: list[int]  # at the end of each stage
    stage: int

    def __repr__(self) -> str:
        return f"ConditionalModel({self.name!r}, after {self.steps[self.stage]:,} steps)"

    @property
    def theta(self) -> Any:
        return self.history[self.stage]

    def at_stage(self, stage: int) -> "ConditionalModel":
        return replace(self, stage=range(len(self.history))[stage])

    def with_options(self, **options: Any) -> "ConditionalModel":
        """The same weights with other options for the sampler: `levels` for "diffusion"."""
        if not isinstance(self.objective, Diffusion):
            raise ValueError(f"the sampler of a {self.name!r} model has no options")
        return replace(self, objective=Diffusion(**options))

    @single_threaded
    def sample(self, x: ArrayLike, rng: Seed) -> Array:
        """One draw for each row of x."""
        rng, features = np.random.default_rng(rng), self.scaling.features(x)
        draws = [self.objective.sample(self.theta, part, rng) for part in _chunks(features)]
        return self.scaling.restore(np.concatenate(draws), x)

    @single_threaded
    def log_density(self, y: ArrayLike, x: ArrayLike) -> Array:
        """log q(y | x), for "gaussian", "mixture" and "flow". x may be one number for all y."""
        x, y = as_pairs(np.full(np.size(y), x) if np.ndim(x) == 0 else x, y)
        parts = zip(
            _chunks(self.scaling.standardise(y, x)), _chunks(self.scaling.features(x)), strict=True
        )
        values = np.concatenate([self.objective.log_density(self.theta, *part) for part in parts])
        return values[:, 0] - np.log(self.scaling.unit)

    def density(self, y: ArrayLike, x: ArrayLike) -> Array:
        return np.exp(self.log_density(y, x))

    @single_threaded
    def denoising_path(self, x: ArrayLike, rng: Seed) -> tuple[Array, Array]:
        """For "diffusion": each level of noise, in the units of y, and the draws at that level."""
        if not isinstance(self.objective, Diffusion):
            raise ValueError(f"only a diffusion model denoises, and this one is {self.name!r}")
        path = self.objective.path(self.theta, self.scaling.features(x), np.random.default_rng(rng))
        sigmas, draws = map(np.array, zip(*path, strict=True))
        return self.scaling.unit * sigmas, self.scaling.restore(draws, as_columns(x))


@single_threaded
def fit_conditional(
    objective: str,
    x: ArrayLike,
    y: ArrayLike,
    *,
    seed: int = 0,
    steps: int | None = None,
    cache: bool = False,
    **options: Any,
) -> ConditionalModel:
    """x is (n,) or (n, d), and y is (n,), on any scale.

    `options` go to the objective, such as `components=2` for "mixture". With `cache`, the weights
    are kept on disk, and the same call later returns at once.
    """
    if objective not in OBJECTIVES:
        raise ValueError(f"objective must be one of {', '.join(OBJECTIVES)}, not {objective!r}")
    x, y = as_pairs(x, y)
    if len(y) < MIN_ROWS:
        raise ValueError(f"too few points: learning a law needs {MIN_ROWS} rows, not {len(y)}")
    method, scaling = OBJECTIVES[objective](**options), Scaling.of(x, y)
    if steps is None:
        steps = min(method.steps, max(MOST_PASSES * len(y) // 128, method.steps // 8))
    require_whole(steps, "steps", minimum=1)
    data = Batch(
        scaling.features(x),
        scaling.standardise(y, x),
        scaling.trend.predict(x)[:, None],
        scaling.unit,
    )
    rng = np.random.default_rng(seed)
    theta = method.start(data, rng)

    def run() -> dict[str, Array]:
        return train(method, theta, data, steps, rng)

    # A function or a random generator has no repr that says what it will do.
    keyed = cache and all(isinstance(value, int | float) for value in (seed, *options.values()))
    key = ("conditional", objective, fingerprint(x, y), seed, steps, sorted(options.items()))
    result = cached(key, run) if keyed else run()
    history = [*map(flatten(theta)[1], result["history"])]
    return ConditionalModel(
        objective, method, scaling, history, result["steps"].tolist(), int(result["best"])
    )


def _chunks(values: Array) -> list[Array]:
    return np.split(values, range(CHUNK, len(values), CHUNK))
