"""Four small real data sets (chapter 13). `data/README.md` gives their sources and terms."""

from pathlib import Path
from typing import Literal

import numpy as np

from course_lib._internal.arrays import Array

Name = Literal["sunlight", "penguins", "engel", "wages"]


def path(name: Name) -> Path:
    """Where the CSV file of a data set is (chapter 13).

    Parameters
    ----------
    name : {"sunlight", "penguins", "engel", "wages"}

    Examples
    --------
    >>> from course_lib import datasets
    >>> datasets.path("engel").name
    'engel.csv'
    """
    return Path(__file__).parent / "data" / f"{name}.csv"


def load(name: Name) -> dict[str, Array]:
    """The columns of a data set, by name (chapter 13).

    Parameters
    ----------
    name : {"sunlight", "penguins", "engel", "wages"}

    Examples
    --------
    >>> from course_lib import datasets
    >>> {name: len(column) for name, column in datasets.load("engel").items()}
    {'income': 235, 'food': 235}
    """
    table = np.genfromtxt(path(name), delimiter=",", names=True, dtype=None, encoding="utf-8")
    return {column: table[column] for column in table.dtype.names or ()}
