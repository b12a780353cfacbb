"""What every learned law can do, whichever way it was learned (chapters 8 and 13)."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_lib._internal.arrays import Array, Seed, as_generator, require_between, require_whole
from course_lib._internal.threads import single_threaded
from course_lib.objectives._machinery import storage
from course_lib.objectives._machinery.quantiles import as_levels, read_quantiles
from course_lib.objectives._machinery.rows import outputs_at


class LearnedLaw(ABC):
    """A model of the law of y given x, as `fit_conditional` returns it.

    Each method takes x in the form that it had in training. A frame's columns are found by name.
    """

    @abstractmethod
    def _outcomes(self, x: Any) -> Iterator[Array]:
        """For each row, many equally likely outputs in rising order. A block of rows at a time."""

    @abstractmethod
    def _draws(self, x: Any, count: int, rng: np.random.Generator) -> Array:
        """Random outputs, (n, count)."""

    @abstractmethod
    def _log_density(self, y: Array, x: Any) -> Array:
        """log q(y | x), where x has a row for each y."""

    @single_threaded
    def mean(self, x: ArrayLike) -> Array:
        """The mean of the law at each row of x, (n,)."""
        return np.concatenate([block.mean(axis=1) for block in self._outcomes(x)])

    @single_threaded
    def quantile(self, x: ArrayLike, levels: ArrayLike) -> Array:
        """Quantiles of the law at each row of x, which never cross.

        Parameters
        ----------
        x : array or data frame
        levels : float, or array (k,)
            Between 0 and 1. The result is (n,) for one number, and (n, k) for a list.
        """
        wanted = as_levels(levels)
        values = np.concatenate([self._read(block, wanted) for block in self._outcomes(x)])
        return values if np.ndim(levels) else values[:, 0]

    def _read(self, outcomes: Array, levels: Array) -> Array:
        return read_quantiles(outcomes, levels)

    def interval(self, x: ArrayLike, level: float = 0.9) -> Array:
        """The ends of a central interval that holds this share of the outputs, (n, 2)."""
        require_between(level, "level", 0, 1, strict=True)
        tail = self._tail(level)
        return self.quantile(x, [tail, 1 - tail])

    def _tail(self, level: float) -> float:
        return (1 - level) / 2

    @single_threaded
    def sample(
        self,
        x: ArrayLike,
        rng: Seed | None = None,
        *,
        seed: Seed | None = None,
        count: int | None = None,
    ) -> Array:
        """One draw for each row of x, (n,).

        Parameters
        ----------
        x : array or data frame
        rng, seed : int or numpy.random.Generator
            Two names for one thing. Give either.
        count : int, optional
            Make this many draws for each row, (n, count), which is the shape that the scores take.
        """
        generator = as_generator(seed, rng)
        if count is None:
            return self._draws(x, 1, generator)[:, 0]
        require_whole(count, "count", minimum=1)
        return self._draws(x, count, generator)

    @single_threaded
    def log_density(self, y: ArrayLike, x: ArrayLike) -> Array:
        """log q(y | x), for "auto", "gaussian", "mixture" and "flow".

        Parameters
        ----------
        y : array, (n,)
        x : array or data frame
            A row for each y, or a single row for them all.
        """
        return self._log_density(*outputs_at(y, x, self.inputs))

    def density(self, y: ArrayLike, x: ArrayLike) -> Array:
        """q(y | x), with the arguments of `log_density`."""
        return np.exp(self.log_density(y, x))

    @property
    @abstractmethod
    def inputs(self) -> list[str]:
        """The names of the inputs."""

    def save(self, path: str | Path) -> None:
        """Write the model to a file, for `load_model`."""
        storage.save(self, Path(path))


def load_model(path: str | Path) -> LearnedLaw:
    """Read a model that its `save` wrote, in any process (chapter 13).

    The file holds a pickle, which can run code, so load only files that you trust. One that was
    written by another version of the course or of scikit-learn is refused.

    Parameters
    ----------
    path : str or pathlib.Path

    Examples
    --------
    >>> import tempfile
    >>> import course_lib as cl
    >>> model = cl.fit_conditional("gaussian", *cl.laws.skewed().sample(200, seed=0))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     model.save(f"{folder}/river.model")
    ...     again = cl.load_model(f"{folder}/river.model")
    >>> print(again.mean([0.5]) == model.mean([0.5]))
    [ True]
    """
    return storage.load(Path(path))
