"""The law for a table that is too small for anything but a line."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from course_lib._internal.arrays import Array
from course_lib._internal.frames import Encoding
from course_lib.objectives._machinery.quantiles import midpoints
from course_lib.objectives.model import LearnedLaw

PENALTIES = np.logspace(-3, 3, 7)
OUTCOMES = 1000


@dataclass(frozen=True, eq=False)
class LineWithNoise(LearnedLaw):
    """A ridge fit, with Student's t around it at the size of its leave-one-out error."""

    encoding: Encoding
    line: Pipeline
    noise: Any

    @classmethod
    def of(cls, x: Any, y: Array) -> "LineWithNoise":
        encoding = Encoding.of(x)
        line = make_pipeline(StandardScaler(), RidgeCV(PENALTIES)).fit(encoding(x), y)
        error = np.sqrt(-line[-1].best_score_) + np.finfo(float).tiny
        return cls(encoding, line, stats.t(max(len(y) - 2, 2), scale=error))

    @property
    def inputs(self) -> list[str]:
        return self.encoding.inputs

    def _centre(self, x: Any) -> Array:
        return self.line.predict(self.encoding(x))

    def _outcomes(self, x: Any) -> Iterator[Array]:
        yield self._centre(x)[:, None] + self.noise.ppf(midpoints(OUTCOMES))

    def _draws(self, x: Any, count: int, rng: np.random.Generator) -> Array:
        centre = self._centre(x)[:, None]
        return centre + self.noise.rvs((len(centre), count), random_state=rng)

    def _log_density(self, y: Array, x: Any) -> Array:
        return self.noise.logpdf(y - self._centre(x))
