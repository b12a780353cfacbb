"""Keep slow results on disk. The cache only saves time: any file in it may be deleted."""

import hashlib
import io
import os
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from course_lib._internal.arrays import Array

MAX_BYTES = 1_000_000_000
CHECKSUM_BYTES = 32  # a file is an .npz archive, followed by its SHA-256


def folder() -> Path:
    """Where results are kept: the variable COURSE_CACHE if it is set, or else the user's cache."""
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
    with suppress(OSError):
        content = path.read_bytes()
        archive = memoryview(content)[:-CHECKSUM_BYTES]
        if _checksum(path, archive) == content[-CHECKSUM_BYTES:]:
            return dict(np.load(io.BytesIO(archive)))
    arrays = {name: np.asarray(values) for name, values in compute().items()}
    if sum(array.nbytes for array in arrays.values()) <= MAX_BYTES / 4:
        with suppress(OSError):  # a full or read-only disk only costs time
            _store(path, arrays)
            _drop_the_oldest(path.parent)
    return arrays


def _checksum(path: Path, archive: memoryview) -> bytes:
    """It covers the name too, so a sound file under another result's name does not pass."""
    digest = hashlib.sha256(path.name.encode())
    digest.update(archive)
    return digest.digest()


def _store(path: Path, arrays: dict[str, Any]) -> None:
    """Write under a private name and then rename, so that no reader sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, partial = tempfile.mkstemp(".npz", "course-partial-", path.parent)
    try:
        with os.fdopen(handle, "w+b") as file:
            np.savez(file, **arrays)
            file.seek(0)
            file.write(_checksum(path, memoryview(file.read())))
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)


def _drop_the_oldest(place: Path) -> None:
    total = 0
    files = [(entry.stat(), entry) for entry in place.glob("course-*.npz")]
    for status, entry in sorted(files, key=lambda pair: -pair[0].st_mtime):
        total += status.st_size
        if total > MAX_BYTES:
            entry.unlink(missing_ok=True)
