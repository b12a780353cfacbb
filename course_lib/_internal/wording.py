"""A diagnosis in words. `d` is always a `Diagnosis`."""

from math import ceil
from typing import Any

from course_lib._internal.cases import MIN_ROWS
from course_lib._internal.intervals import AtMost
from course_lib._internal.tables import Table, as_text

PAST_THE_BARRIER = "add inputs, or change the loss and learn the conditional law"


def headline(d: Any) -> str:
    if d.regime is not None:
        return d.regime.headline
    return "The model can be improved" if d.structure else "At the conditional mean"


def advice(d: Any) -> str:
    sentences = []
    if d.evidence.wild:
        sentences.append(f"{d.evidence.wild}. Check that first: a mistake would spoil all below.")
    if d.evidence.seen_before:
        sign = "equal the outputs" if d.mean_square == 0 else "follow the outputs' own noise"
        sentences.append(f"The predictions {sign}, as if the model was fitted to these rows.")
    if d.structure is None:
        sentences += _what_is_known(d)
    else:
        sentences.append(_improve(d) if d.structure else _stop(d))
    if d.tolerance is None and not d.evidence.seen_before:
        sentences.append(_tolerances(d))
    return " ".join(sentences)


def summary(d: Any) -> Table:
    units = f" in {d.evidence.groups:,} groups" if d.evidence.groups < d.rows else ""
    tolerance = "" if d.tolerance is None else f"; tolerance {d.tolerance:,g}"
    found = "; ".join(f"{name} ({share:.1%})" for name, share, _ in d.directions)
    rows = [
        ["Rows", f"{d.rows:,}{units}"],
        ["Mean squared error", f"{as_text(d.mean_square)}{tolerance}"],
        ["The challenger's error", d.evidence.challenge.reached],
        ["Removable share", f"{d.removable_share:.1%}"],
        ["Floor", d.floor],
        ["R²", f"{d.r2:.3f}"],
        ["R² ceiling", f"{d.r2_ceiling:.3f}"],
        ["Structure along", found or "nothing found"],
    ]
    if d.inputs_that_matter and len(d.evidence.case.names) > 1:
        rows.append(["Inputs that matter", ", ".join(d.inputs_that_matter)])
    return Table(["Quantity", "Estimate (95% interval)"], rows)


def _improve(d: Any) -> str:
    start = f", starting with {d.directions[0].name}" if d.directions else ""
    share = f"about {d.removable_share.estimate:.0%} of its error can be removed"
    if isinstance(d.floor, AtMost):
        share = f"at least {d.gain.estimate:.0%} of its error can be removed"
        if d.gain.estimate < d.epsilon:
            share = "some structure is left, which our own learners did not remove"
    if d.regime == "I'":
        return f"The model is within your tolerance, so you may stop, though {share}{start}."
    if d.tolerance is not None and d.floor.low > d.tolerance:
        share += ", though the floor is above your tolerance"
    elif d.tolerance is not None and d.floor.high <= d.tolerance:
        share += ", which would meet your tolerance"
    return f"Improve the model{start}: {share}."


def _stop(d: Any) -> str:
    if d.regime == "II":
        return "Stop: the model is at the conditional mean, and its error is acceptable."
    stop = "Stop improving the fit: it is at the conditional mean"
    if d.tolerance is None:
        return f"{stop}."
    near = " (but the floor is so near your tolerance that it may be within it)"
    return f"{stop}, so {PAST_THE_BARRIER}{near if d.floor.low <= d.tolerance else ''}."


def _what_is_known(d: Any) -> list[str]:
    if d.evidence.seen_before:
        return ["Judge it on rows that it has not seen."]
    if d.evidence.wild:
        return []
    most = max(ceil(100 * d.gain.high), 1)
    challenger = f"no challenger did better by more than {most}%"
    if d.gain.estimate > d.limit or d.gain.high == 1:
        challenger = (
            f"a challenger did {d.gain.estimate:.0%} better, on too few rows or groups to be sure"
        )
    if d.tolerance is not None and d.error.high <= d.tolerance:
        return [f"The error is surely within your tolerance, so you may stop; {challenger}."]
    known = [f"The data cannot rule out a better model: {challenger}."]
    if d.tolerance is not None and d.error.low > d.tolerance:
        known.append("The error is surely above your tolerance.")
        if d.error.low * (1 - d.gain.high) > d.tolerance and d.evidence.groups >= MIN_ROWS:
            known.append(
                f"On these rows, tuning is unlikely to close that gap: {PAST_THE_BARRIER}."
            )
    if d.rows_needed is not None:
        more = "in all" if d.evidence.case.groups is None else "in more groups"
        known.append(f"About {d.rows_needed:,} rows {more} should settle the regime.")
    return known


def _tolerances(d: Any) -> str:
    error, floor = as_text(d.mean_square), as_text(d.floor.estimate)
    met = f"A tolerance of {error} or more is met on these rows"
    if d.structure is None:
        return f"{met}; below {floor}, no model that was tried will do."
    if not d.structure:
        return f"{met} (Regime II); a smaller one puts you at the barrier (III)."
    if error == floor:
        return f"{met} (Regime I'); a smaller one needs a better model (I)."
    return f"{met} (Regime I'); a better model meets one down to about {floor} (I)."
