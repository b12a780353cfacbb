"""The two-scale Lorenz–96 system, and closures that stand in for its fast variables.

In the order of the chapters: `equations`, `system`, `reduced_model`, `climate` and `replication`
(11); `closures`, `bumps`, `calibration` and `forecasts` (12).
"""

from course_lib.lorenz96._machinery.running import UnstableRun
from course_lib.lorenz96.climate import autocorrelation, compare_climates, energy
from course_lib.lorenz96.closures import fit_closure, fit_scale, stencil, stencil_pairs
from course_lib.lorenz96.equations import two_scale_rates
from course_lib.lorenz96.forecasts import forecast_skill
from course_lib.lorenz96.reduced_model import Closure, Rollout
from course_lib.lorenz96.replication import PAPER, reference_run, replicate
from course_lib.lorenz96.system import Lorenz96, Trajectory

__all__ = [
    "PAPER",
    "Closure",
    "Lorenz96",
    "Rollout",
    "Trajectory",
    "UnstableRun",
    "autocorrelation",
    "compare_climates",
    "energy",
    "fit_closure",
    "fit_scale",
    "forecast_skill",
    "reference_run",
    "replicate",
    "stencil",
    "stencil_pairs",
    "two_scale_rates",
]
