"""A few rows that hold most of the error. They are often mistakes, such as -9999 for "unknown"."""

import numpy as np

from course_lib._internal.arrays import Array, Indices

FAR = 8  # a wild residual is this many times the root mean square of the ordinary ones
FEW = 0.01  # of the rows, or LEAST_FEW if that is more
LEAST_FEW = 3
MOST_NAMED = 5


def wild_rows(residual: Array) -> Indices:
    """The few rows, worst first, that stand far out and hold over half of the squared error."""
    n = len(residual)
    few = min(max(int(FEW * n), LEAST_FEW), n // 4)
    squares = np.square(residual / (np.abs(residual).max() or 1))
    worst = np.argpartition(-squares, few)[: few + 1]
    worst = worst[np.argsort(-squares[worst], kind="stable")]
    ordinary = np.delete(squares, worst[:few]).mean()
    far = squares[worst] > FAR**2 * ordinary
    if far.all() or squares[worst[far]].sum() <= squares.sum() / 2:
        return worst[:0]
    return worst[far]


def describe_wild_rows(labels: list[object], outputs: Array, share: float) -> str:
    """`labels` name those rows, and `share` is their part of the squared error."""
    named = [f"{label} (y = {y:g})" for label, y in zip(labels[:MOST_NAMED], outputs, strict=False)]
    if len(labels) > MOST_NAMED:
        named.append(f"{len(labels) - MOST_NAMED:,} more")
    if len(named) == 1:
        return f"Row {named[0]} holds {share:.0%} of the squared error"
    return f"Rows {', '.join(named[:-1])} and {named[-1]} hold {share:.0%} of the squared error"
