"""Turn what a caller hands us into arrays of a known shape, or say what is wrong with it."""

from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]  # of floats
Indices: TypeAlias = NDArray[np.intp]
Seed: TypeAlias = int | np.random.Generator


def as_numbers(values: ArrayLike, name: str) -> Array:
    """Finite real numbers, in any shape."""
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its type is {array.dtype}")
        array = array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold real numbers: {error}") from None
    if array.size == 0:
        raise ValueError(f"{name} is empty")
    bad = ~np.isfinite(array)
    if np.ma.isMaskedArray(values):
        bad |= np.ma.getmaskarray(values)
    if bad.any():
        raise ValueError(
            f"{name} has {bad.sum()} missing (NaN) or infinite value(s), the first in row "
            f"{np.argwhere(np.atleast_1d(bad))[0, 0]}; drop those rows or fill them in"
        )
    return array


def as_vector(values: ArrayLike, name: str) -> Array:
    """One number per row, as (n,). An (n, 1) column is flattened, so it never broadcasts."""
    array = as_numbers(values, name)
    if array.shape[1:] not in [(), (1,)]:
        raise ValueError(f"{name} must have one number per row, but its shape is {array.shape}")
    return array.reshape(-1)


def as_columns(values: ArrayLike, name: str = "x") -> Array:
    """One or more numbers per row, as (n, d)."""
    array = np.atleast_1d(as_numbers(values, name))
    if array.ndim > 2:
        raise ValueError(f"{name} must have shape (n,) or (n, d), not {array.shape}")
    return array.reshape(len(array), -1)


def as_outputs(values: ArrayLike, name: str = "y") -> Array:
    """One number per row, as (n,), or several, as (n, k). An (n, 1) column is flattened."""
    array = np.atleast_1d(as_numbers(values, name))
    if array.ndim > 2:
        raise ValueError(
            f"{name} must have shape (n,) or (n, k), not {array.shape}; "
            f"flatten each row with {name}.reshape(len({name}), -1)"
        )
    return array[:, 0] if array.shape[1:] == (1,) else array


def require_same_shape(y: Array, prediction: Array) -> None:
    require_same_rows(y=y, prediction=prediction)
    if y.shape != prediction.shape:
        raise ValueError(f"y has the shape {y.shape}, but prediction has {prediction.shape}")


def require_same_rows(**arrays: np.ndarray) -> None:
    if len({len(array) for array in arrays.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(array)}" for name, array in arrays.items())
        raise ValueError(f"the numbers of rows differ: {lengths}")


def as_pairs(x: ArrayLike, y: ArrayLike, *, several: bool = False) -> tuple[Array, Array]:
    """Inputs (n, d) and outputs (n,) that belong together. With `several`, y may be (n, k)."""
    x, y = as_columns(x), (as_outputs if several else as_vector)(y, "y")
    require_same_rows(x=x, y=y)
    return x, y


def as_vectors(**named: ArrayLike) -> list[Array]:
    """Several (n,) arrays of one length."""
    vectors = {name: as_vector(values, name) for name, values in named.items()}
    require_same_rows(**vectors)
    return list(vectors.values())


def as_fields(values: ArrayLike, name: str, width: int | None = None) -> Array:
    """One field or many, each along the last axis."""
    array = np.atleast_1d(as_numbers(values, name))
    if width not in (None, array.shape[-1]):
        raise ValueError(f"{name} must have {width} values in a row; its shape is {array.shape}")
    return array


def as_vector_draws(y: ArrayLike, draws: ArrayLike) -> tuple[Array, Array]:
    """Outputs (n, k), and several draws for each, (n, count, k)."""
    y, draws = as_columns(y, "y"), as_numbers(draws, "draws")
    n, k = y.shape
    if draws.ndim != 3 or draws.shape[::2] != (n, k):
        raise ValueError(f"draws must have the shape ({n}, count, {k}), not {draws.shape}")
    return y, draws


def for_each(values: ArrayLike, rows: int) -> ArrayLike:
    """A single number stands for every row."""
    return np.full(rows, values) if np.ndim(values) == 0 else values


def as_group_codes(groups: ArrayLike, rows: int) -> Indices:
    """Labels of any one kind (numbers, names, dates) as 0, 1, 2, ..."""
    labels = np.asarray(groups)
    if labels.shape not in [(rows,), (rows, 1)]:
        raise ValueError(f"groups needs one label for each of {rows} rows, not {labels.shape}")
    try:
        distinct, codes = np.unique(labels.reshape(-1), return_inverse=True)
        if (distinct != distinct).any():  # only NaN and NaT differ from themselves
            raise TypeError
    except TypeError:
        raise ValueError("groups has missing labels, or labels of mixed types") from None
    if len(distinct) < 2:
        raise ValueError("groups must mark at least two independent groups of rows")
    return codes


def as_generator(seed: Seed | None, rng: Seed | None) -> np.random.Generator:
    """For a function that takes its randomness under either name."""
    if (seed is None) == (rng is None):
        raise TypeError("give one seed or random generator, such as seed=0")
    return np.random.default_rng(rng if seed is None else seed)


def require_whole(value: int, name: str, minimum: int = 0) -> None:
    if not isinstance(value, Integral) or value < minimum:
        raise ValueError(f"{name} must be a whole number of at least {minimum}, not {value!r}")


def require_between(
    value: float, name: str, low: float, high: float = np.inf, *, strict: bool = False
) -> None:
    if not isinstance(value, Real) or not (low < value < high if strict else low <= value <= high):
        interval = f"({low:g}, {high:g})" if strict else f"[{low:g}, {high:g}]"
        raise ValueError(f"{name} must be a number in {interval}, not {value!r}")
