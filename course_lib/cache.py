"""Keep slow results on disk. The cache only saves time: any file in it may be deleted."""

import hashlib
import os
import tempfile
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from course_lib._internal.arrays import Array

MAX_BYTES = 1_000_000_000


def folder() -> Path:
    return Path(os.environ.get("COURSE_CACHE") or user_cache_path("conditional-mean-course"))


@cache
def version(package: Path = Path(__file__).parent) -> str:
    """Changes with any edit to the library, so that no result is ever stale."""
    sources = sorted(package.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def fingerprint(*arrays: Array) -> str:
    """Stands for some data in a key."""
    parts = (repr(array.shape).encode() + array.tobytes() for array in arrays)
    return hashlib.sha256(b"".join(parts)).hexdigest()


def cached(key: tuple[Any, ...], compute: Callable[[], Mapping[str, Any]]) -> dict[str, Array]:
    """The arrays that `compute` returns. The repr of `key` must say all that they depend on."""
    name = hashlib.sha256(repr((version(), np.__version__, key)).encode()).hexdigest()[:40]
    path = folder() / f"course-{name}.npz"
    # An .npz file carries checksums, so a truncated or damaged one fails here.
    damaged = (OSError, ValueError, EOFError, NotImplementedError, zipfile.BadZipFile)
    with suppress(*damaged), path.open("rb") as file, np.load(file) as stored:
        return dict(stored)
    arrays = {name: np.asarray(values) for name, values in compute().items()}
    with suppress(OSError):  # a full or read-only disk only costs time
        _store(path, arrays)
    return arrays


def _store(path: Path, arrays: dict[str, Any]) -> None:
    """Write under a private name and then rename, so that no reader sees half a file."""
    if sum(array.nbytes for array in arrays.values()) > MAX_BYTES / 4:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, partial = tempfile.mkstemp(".npz", "course-partial-", path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            np.savez(file, **arrays)
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)
    total = 0
    files = [(entry.stat(), entry) for entry in path.parent.glob("course-*.npz")]
    for status, entry in sorted(files, key=lambda pair: -pair[0].st_mtime):
        total += status.st_size
        if total > MAX_BYTES:
            entry.unlink(missing_ok=True)
