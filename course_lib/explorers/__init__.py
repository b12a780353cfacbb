"""Figures with sliders. Each is defined once, and works both in Jupyter and in the book."""

from course_lib.explorers._engine import marks
from course_lib.explorers._engine.explorer import Explorer, Panel, Slider
from course_lib.explorers._engine.marks import Axis
from course_lib.explorers.ceiling import ceiling
from course_lib.explorers.conditioning import coarsening, slicing
from course_lib.explorers.dynamics import closure_barrier, closure_noise, forcing
from course_lib.explorers.fields import enlarging, field_samplers
from course_lib.explorers.fitting import bases, first_look, losses
from course_lib.explorers.likelihood import gaussian_family, learned_scale
from course_lib.explorers.own_closure import closure_delay
from course_lib.explorers.real_data import sunlight
from course_lib.explorers.residuals import paper_rule, traps
from course_lib.explorers.samplers import denoising, objectives, side_by_side, training
from course_lib.explorers.study import two_branch_study
from course_lib.explorers.suppression import suppression

__all__ = [
    "Axis",
    "Explorer",
    "Panel",
    "Slider",
    "bases",
    "ceiling",
    "closure_barrier",
    "closure_delay",
    "closure_noise",
    "coarsening",
    "denoising",
    "enlarging",
    "field_samplers",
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
