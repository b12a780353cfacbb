"""One colour for each role, through every figure and explorer.

The hues are Okabe and Ito's, which stay apart under colour blindness. All show on white and on
near-black, so the light and dark themes share them.
"""

from typing import Literal, TypeAlias

Role: TypeAlias = Literal["data", "truth", "fit", "rival", "floor", "tolerance", "model"]

COLOURS: dict[Role, str] = {
    "data": "#8a8f98",
    "truth": "#009e73",
    "fit": "#1f7fc9",  # a mean fit
    "rival": "#e69f00",  # whatever the mean fit is compared with
    "floor": "#d55e00",  # and the ceiling, which is the floor upside down
    "tolerance": "#cc79a7",  # and ε
    "model": "#56b4e9",  # a model's samples or spread
}
