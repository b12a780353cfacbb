"""Figures with sliders. Each is defined once, and works both in Jupyter and in the book."""

from . import marks
from .ceiling import ceiling
from .closures import closure_barrier, closure_noise, forcing
from .conditioning import coarsening, slicing
from .explorer import Explorer, Panel, Slider
from .fitting import bases, first_look, losses
from .likelihood import gaussian_family, learned_scale
from .marks import Axis
from .real_data import sunlight
from .residuals import paper_rule, traps
from .samplers import denoising, objectives, side_by_side, training
from .study import two_branch_study
from .suppression import suppression

__all__ = [
    "Axis",
    "Explorer",
    "Panel",
    "Slider",
    "bases",
    "ceiling",
    "closure_barrier",
    "closure_noise",
    "coarsening",
    "denoising",
    "first_look",
    "forcing",
    "gaussian_family",
    "learned_scale",
    "losses",
    "marks",
    "objectives",
    "paper_rule",
    "side_by_side",
    "slicing",
    "sunlight",
    "suppression",
    "training",
    "traps",
    "two_branch_study",
]
