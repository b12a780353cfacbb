"""`fit_conditional`: learn the law of y given x, by any objective in the paper's Table 2."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from autograd.misc import flatten
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, Seed, require_whole
from course_lib._internal.threads import single_threaded
from course_lib.cache import cached, fingerprint
from course_lib.objectives._machinery.even_noise import POINTS, EvenNoise
from course_lib.objectives._machinery.joint_outputs import JOINT, JointOutputs
from course_lib.objectives._machinery.joint_scaling import JointScaling
from course_lib.objectives._machinery.rows import BLOCK, Rows, blocks, warn
from course_lib.objectives._machinery.scaling import Scaling
from course_lib.objectives._machinery.training import train
from course_lib.objectives.auto import AutoModel
from course_lib.objectives.base import Objective
from course_lib.objectives.diffusion import Diffusion
from course_lib.objectives.flow import Flow
from course_lib.objectives.gan import GAN
from course_lib.objectives.gaussian_network import Gaussian
from course_lib.objectives.joint import JointDiffusion
from course_lib.objectives.mixture import Mixture
from course_lib.objectives.model import LearnedLaw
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
MOST_PASSES = 300  # over the data: more would only teach a small sample by heart


@dataclass(frozen=True, repr=False)
class ConditionalModel(LearnedLaw):
    """A network that was trained by one of the eight objectives, and its weights on the way."""

    name: str
    objective: Objective
    scaling: Any  # a Scaling, or for several outputs a JointScaling
    history: list[Any] = field(repr=False)
    steps: list[int]  # at the end of each stage
    stage: int

    # Named here so that the library page lists them under this class, where links expect them.
    sample = LearnedLaw.sample
    density = LearnedLaw.density
    log_density = LearnedLaw.log_density

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r}, after {self.steps[self.stage]:,} steps)"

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
        if not isinstance(self.objective, Diffusion | JointDiffusion):
            raise ValueError(f"the sampler of a {self.name!r} model has no options")
        sampler = copy(self.objective)
        sampler.levels = type(sampler)(**options).levels
        require_whole(sampler.levels, "levels", minimum=1)
        return replace(self, objective=sampler)

    @property
    def inputs(self) -> list[str]:
        """The names of the inputs."""
        return self.scaling.encoding.inputs

    def _draws(self, x: Any, count: int, rng: np.random.Generator) -> Array:
        return np.concatenate(list(self._blocks_of_draws(x, count, lambda: rng)))

    def _outcomes(self, x: Any) -> Iterator[Array]:
        return (np.sort(block, axis=1) for block in self._blocks_of_draws(x, POINTS, EvenNoise))

    def _blocks_of_draws(self, x: Any, count: int, noise: Callable[[], Any]) -> Iterator[Array]:
        features, trend = self.scaling(x)
        for block in blocks(len(trend), max(BLOCK // count, 1)):
            G = self.objective.draw(self.theta, features[block].repeat(count, axis=0), noise())
            yield trend[block] + self.scaling.unit * G.reshape(-1, count)

    def _log_density(self, y: Array, x: Any) -> Array:
        features, trend = self.scaling(x)
        z = (y[:, None] - trend) / self.scaling.unit
        values = [self.objective.log_density(self.theta, z[b], features[b]) for b in blocks(len(z))]
        return np.concatenate(values)[:, 0] - np.log(self.scaling.unit)

    @single_threaded
    def denoising_path(self, x: ArrayLike, rng: Seed) -> tuple[Array, Array]:
        """For "diffusion": each level of noise, in the units of y, and the draws at that level."""
        if not isinstance(self.objective, Diffusion):
            raise ValueError(f"only a diffusion model of one output has a path, not {self!r}")
        features, trend = self.scaling(x)
        path = self.objective.path(self.theta, features, np.random.default_rng(rng))
        sigmas, draws = map(np.array, zip(*path, strict=True))
        return self.scaling.unit * sigmas, (trend + self.scaling.unit * draws)[..., 0]


class JointModel(JointOutputs, ConditionalModel):
    """The same for k outputs (chapter 14), which are the last axis of every result.

    So `mean` and `sample` give (n, k), `sample` with a count (n, count, k), and `interval`
    (n, 2, k). A draw is joint; a quantile is that of one output.
    """


@single_threaded
def fit_conditional(
    objective: str,
    x: ArrayLike,
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    seed: Seed = 0,
    steps: int | None = None,
    cache: bool = False,
    **options: Any,
) -> LearnedLaw:
    r"""Learn the whole law of y given x, by a loss of your choice (chapters 8 and 9).

    .. math:: q(y \mid x) \approx \rho(y \mid x)

    Parameters
    ----------
    objective : str
        "auto", for the best law that we can find (chapter 13). Or a loss for the network:
        "squared", "gaussian", "mixture", "flow", "moments", "vae", "gan" or "diffusion".
    x : array, (n,) or (n, d), or a data frame
        It may hold text, dates and gaps.
    y : array, (n,) or (n, k), or a data frame
        Both on any scale. Rows with no output are left out, with a warning. "squared", "gaussian",
        "vae" and "diffusion" learn the joint law of k outputs (chapter 14).
    groups : array, (n,), optional
        Rows with one label are held out together, so the law is the one for a new group.
    seed : int or numpy.random.Generator
    steps : int, optional
        Of training. By default it suits the objective and the number of rows, and a model that
        has collapsed is refused. With a number of your own, it is returned with a warning.
    cache : bool
        Keep the weights on disk, so that the same call later returns at once.
    **options
        For the objective, such as ``components=2`` for "mixture".

    Examples
    --------
    >>> import course_lib as cl
    >>> x, y = cl.laws.heteroscedastic().sample(2000, seed=0)
    >>> model = cl.fit_conditional("gaussian", x, y, seed=0)
    >>> left, right = model.sample([-0.8, 0.8], seed=0, count=1000).std(axis=1)
    >>> print(right > 2 * left)  # the truth is 0.18 and 0.82
    True
    """
    names = ["auto", *OBJECTIVES]
    if objective not in names:
        raise ValueError(f"objective must be one of {', '.join(names)}, not {objective!r}")
    rows = Rows.of(x, y, groups)
    if (joint := rows.y.ndim > 1) and objective not in JOINT:
        raise ValueError(
            f"{objective!r} learns one output, and y has {rows.y.shape[1]} columns; "
            f"for their joint law, use one of {', '.join(JOINT)}"
        )
    rng = np.random.default_rng(seed)
    number = int(rng.integers(2**32)) if isinstance(seed, np.random.Generator) else seed
    if objective == "auto":
        if options or steps is not None or cache:
            raise ValueError('"auto" has no options, steps or cache; to keep a model, use its save')
        return AutoModel._fit(rows, number)

    method = (JOINT if joint else OBJECTIVES)[objective](**options)
    length = _default_steps(method, len(rows.y)) if steps is None else steps
    require_whole(length, "steps", minimum=1)
    learn = partial(JointScaling.learn, method) if joint else Scaling.learn
    scaling, data, units = learn(rows, number)
    theta = method.start(data, rng)

    def run() -> dict[str, Array]:
        return train(method, theta, data, units, length, rng)

    # A function or a random generator has no repr that says what it will do.
    keyed = cache and all(isinstance(value, int | float) for value in (seed, *options.values()))
    learned_from = fingerprint(data.x, data.y, rows.y, units)
    key = ("conditional", objective, learned_from, seed, length, sorted(options.items()))
    result = cached(key, run) if keyed else run()
    if not result["sound"]:
        fault = (
            f"the {objective!r} model has collapsed: at no stage did its draws match the outputs"
        )
        if steps is None:
            safest = "gaussian" if joint else "auto"
            raise ValueError(f'{fault}; try another seed, or the objective "{safest}"')
        warn(f"With steps={steps}, {fault}.")
    _, unflatten = flatten(theta)
    history = [unflatten(weights) for weights in result["history"]]
    return (JointModel if joint else ConditionalModel)(
        objective, method, scaling, history, result["steps"].tolist(), int(result["best"])
    )


def _default_steps(method: Objective, rows: int) -> int:
    """Fewer on a small sample, down to the objective's own least number."""
    affordable = MOST_PASSES * rows // Objective.batch_size
    return min(method.steps, max(affordable, method.least_steps))
