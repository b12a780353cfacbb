"""The two-scale Lorenz–96 system, and closures that stand in for its fast variables.

In the order of the chapters: `equations`, `system`, `reduced_model`, `climate` and `replication`
(11); `closures`, `bumps`, `calibration` and `forecasts` (12); `own_closures` and `scoring` (15).
`__init__.pyi` lists the names.
"""

from course_lib._internal.lazy import load_on_use

__getattr__, __dir__, __all__ = load_on_use(__name__, __file__)
