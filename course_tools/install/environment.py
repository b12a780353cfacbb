"""Make a checkout's `.venv` from the lock: `python -m course_tools.install.environment`.

This runs before anything is installed, perhaps on a Python that is too old for the course.
uv does the work, with pip's settings. If uv fails, pip takes over.
"""

from __future__ import annotations

import ast
import os
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

OLDEST, NEWEST = (3, 11), (3, 15)  # numba's wheels set the newest
NEWEST_ON_INTEL_MAC = (3, 13)

VENV, LOCK = Path(".venv"), Path("requirements.txt")
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
WHEELS_ONLY = ["--only-binary", ":all:"]  # a missing wheel fails at once, and nothing is compiled
STEPS = [[*WHEELS_ONLY, "-r", str(LOCK)], ["--no-deps", "--no-build-isolation", "-e", "."]]
UV_NAMES = {
    "index-url": "UV_INDEX_URL",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "find-links": "UV_FIND_LINKS",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "proxy": "ALL_PROXY",
}


def why_unsupported(version: tuple[int, int], system: str, machine: str) -> str | None:
    """`system` is as in `sys.platform`, and `machine` is the processor that Python is built for."""
    if system == "win32" and machine != "amd64":
        return "On Windows, only the 64-bit x86 build of Python has all the wheels. Install that."
    intel_mac = (system, machine) == ("darwin", "x86_64")
    newest = NEWEST_ON_INTEL_MAC if intel_mac else NEWEST
    if OLDEST <= version <= newest:
        return None
    first, last, this = (f"{major}.{minor}" for major, minor in (OLDEST, newest, version))
    where = " on an Intel Mac" if intel_mac else ""
    cause = ", for which numba has no wheel" if version > newest else ""
    remedy = f"Run this with py -{last}" if system == "win32" else f"Try: make PYTHON=python{last}"
    return f"The course needs Python {first} to {last}{where}. This is {this}{cause}. {remedy}"


def pip_settings(listing: str) -> dict[str, str]:
    """The settings of `pip install`, from what `pip config list` prints."""
    settings = {}
    for section in ("global", "install", ":env:"):  # each overrides the one before
        for name, value in re.findall(rf"^{section}\.([\w-]+)=(.*)$", listing, re.MULTILINE):
            settings[name] = ast.literal_eval(value)
    return settings


def uv_variables(settings: dict[str, str]) -> dict[str, str]:
    """uv reads none of pip's settings, so it is given the same mirror and certificates."""
    variables = {UV_NAMES[name]: value for name, value in settings.items() if name in UV_NAMES}
    for name, separator in [("UV_EXTRA_INDEX_URL", " "), ("UV_FIND_LINKS", ",")]:
        if name in variables:
            variables[name] = separator.join(variables[name].split())
    # As pip does, look in every index. The lock fixes the versions.
    return {**variables, "UV_INDEX_STRATEGY": "unsafe-best-match"}


def install() -> bool:
    def pip(*arguments: str) -> bool:
        return subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", *arguments]) == 0

    def uv(*arguments: str) -> bool:
        command = [PYTHON, "-m", "uv", "pip", "install", "--quiet", "--python", PYTHON]
        if settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
            command.append("--no-index")
        return subprocess.call([*command, *arguments], env=variables) == 0

    listing = subprocess.check_output([PYTHON, "-m", "pip", "config", "list"], text=True)
    settings = pip_settings(listing)
    variables = {**os.environ, **uv_variables(settings)}
    pin = re.findall(r"^uv==\S+", LOCK.read_text(encoding="utf-8"), re.MULTILINE)
    if pip(*WHEELS_ONLY, *pin) and all(uv(*step) for step in STEPS):
        return True
    print("uv could not finish, so pip is trying.", flush=True)
    return all(pip(*step) for step in STEPS)


def main() -> str | None:
    """Returns what went wrong, if anything."""
    machine = sysconfig.get_platform().split("-")[-1] if os.name == "nt" else os.uname().machine
    if reason := why_unsupported(sys.version_info[:2], sys.platform, machine):
        return reason
    print(f"Installing the course into {VENV}", flush=True)
    if not any(Path(PYTHON).parent.glob("pip*")):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    if not install():
        return "The course was not installed. The messages above say why; see docs/install.md."
    return None


if __name__ == "__main__":
    sys.exit(main())
