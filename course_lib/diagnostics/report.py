"""`diagnose`: a verdict on any model's held-out predictions, which shows itself as a report."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, as_columns, as_vector
from course_lib.diagnostics._machinery.evidence import gather_evidence
from course_lib.diagnostics._machinery.trend import Trend
from course_lib.diagnostics.regimes import require_thresholds
from course_lib.diagnostics.verdict import Diagnosis


@dataclass(frozen=True, repr=False, eq=False)
class Report(Diagnosis):
    """A diagnosis that keeps the residual, so that it can be drawn."""

    x: Array
    residual: Array

    @cached_property
    def trend(self) -> Trend:
        """The residual along the input with the most structure, or else along the first."""
        axis = next((found.inputs[0] for found in self.directions if found.inputs), 0)
        return Trend.along(self.evidence.names[axis], self.x[:, axis], self.residual)

    def figure(self) -> Any:
        from course_lib.figures import diagnosis

        return diagnosis(self, self.trend)

    def _repr_html_(self) -> str:
        image = b64encode(self.figure().png()).decode()
        description = (
            f"The residual against {self.trend.name}; the removable share, "
            f"{self.removable_share:.0%}, against its limit; the floor, {self.floor}, against the "
            "tolerance."
        )
        return (
            '<div class="course-report tex2jax_ignore mathjax_ignore">'
            f"<p><strong>{self.regime.headline}.</strong> {escape(self.action)}</p>"
            f"{self.summary()._repr_html_()}"
            f'<img src="data:image/png;base64,{image}" alt="{escape(description)}" '
            'width="710" style="max-width: 100%; height: auto"></div>'
        )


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
    """Has this predictor reached the conditional mean, and is its error acceptable?

    Give it rows that the model was not fitted to: inputs x, (n,) or (n, d), and outputs y.

    `tolerance` is the mean squared error that the task can accept. `epsilon` is the share of the
    error that one direction must hold to be worth removing. Rows that may be correlated (hours of
    one day, say) share a label in `groups`. `names` labels the inputs; a data frame has its own.
    """
    require_thresholds(tolerance, epsilon)
    evidence = gather_evidence(x, y, prediction, groups, names)
    residual = as_vector(y, "y") - as_vector(prediction, "prediction")
    return Report(evidence, tolerance, epsilon, as_columns(x).copy(), residual)
