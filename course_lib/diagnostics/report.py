"""`diagnose`: a verdict on any model's held-out predictions, which shows itself as a report."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array
from course_lib._internal.cases import read_case, require_thresholds
from course_lib._internal.html import render
from course_lib._internal.tables import Table
from course_lib._internal.wording import headline
from course_lib.diagnostics._machinery import part_wording
from course_lib.diagnostics._machinery.evidence import evidence_in
from course_lib.diagnostics._machinery.shape import describe_noise
from course_lib.diagnostics._machinery.trend import Trend
from course_lib.diagnostics._machinery.vector_evidence import Pieces, gather_vector_evidence
from course_lib.diagnostics.verdict import Diagnosis
from course_lib.fitting._machinery.shared_learners import leading

PAGE = """\
<div class="course-report tex2jax_ignore mathjax_ignore">
<p><strong>{{ report.headline }}.</strong> {{ report.action }}</p>
{% if report.notes %}<p>{{ report.notes | join(" ") }}</p>{% endif %}
{{ report.summary()._repr_html_() | safe }}
<img src="data:image/png;base64,{{ image }}" width="710" style="max-width: 100%; height: auto"
 alt="{% if report.residual.ndim == 2 %}The error and the floor in each part of y.{% else -%}
 The residual against {{ report.trend.name }}; the removable share against its limit; and the
 floor, {{ "{}".format(report.floor) }}, against the tolerance.{% endif %}"></div>"""


@dataclass(frozen=True, eq=False)
class Report(Diagnosis):
    """A diagnosis that can be drawn. End a cell on one to see it.

    Parameters
    ----------
    evidence, tolerance, epsilon
        As for `Diagnosis`.
    x : array, (n, d)
    residual : array, (n,)
    """

    x: Array
    residual: Array

    @property
    def headline(self) -> str:
        """The verdict, in a few words."""
        return headline(self)

    @property
    def better_prediction(self) -> Array:
        """The challenger's prediction for each row that was given, made without that row."""
        case = self.evidence.case
        prediction = np.full((len(case.kept), *case.y.shape[1:]), np.nan)
        prediction[case.kept] = case.y - self.residual + self.evidence.correction
        return prediction

    @cached_property
    def shape(self) -> list[str]:
        """What the challenger's residual surely has: a changing spread, or two modes."""
        case, noise = self.evidence.case, self.residual - self.evidence.correction
        if noise.ndim == 2:
            return []
        some = self.evidence.units.shuffled[:20_000]
        columns = dict(zip(case.names, self.x[some].T, strict=True))
        return describe_noise(noise[some], columns | {"the prediction": (case.y - noise)[some]})

    @property
    def action(self) -> str:
        """What to do next, in plain words."""
        if self.structure or self.evidence.wild or not self.shape:
            return super().action
        return f"{super().action} The residual has {' and '.join(self.shape)}."

    @property
    def notes(self) -> list[str]:
        """What was done with the rows."""
        case, units = self.evidence.case, self.evidence.units
        left_out = np.sum(~case.kept)
        notes = []
        if left_out:
            notes.append(f"Left out {left_out:,} rows that have no output or no prediction.")
        if units.repeats:
            notes.append(f"Counted {units.repeats:,} repeated rows together with their twins.")
        if units.blocks:
            order = "row order" if units.time is None else f"the order of {case.names[units.time]}"
            notes.append(
                f"In {order}, residuals resemble the last, so the rows count as a time series in "
                f"{units.blocks:,} blocks. If they are not, turn the time-series option off."
            )
        if case.prediction is None:
            notes.append("Judged a stack of stock learners, each row out of fold.")
        return notes

    @cached_property
    def trend(self) -> Trend:
        """The residual along the input with the most structure, or else along the first."""
        case = self.evidence.case
        axis = next((found.inputs[0] for found in self.directions if found.inputs), 0)
        r = self.residual if self.residual.ndim == 1 else leading(self.residual, 1)[:, 0]
        return Trend.along(case.names[axis], case.kinds[axis], self.x[:, axis], r)

    def figure(self) -> Any:
        """The residual, the removable share and the floor, side by side."""
        from course_lib.figures import diagnosis

        return diagnosis(self, self.trend)

    def __repr__(self) -> str:
        return "\n".join([self.headline, self.action, *self.notes, "", repr(self.summary())])

    def _repr_html_(self) -> str:
        return render(PAGE, report=self, image=b64encode(self.figure().png()).decode())


