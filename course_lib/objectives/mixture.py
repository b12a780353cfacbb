"""q(y | x) = Σ_k w_k(x) N(y; μ_k(x), s_k(x)²), trained by likelihood."""

from dataclasses import dataclass
from typing import Any

import autograd.numpy as np
from autograd.scipy.special import logsumexp
from numpy.random import Generator

from course_lib._internal.arrays import Array, require_whole
from course_lib.objectives._machinery.training import Batch, Likelihood
from course_lib.objectives.network import log_gaussian, network, new_network, positive


@dataclass
class Mixture(Likelihood):
    components: int = 5
    decay = 0.004

    def start(self, data: Batch, rng: Generator) -> Any:
        require_whole(self.components, "components", minimum=1)
        return new_network(data.x.shape[1], 3 * self.components, rng)

    def parts(self, theta: Any, x: Array) -> tuple[Array, Array, Array]:
        """log w, μ and s, with one column for each component."""
        logits, shift, raw = np.split(network(theta, x), 3, axis=1)
        apart = np.linspace(-1, 1, self.components + 2)[1:-1]  # equal ones would never separate
        return logits - logsumexp(logits, axis=1, keepdims=True), apart + shift, positive(raw - 0.5)

    def log_density(self, theta: Any, y: Array, x: Array) -> Array:
        log_w, mu, s = self.parts(theta, x)
        return logsumexp(log_w + log_gaussian(y, mu, s), axis=1, keepdims=True)

    def sample(self, theta: Any, x: Array, rng: Generator) -> Array:
        log_w, mu, s = self.parts(theta, x)
        k = (rng.random((len(x), 1)) > np.cumsum(np.exp(log_w), axis=1)[:, :-1]).sum(axis=1)
        rows = np.arange(len(x))
        return rng.normal(mu[rows, k], s[rows, k])[:, None]
