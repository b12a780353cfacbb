"""The two-scale Lorenz–96 system, and closures that stand in for its fast variables."""

from .climate import autocorrelation, compare_climates, energy
from .closed import Closure, Rollout
from .closures import fit_closure, fit_scale, stencil, stencil_pairs
from .forecasts import forecast_skill
from .replication import PAPER, reference_run, replicate
from .running import UnstableRun
from .system import Lorenz96, Trajectory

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
]
