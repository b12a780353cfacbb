"""The book's still figures. Each function returns a matplotlib figure that shows itself."""

from .chart import decision_chart
from .data import classes, fits, joint_and_slices, residuals, signals, tiles
from .diagrams import barrier, basis_functions, loss_curves, right_angle
from .distributions import collapse, densities, histograms, loss_terms, model_draws
from .scores import diagnosis, errors_by_degree, probes, r_squared_by_degree

__all__ = [
    "barrier",
    "basis_functions",
    "classes",
    "collapse",
    "decision_chart",
    "densities",
    "diagnosis",
    "errors_by_degree",
    "fits",
    "histograms",
    "joint_and_slices",
    "loss_curves",
    "loss_terms",
    "model_draws",
    "probes",
    "r_squared_by_degree",
    "residuals",
    "right_angle",
    "signals",
    "tiles",
]
