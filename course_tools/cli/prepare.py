"""`course prepare`: check the machine, and fill the caches, before a lecture."""

import os
import tempfile
import time
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

import nbformat
from jupyter_client.manager import KernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from course_lib import cache
from course_tools.cli.folders import course_root


def run(arguments: Namespace) -> int:
    chapters = sorted((course_root() / "book").glob("[0-9]*.ipynb"))
    if wanted := set(arguments.chapters):
        chapters = [path for path in chapters if int(path.name[:2]) in wanted]
        if missing := wanted - {int(path.name[:2]) for path in chapters}:
            raise ValueError(f"there is no chapter {min(missing)}")
    print(", ".join(f"{name} {version(name)}" for name in ("jupyterlab", "anywidget", "numba")))
    try:
        cache.folder().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache.folder()).close()
    except OSError as error:
        raise ValueError(f"the cache cannot be written ({error}); set COURSE_CACHE") from None
    KernelManager.transport_encryption.default_value = "auto"  # or every kernel prints a warning
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        failures = [failure for failure in pool.map(_rehearse, chapters) if failure]
    if failures:
        raise ValueError("not ready.\n" + "\n".join(failures))
    print(f"Ready: every cell ran, and the cache in {cache.folder()} is full. Next: course lab")
    return 0


def _rehearse(path: Path) -> str:
    """Run a chapter without changing its file. Returns what went wrong, if anything."""
    start, quiet = time.perf_counter(), {"OPENBLAS_NUM_THREADS": "1", "TQDM_DISABLE": "1"}
    client = NotebookClient(nbformat.read(path, as_version=4), timeout=600)
    try:
        client.execute(cwd=str(path.parent), env=os.environ | quiet)
    except CellExecutionError as error:
        return f"{path.name}: {error.ename}: {error.evalue}"
    print(f"{path.name} ran in {time.perf_counter() - start:.0f} s", flush=True)
    return ""
