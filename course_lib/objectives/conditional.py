"""`fit_conditional`: learn the law of y given x, by any objective in the paper's Table 2."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from autograd.misc import flatten
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, Seed, as_columns, as_pairs, for_each, require_whole
from course_lib._internal.threads import single_threaded
from course_lib.cache import cached, fingerprint
from course_lib.objectives._machinery.scaling import Scaling
from course_lib.objectives._machinery.training import train
from course_lib.objectives.base import Batch, Objective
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
    """A trained model of the law of y given x, as `fit_conditional` returns it."""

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
        """The weights."""
        return self.history[self.stage]

    def at_stage(self, stage: int) -> "ConditionalModel":
        """The same model as it was earlier in training.

        Parameters
        ----------
        stage : int
            From 0, the random start, to 12, the end.
        """
        return replace(self, stage=range(len(self.history))[stage])

    def with_options(self, **options: Any) -> "ConditionalModel":
        """The same weights with other options for the sampler: `levels` for "diffusion"."""
        if not isinstance(self.objective, Diffusion):
            raise ValueError(f"the sampler of a {self.name!r} model has no options")
        return replace(self, objective=Diffusion(**options))

    @single_threaded
    def sample(self, x: ArrayLike, rng: Seed) -> Array:
        """One draw for each row of x.

        Parameters
        ----------
        x : array, (n,) or (n, d)
        rng : int or numpy.random.Generator
        """
        rng = np.random.default_rng(rng)
        features = self.scaling.features(x)
        draws = [self.objective.draw(self.theta, part, rng) for part in _chunks(features)]
        return self.scaling.restore(np.concatenate(draws), x)

    @single_threaded
    def log_density(self, y: ArrayLike, x: ArrayLike) -> Array:
        """log q(y | x), for "gaussian", "mixture" and "flow". x may be one number for all y."""
        x, y = as_pairs(for_each(x, np.size(y)), y)
        outputs, features = self.scaling.standardise(y, x), self.scaling.features(x)
        parts = zip(_chunks(outputs), _chunks(features), strict=True)
        values = np.concatenate([self.objective.log_density(self.theta, *part) for part in parts])
        return values[:, 0] - np.log(self.scaling.unit)

    def density(self, y: ArrayLike, x: ArrayLike) -> Array:
        """q(y | x), with the arguments of `log_density`."""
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
    r"""Learn the whole law of y given x, by a loss of your choice (chapters 8 and 9).

    .. math:: q(y \mid x) \approx \rho(y \mid x)

    Parameters
    ----------
    objective : str
        "squared", "gaussian", "mixture", "flow", "moments", "vae", "gan" or "diffusion".
    x : array, (n,) or (n, d)
    y : array, (n,)
        Both on any scale.
    seed : int
    steps : int, optional
        Of training. By default it suits the objective and the number of rows.
    cache : bool
        Keep the weights on disk, so that the same call later returns at once.
    **options
        For the objective, such as ``components=2`` for "mixture".

    Examples
    --------
    >>> import course_lib as cl
    >>> x, y = cl.laws.heteroscedastic().sample(2000, seed=0)
    >>> model = cl.fit_conditional("gaussian", x, y, seed=0)
    >>> left, right = cl.draw_many(model.sample, [-0.8, 0.8], 1000, seed=0).std(axis=1)
    >>> print(right > 2 * left)  # the truth is 0.18 and 0.82
    True
    """
    if objective not in OBJECTIVES:
        raise ValueError(f"objective must be one of {', '.join(OBJECTIVES)}, not {objective!r}")
    x, y = as_pairs(x, y)
    if len(y) < MIN_ROWS:
        raise ValueError(f"too few points: learning a law needs {MIN_ROWS} rows, not {len(y)}")
    method = OBJECTIVES[objective](**options)
    scaling = Scaling.of(x, y)
    if steps is None:
        steps = _default_steps(method, len(y))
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
    _, unflatten = flatten(theta)
    history = [unflatten(weights) for weights in result["history"]]
    return ConditionalModel(
        objective, method, scaling, history, result["steps"].tolist(), int(result["best"])
    )


def _default_steps(method: Objective, rows: int) -> int:
    """Fewer on a small sample, but never under an eighth of the objective's own number."""
    affordable = MOST_PASSES * rows // Objective.batch_size
    return min(method.steps, max(affordable, method.steps // 8))


def _chunks(values: Array) -> list[Array]:
    return np.split(values, range(CHUNK, len(values), CHUNK))
