"""Time the plain install and `make`'s, in new environments and with no cache.

python benchmarks/install.py CHECKOUT [CHECKOUT ...]
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

QUIET = {"check": True, "capture_output": True}


def measure(label, command, folder):
    def processor():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    with tempfile.TemporaryDirectory() as cache:
        cold = os.environ | {"PIP_CACHE_DIR": f"{cache}/pip", "UV_CACHE_DIR": f"{cache}/uv"}
        start, used = time.perf_counter(), processor()
        subprocess.run(command, cwd=folder, env=cold, **QUIET)
        seconds, used = time.perf_counter() - start, processor() - used
    size = sum(path.lstat().st_size for path in Path(folder, ".venv").rglob("*")) / 1e6
    print(f"{label}: {seconds:.0f} s, {used:.0f} s of processor, {size:.0f} MB", flush=True)


def main(checkout):
    python = Path(sys.base_prefix, "bin", "python3")
    with tempfile.TemporaryDirectory() as clone:
        subprocess.run(["git", "clone", checkout, clone], **QUIET)
        measure(f"{checkout}, make", ["make", ".venv/installed", f"PYTHON={python}"], clone)
        subprocess.run([sys.executable, "-m", "build", "--no-isolation", clone], **QUIET)
        wheel = next(Path(clone).glob("dist/*.whl"))
        for options in ([], ["--no-compile"]):
            with tempfile.TemporaryDirectory() as plain:
                subprocess.run([python, "-m", "venv", Path(plain, ".venv")], check=True)
                command = [".venv/bin/pip", "install", *options, wheel]
                measure(f"{checkout}, plain {options}", command, plain)


if __name__ == "__main__":
    for checkout in sys.argv[1:]:
        main(checkout)
