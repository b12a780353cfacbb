"""The long-run statistics by which a closed model is judged (chapters 11 and 12)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from course_lib._internal.arrays import Array, as_columns, as_numbers
from course_lib._internal.intervals import Interval
from course_lib._internal.tables import Summarised, Table

LAGS = 40  # 0.05, 0.10, ..., 2
BATCHES = 20
LEAST_BATCH = 100  # snapshots: 5 time units, well past the memory of the system


def energy(x: ArrayLike) -> Array:
    r"""The energy of the slow variables, for each snapshot (chapter 11).

    .. math:: E = \frac{1}{2K} \sum_k X_k^2

    Parameters
    ----------
    x : array, (snapshots, K)

    Examples
    --------
    >>> from course_lib import lorenz96
    >>> lorenz96.energy([[2, 2], [0, 4]])
    array([2., 4.])
    """
    return np.square(as_numbers(x, "x")).mean(axis=-1) / 2


def autocorrelation(series: ArrayLike, lags: int = LAGS) -> Array:
    r"""How much a series resembles itself at each lag (chapter 12).

    .. math:: \operatorname{Cov}(u_t,\, u_{t + \text{lag}}) \,/\, \operatorname{Var}(u)

    Parameters
    ----------
    series : array, (snapshots,) or (snapshots, K)
        Columns are pooled. A constant series has 1 at every lag.
    lags : int
        The result runs from 0 to this many snapshots apart.

    Examples
    --------
    >>> from course_lib import lorenz96
    >>> lorenz96.autocorrelation([1, -1] * 5, lags=2)
    array([ 1., -1.,  1.])
    """
    values = as_columns(series, "series")
    if len(values) <= 2 * lags:
        raise ValueError(f"{len(values)} snapshots are too few for {lags} lags")
    if np.ptp(values) == 0:
        return np.ones(lags + 1)
    centred = np.ascontiguousarray(values - values.mean())
    covariance = np.empty(lags + 1)
    for lag in range(lags + 1):
        earlier = centred[: len(centred) - lag].ravel()
        later = centred[lag:].ravel()
        covariance[lag] = np.einsum("i,i", earlier, later) / len(later)
    return covariance / covariance[0]


def autocorrelation_error(series: ArrayLike, reference: ArrayLike) -> float:
    r"""The root mean square difference of two autocorrelations, over 40 lags (chapter 12).

    .. math:: \sqrt{\frac{1}{40} \sum_{\text{lag} = 1}^{40} (a_\text{lag} - a'_\text{lag})^2}

    Parameters
    ----------
    series, reference : array, (snapshots,) or (snapshots, K)

    Examples
    --------
    >>> from course_lib.lorenz96.climate import autocorrelation_error
    >>> autocorrelation_error([1, -1] * 50, [1] * 100) ** 2 > 1.99  # they differ by 2 at odd lags
    True
    """
    difference = autocorrelation(series) - autocorrelation(reference)
    return float(np.sqrt(np.mean(difference[1:] ** 2)))


@dataclass(frozen=True, repr=False)
class ClimateComparison(Summarised):
    """Ratios are closed model over reference, with 95% intervals."""

    energy_variance: Interval
    x_variance: Interval
    mean_energy: Interval
    energy_autocorrelation_error: float
    x_autocorrelation_error: float

    def summary(self) -> Table:
        """The statistics, as a table."""
        return Table(["Statistic", "Closed model against the reference"], self.rows().items())

    def rows(self) -> dict[str, str]:
        """The statistics as text, by name."""
        return {
            "Var(E) ratio": f"{self.energy_variance:.2f}",
            "Var(X) ratio": f"{self.x_variance:.3f}",
            "Mean E ratio": f"{self.mean_energy:.3f}",
            "Autocorrelation error of E": f"{self.energy_autocorrelation_error:.3f}",
            "Autocorrelation error of X": f"{self.x_autocorrelation_error:.3f}",
        }


def compare_climates(x: ArrayLike, reference: ArrayLike) -> ClimateComparison:
    r"""Compare the long-run statistics of a closed model with the truth's (chapter 11).

    .. math:: \frac{\operatorname{Var}(E) \text{ in the model}}
        {\operatorname{Var}(E) \text{ in the reference}}

    and likewise for Var(X) and the mean of E. Snapshots are correlated, so the intervals come from
    the scatter between 20 long batches.

    Parameters
    ----------
    x, reference : array, (snapshots, K) or (members, snapshots, K)
        Runs that are independent of each other, with snapshots 0.05 apart.

    Examples
    --------
    >>> from course_lib import lorenz96
    >>> x = lorenz96.Lorenz96().simulate(100, seed=0).x
    >>> lorenz96.compare_climates(2 * x, x).energy_variance.estimate
    16.0
    """
    runs, true_runs = _side_by_side(x, "x"), _side_by_side(reference, "reference")
    x, reference = (np.concatenate(each.swapaxes(0, 1)) for each in (runs, true_runs))
    if min(len(x), len(reference)) < LEAST_BATCH * BATCHES:
        raise ValueError("comparing climates needs runs of at least 100 time units")
    if np.ptp(energy(reference)) == 0:
        raise ValueError("the reference has a constant energy, so there is nothing to compare")

    def ratio(terms: Callable[[Array], Array]) -> Interval:
        top, top_error = _batch_mean(terms(x))
        bottom, bottom_error = _batch_mean(terms(reference))
        value = top / bottom
        t = special.stdtrit(BATCHES - 1, 0.975)
        margin = t * np.hypot(top_error, value * bottom_error) / bottom
        return Interval(value, max(value - margin, 0.0), value + margin)

    return ClimateComparison(
        ratio(lambda run: (energy(run) - energy(run).mean()) ** 2),
        ratio(lambda run: np.mean((run - run.mean()) ** 2, axis=1)),
        ratio(energy),
        autocorrelation_error(energy(runs), energy(true_runs)),
        autocorrelation_error(runs.reshape(len(runs), -1), true_runs.reshape(len(true_runs), -1)),
    )


def _side_by_side(x: ArrayLike, name: str) -> Array:
    """(snapshots, members, K), so that no lag reaches from one member into the next."""
    return as_numbers(x, name).swapaxes(0, 1) if np.ndim(x) == 3 else as_columns(x, name)[:, None]


def _batch_mean(series: Array) -> tuple[float, float]:
    """The mean, and its standard error."""
    batches = [batch.mean() for batch in np.array_split(series, BATCHES)]
    return float(series.mean()), float(np.std(batches, ddof=1) / np.sqrt(BATCHES))
