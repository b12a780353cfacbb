"""The book's still figures. Each function returns a matplotlib figure that shows itself."""

from course_lib.figures.calibration import calibration
from course_lib.figures.chart import decision_chart
from course_lib.figures.closures import closure_report, scorecard
from course_lib.figures.data import classes, fits, joint_and_slices, residuals, signals, tiles
from course_lib.figures.diagrams import barrier, basis_functions, loss_curves, right_angle
from course_lib.figures.distributions import (
    collapse,
    densities,
    histograms,
    loss_terms,
    model_draws,
    pit_histograms,
)
from course_lib.figures.dynamics import (
    autocorrelations,
    closure_diagnostics,
    energies,
    forecasts,
    seeds_against_paper,
    space_time,
)
from course_lib.figures.fields import enlargements, spectra, super_resolution
from course_lib.figures.parts import floors_by_part
from course_lib.figures.scores import diagnosis, errors_by_degree, probes, r_squared_by_degree

__all__ = [
    "autocorrelations",
    "barrier",
    "basis_functions",
    "calibration",
    "classes",
    "closure_diagnostics",
    "closure_report",
    "collapse",
    "decision_chart",
    "densities",
    "diagnosis",
    "energies",
    "enlargements",
    "errors_by_degree",
    "fits",
    "floors_by_part",
    "forecasts",
    "histograms",
    "joint_and_slices",
    "loss_curves",
    "loss_terms",
    "model_draws",
    "pit_histograms",
    "probes",
    "r_squared_by_degree",
    "residuals",
    "right_angle",
    "scorecard",
    "seeds_against_paper",
    "signals",
    "space_time",
    "spectra",
    "super_resolution",
    "tiles",
]
