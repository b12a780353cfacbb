"""Does the lock resolve to wheels wherever `make` accepts the Python? Run it by `make wheels`."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from course_tools.install.environment import NEWEST, OLDEST, why_unsupported

LOCK = Path(__file__).parents[1] / "requirements.txt"
PLATFORMS = {
    "x86_64-manylinux_2_28": ("linux", "x86_64"),
    "aarch64-manylinux_2_28": ("linux", "aarch64"),
    "x86_64-pc-windows-msvc": ("win32", "amd64"),
    "aarch64-apple-darwin": ("darwin", "arm64"),
    "x86_64-apple-darwin": ("darwin", "x86_64"),
}


def resolves(platform, minor):
    if reason := why_unsupported((3, minor), *PLATFORMS[platform]):
        print(f"{platform} 3.{minor}: make refuses. {reason}", flush=True)
        return True
    command = [sys.executable, "-m", "uv", "pip", "compile", LOCK, "--only-binary", ":all:"]
    command += ["--quiet", "--python-platform", platform, "--python-version", f"3.{minor}"]
    result = subprocess.run(command, capture_output=True, text=True)
    verdict = " ".join(result.stderr.split()) if result.returncode else "all wheels"
    print(f"{platform} 3.{minor}: {verdict}", flush=True)
    return result.returncode == 0


if __name__ == "__main__":
    cases = [(name, minor) for name in PLATFORMS for minor in range(OLDEST[1], NEWEST[1] + 1)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda case: resolves(*case), cases))
    sys.exit(not all(results))
