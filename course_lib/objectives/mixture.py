"""A mixture of Gaussians, trained by likelihood (chapter 8)."""

from dataclasses import dataclass
from typing import Any

import autograd.numpy as np
from autograd.scipy.special import logsumexp
from numpy.random import Generator

from course_lib._internal.arrays import Array, require_whole
from course_lib.objectives.base import Batch, Likelihood
from course_lib.objectives.network import log_gaussian, network, new_network, positive


@dataclass
class Mixture(Likelihood):
    r"""A network gives the weight, the mean and the width of each component (chapter 8).

    .. math:: q(y \mid x) = \sum_k w_k(x)\ \mathcal{N}\big(y;\, \mu_k(x),\, s_k(x)^2\big)

    Parameters
    ----------
    components : int

    Examples
    --------
    >>> import course_lib as cl
    >>> x, y = cl.TwoBranch(blur=0.1).sample(500, seed=0)
    >>> model = cl.fit_conditional("mixture", x, y, steps=50, components=2)
    >>> model.sample([0, 0.5], rng=0).shape
    (2,)
    """

    components: int = 5
    decay = 0.004

    def start(self, data: Batch, rng: Generator) -> Any:
        require_whole(self.components, "components", minimum=1)
        return new_network(data.x.shape[1], 3 * self.components, rng)

    def parts(self, theta: Any, x: Array) -> tuple[Array, Array, Array]:
        """log w, μ and s, with one column for each component."""
        logits, shift, raw = np.split(network(theta, x), 3, axis=1)
        log_w = logits - logsumexp(logits, axis=1, keepdims=True)
        apart = np.linspace(-1, 1, self.components + 2)[1:-1]  # equal ones would never separate
        mu = apart + shift
        s = positive(raw - 0.5)  # each starts narrower than the whole law
        return log_w, mu, s

    def log_density(self, theta: Any, y: Array, x: Array) -> Array:
        log_w, mu, s = self.parts(theta, x)
        return logsumexp(log_w + log_gaussian(y, mu, s), axis=1, keepdims=True)

    def draw(self, theta: Any, x: Array, rng: Generator) -> Array:
        """Choose a component k by its weight, and draw from it."""
        log_w, mu, s = self.parts(theta, x)
        edges = np.cumsum(np.exp(log_w), axis=1)[:, :-1]
        u = rng.random((len(x), 1))
        k = (u > edges).sum(axis=1)
        rows = np.arange(len(x))
        return rng.normal(mu[rows, k], s[rows, k])[:, None]
