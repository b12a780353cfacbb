"""The check on the two numbers that a user chooses."""

from course_lib._internal.arrays import require_between


def require_thresholds(tolerance: float, epsilon: float) -> None:
    require_between(tolerance, "tolerance (a mean squared error)", 0)
    require_between(epsilon, "epsilon (a share of the residual)", 0, 1, strict=True)
