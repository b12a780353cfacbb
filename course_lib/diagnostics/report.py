"""`diagnose`: a verdict on any model's held-out predictions, which shows itself as a report."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, as_columns, as_vector
from course_lib._internal.html import render
from course_lib.diagnostics._machinery.evidence import gather_evidence
from course_lib.diagnostics._machinery.thresholds import require_thresholds
from course_lib.diagnostics._machinery.trend import Trend
from course_lib.diagnostics.verdict import Diagnosis

PAGE = """\
<div class="course-report tex2jax_ignore mathjax_ignore">
<p><strong>{{ report.regime.headline }}.</strong> {{ report.action }}</p>
{{ report.summary()._repr_html_() | safe }}
<img src="data:image/png;base64,{{ image }}" alt="{{ description }}" width="710"
 style="max-width: 100%; height: auto"></div>"""


@dataclass(frozen=True, repr=False, eq=False)
class Report(Diagnosis):
    """A diagnosis that keeps the residual, so that it can be drawn. End a cell on one to see it.

    Parameters
    ----------
    evidence, tolerance, epsilon
        As for `Diagnosis`.
    x : array, (n, d)
    residual : array, (n,)
    """

    x: Array
    residual: Array

    @cached_property
    def trend(self) -> Trend:
        """The residual along the input with the most structure, or else along the first."""
        axis = next((found.inputs[0] for found in self.directions if found.inputs), 0)
        return Trend.along(self.evidence.names[axis], self.x[:, axis], self.residual)

    def figure(self) -> Any:
        """The residual, the removable share and the floor, side by side."""
        from course_lib.figures import diagnosis

        return diagnosis(self, self.trend)

    def _repr_html_(self) -> str:
        image = b64encode(self.figure().png()).decode()
        description = (
            f"The residual against {self.trend.name}; the removable share, "
            f"{self.removable_share:.0%}, against its limit; the floor, {self.floor}, against the "
            "tolerance."
        )
        return render(PAGE, report=self, image=image, description=description)


def diagnose(
    x: ArrayLike,
    y: ArrayLike,
    prediction: ArrayLike,
    *,
    tolerance: float,
    epsilon: float = 0.01,
    groups: ArrayLike | None = None,
    names: Sequence[str] | None = None,
) -> Report:
    r"""Has this predictor reached the conditional mean, and is its error acceptable? (Chapter 4.)

    It estimates the share of the error that a better predictor would remove, and so the floor:

    .. math::

        \text{share} = \frac{\mathbb{E}[(m(X) - f(X))^2]}{\mathbb{E}[(Y - f(X))^2]},
        \qquad \text{floor} = (1 - \text{share}) \times \text{mean squared error}

    Parameters
    ----------
    x : array, (n,) or (n, d)
        Rows that the model was not fitted to.
    y, prediction : array, (n,)
    tolerance : float
        The mean squared error that the task can accept.
    epsilon : float
        The share of the error that one direction must hold to be worth removing.
    groups : array, (n,), optional
        Rows that may be correlated (the hours of one day, say) share a label.
    names : sequence of str, optional
        Of the inputs. A data frame has its own.

    Examples
    --------
    >>> import course_lib as cl
    >>> law = cl.TwoBranch()  # its floor is 0.295
    >>> x, y = law.sample(20_000, seed=0)
    >>> report = cl.diagnose(x, y, law.mean(x), tolerance=0.1)
    >>> print(report.regime, f"{report.floor.estimate:.1f}")
    III 0.3
    """
    require_thresholds(tolerance, epsilon)
    evidence = gather_evidence(x, y, prediction, groups, names)
    residual = as_vector(y, "y") - as_vector(prediction, "prediction")
    return Report(evidence, tolerance, epsilon, as_columns(x).copy(), residual)
