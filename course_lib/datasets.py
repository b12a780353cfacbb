"""Three small real data sets. `data/README.md` gives their sources and terms."""

from pathlib import Path
from typing import Literal

import numpy as np

from course_lib._internal.arrays import Array


def path(name: Literal["sunlight", "penguins", "engel"]) -> Path:
    return Path(__file__).parent / "data" / f"{name}.csv"


def load(name: Literal["sunlight", "penguins", "engel"]) -> dict[str, Array]:
    """The columns, by name."""
    table = np.genfromtxt(path(name), delimiter=",", names=True, dtype=None, encoding="utf-8")
    return {column: table[column] for column in table.dtype.names or ()}