@dataclass(frozen=True, eq=False, repr=False)
class VectorReport(Report):
    """A report on an output with k components. Its error and its floor are means over them.

    Parameters
    ----------
    evidence, tolerance, epsilon, x, residual
        As for `Report`.
    pieces : Pieces
        The evidence in each component, and in each wavenumber of a field.
    """

    pieces: Pieces

    @cached_property
    def components(self) -> dict[Any, Diagnosis]:
        """A diagnosis of each, with its own `floor`, under its column's name or number."""
        return {j: Diagnosis(e, None, self.epsilon) for j, e in self.pieces.components.items()}

    @cached_property
    def wavenumbers(self) -> dict[int, Diagnosis]:
        """The same for each wavenumber of a field. Their errors add up to the whole."""
        return {q: Diagnosis(e, None, self.epsilon) for q, e in self.pieces.wavenumbers.items()}

    @cached_property
    def structure(self) -> bool | None:
        """A field is judged whole. Other components may differ in units, so each one counts."""
        whole = Diagnosis(self.evidence, self.tolerance, self.epsilon).structure
        if whole or self.pieces.grid or self.evidence.wild or self.evidence.seen_before:
            return whole
        each = [part.structure for part in self.components.values()]
        return any(each) or (None if None in each else False)

    @property
    def where(self) -> dict[str, list[Any]]:
        """The "components" and the "wavenumbers" that surely hold structure, the most first."""
        return part_wording.structured(self)

    @property
    def action(self) -> str:
        """What to do next, and where."""
        return part_wording.where_to_improve(self)

    @property
    def notes(self) -> list[str]:
        """What was done with the rows, and how the components were read."""
        return [*super().notes, *part_wording.reading(self)]

    def summary(self) -> Table:
        """The measurements, in all and by part."""
        return part_wording.part_summary(self)

    def figure(self) -> Any:
        """The error and the floor, by component and by wavenumber."""
        from course_lib.figures import floors_by_part

        return floors_by_part(self)


def diagnose(
    x: Any,
    y: ArrayLike,
    prediction: ArrayLike | None = None,
    *,
    tolerance: float | None = None,
    epsilon: float = 0.01,
    groups: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    time_series: bool | None = None,
    field: bool | tuple[int, ...] | None = None,
    cache: bool = False,
) -> Report:
    r"""Has this predictor reached the conditional mean, and is its error acceptable? (Chapter 4.)

    It probes the residual, compares neighbouring rows, and tries to beat the model. From those it
    estimates the share of the error that a better predictor would remove, and so the floor:

    .. math::

        \text{share} = \frac{\mathbb{E}[(m(X) - f(X))^2]}{\mathbb{E}[(Y - f(X))^2]},
        \qquad \text{floor} = (1 - \text{share}) \times \text{mean squared error}

    Parameters
    ----------
    x : array, (n,) or (n, d), or a data frame
        Rows that the model was not fitted to. They may hold text, dates and gaps.
    y : array, (n,) or (n, k)
        With k components the result is a `VectorReport` (chapter 14).
    prediction : array of the same shape, optional
        Without it, the model is a stack of stock learners, and every row is judged out of fold.
    tolerance : float, optional
        The mean squared error that the task can accept. Without it, the report says which
        tolerances lead where.
    epsilon : float
        The share of the error that one direction must hold to be worth removing.
    groups : array, (n,), optional
        Rows that may be correlated (the hours of one day, say) share a label.
    names : sequence of str, optional
        Of the inputs. A data frame has its own.
    time_series : bool, optional
        Are the rows in time order? Without `groups`, the residual decides by default.
    field : bool or tuple of int, optional
        Is each row of y a field on a periodic grid? Give True, or the grid's shape, to get the
        floor by wavenumber. By default the data decide.
    cache : bool
        Keep the challenger's predictions on disk, so that the same call later is quick.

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
    case = read_case(x, y, prediction, groups, names)
    if case.y.ndim == 2 or field:
        evidence, pieces = gather_vector_evidence(case, field, time_series, cache)
        return VectorReport(evidence, tolerance, epsilon, case.x, evidence.residual, pieces)
    evidence = evidence_in(case, time_series, cache)
    return Report(evidence, tolerance, epsilon, case.x, evidence.residual)
