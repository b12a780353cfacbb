"""What long runs share: pieces that can be interrupted, threads, progress and failure."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from math import ceil
from typing import Any, TypeVar

from tqdm import tqdm

from course_lib._internal.arrays import Array, require_between

SNAPSHOT = 0.05  # time between the snapshots of a long run
STEP = 0.005
BURN_IN = 20.0  # time allowed for reaching the attractor
STD_PER_STEP = 3.0
MAX_BYTES = 4_000_000_000

Result = TypeVar("Result")


class UnstableRun(ValueError):
    """A run blew up, or left the states on which its model can be trusted."""

    def __init__(self, message: str = "", time: float | None = None) -> None:
        super().__init__(message)
        self.time = time  # since a closed model's start, with its burn-in


def pieces(total: int, size: int, unit: str) -> Iterator[tuple[int, int]]:
    """(done, next count). Compiled code ignores Ctrl+C, so it runs a short piece at a time."""
    if total <= size:
        yield 0, total
        return
    with tqdm(
        total=total, unit=unit, unit_scale=True, delay=2, leave=False, file=sys.stdout
    ) as bar:
        for done in range(0, total, size):
            yield done, min(size, total - done)
            bar.update(min(size, total - done))


def in_threads(function: Callable[[Any], Result], items: Iterable[Any]) -> list[Result]:
    items = list(items)
    if len(items) == 1:
        return [function(items[0])]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(function, items))


def whole_multiple(span: float, step: float, name: str) -> int:
    require_between(step, "dt", 0, strict=True)
    require_between(span, name, 0, strict=True)
    count = round(span / step)
    if count < 1 or abs(count * step - span) > 1e-9 * span:
        raise ValueError(f"{name} must be a whole multiple of {step:g}, not {span:g}")
    return count


def steps_in(span: float, step: float, name: str) -> int:
    """As `whole_multiple`, for a span that may be 0."""
    return whole_multiple(span, step, name) if span != 0 else 0


def long_step(states: Array, least: int) -> float:
    """At least this many steps to a snapshot, and more for large states, which move faster."""
    return SNAPSHOT / (least * ceil(states.std() / STD_PER_STEP))


def require_room(values: int) -> None:
    if 8 * values > MAX_BYTES:
        raise ValueError(
            f"the snapshots would take {8 * values / 1e9:,.0f} GB, past the limit of "
            f"{MAX_BYTES / 1e9:.0f} GB; keep fewer of them, or run for less time"
        )
