"""The long-run statistics by which a closed model is judged."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from course_lib._internal.arrays import Array, as_columns, as_numbers
from course_lib._internal.intervals import Interval
from course_lib._internal.tables import Table

LAGS = 40  # 0.05, 0.10, ..., 2
BATCHES = 20


def energy(x: ArrayLike) -> Array:
    """E = Σ X_k² / 2K, for each snapshot."""
    return np.square(as_numbers(x, "x")).mean(axis=-1) / 2


def autocorrelation(series: ArrayLike, lags: int = LAGS) -> Array:
    """At 0 to `lags` snapshots apart, pooled over the columns. A constant series has 1 at all."""
    values = as_columns(series, "series")
    if len(values) <= 2 * lags:
        raise ValueError(f"{len(values)} snapshots are too few for {lags} lags")
    if np.ptp(values) == 0:
        return np.ones(lags + 1)
    flat, width = (values - values.mean()).ravel(), values.shape[1]
    shifts = width * np.arange(lags + 1)
    covariance = np.array([np.einsum("i,i", flat[: flat.size - s], flat[s:]) for s in shifts])
    covariance /= flat.size - shifts
    return covariance / covariance[0]


def autocorrelation_error(series: ArrayLike, reference: ArrayLike) -> float:
    """The root mean square difference, over the lags from 0.05 to 2."""
    return float(np.sqrt(np.mean((autocorrelation(series) - autocorrelation(reference))[1:] ** 2)))


@dataclass(frozen=True, repr=False)
class ClimateComparison:
    """Ratios are closed model over reference, with 95% intervals."""

    energy_variance: Interval
    x_variance: Interval
    mean_energy: Interval
    energy_autocorrelation_error: float
    x_autocorrelation_error: float

    def summary(self) -> Table:
        return Table(["Statistic", "Closed model against the reference"], self.rows().items())

    def rows(self) -> dict[str, str]:
        return {
            "Var(E) ratio": f"{self.energy_variance:.2f}",
            "Var(X) ratio": f"{self.x_variance:.3f}",
            "Mean E ratio": f"{self.mean_energy:.3f}",
            "Autocorrelation error of E": f"{self.energy_autocorrelation_error:.3f}",
            "Autocorrelation error of X": f"{self.x_autocorrelation_error:.3f}",
        }

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


def compare_climates(x: ArrayLike, reference: ArrayLike) -> ClimateComparison:
    """Both are (snapshots, K), 0.05 apart, and independent of each other.

    Snapshots are correlated, so the intervals come from the scatter between 20 long batches.
    """
    x, reference = as_columns(x), as_columns(reference, "reference")
    if min(len(x), len(reference)) < 100 * BATCHES:
        raise ValueError("comparing climates needs runs of at least 100 time units")
    if np.ptp(energy(reference)) == 0:
        raise ValueError("the reference has a constant energy, so there is nothing to compare")

    def ratio(terms: Callable[[Array], Array]) -> Interval:
        (top, top_error), (bottom, bottom_error) = (
            _batch_mean(terms(run)) for run in (x, reference)
        )
        value = top / bottom
        margin = (
            special.stdtrit(BATCHES - 1, 0.975) * np.hypot(top_error, value * bottom_error) / bottom
        )
        return Interval(value, max(value - margin, 0.0), value + margin)

    return ClimateComparison(
        ratio(lambda run: (energy(run) - energy(run).mean()) ** 2),
        ratio(lambda run: np.mean((run - run.mean()) ** 2, axis=1)),
        ratio(energy),
        autocorrelation_error(energy(x), energy(reference)),
        autocorrelation_error(x, reference),
    )


def _batch_mean(series: Array) -> tuple[float, float]:
    """The mean, and its standard error."""
    batches = [batch.mean() for batch in np.array_split(series, BATCHES)]
    return float(series.mean()), float(np.std(batches, ddof=1) / np.sqrt(BATCHES))
