"""Get Pyodide, its NumPy and the editor into the user's cache, by their pinned hashes."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

from filelock import FileLock

from course_lib import cache
from course_tools.install import npm

PINS_FILE = Path(__file__).parent / "pins.toml"
PINS = tomllib.loads(PINS_FILE.read_text(encoding="utf-8"))
PYODIDE_FILES = (
    "package.json",  # it names the licence
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
)
SECONDS = 10  # of silence, before a registry counts as out of reach
NEVER_IMPORTED = (".pyi", ".h", ".c", ".a", ".pxd")


def fetch_all() -> Path:
    """The folder that holds them. Raises OSError or ValueError if one cannot be had as pinned."""
    pins = hashlib.sha256(PINS_FILE.read_bytes()).hexdigest()[:12]
    folder = cache.folder() / f"in-the-page-{pins}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        for package in _packages():
            if not all((folder / package.folder / name).is_file() for name in package.files):
                shutil.rmtree(folder / package.folder, ignore_errors=True)
            npm.fetch(package, folder, SECONDS)
        if not (folder / "numpy.zip").is_file():
            fetch_numpy(folder / "numpy.zip")
    return folder


def _packages() -> list[npm.Package]:
    files = {name: ("LICENSE", pin["module"]) for name, pin in PINS["editor"].items()}
    return [
        npm.Package(name, pin["version"], pin["sha512"], name, files.get(name, PYODIDE_FILES))
        for name, pin in {"pyodide": PINS["pyodide"], **PINS["editor"]}.items()
    ]


def fetch_numpy(target: Path) -> None:
    pin = PINS["numpy"]
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        wanted = Path(scratch, "wanted.txt")
        wanted.write_text(f"numpy=={pin['version']} --hash=sha256:{pin['sha256']}", "utf-8")
        command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-input", "--no-deps"]
        command += ["--disable-pip-version-check", "--retries=1", f"--timeout={SECONDS}"]
        command += ["--only-binary=:all:", "--platform", pin["platform"]]
        command += ["--python-version", pin["python"], "--dest", scratch, "-r", str(wanted)]
        pip = subprocess.run(command, capture_output=True, errors="replace")
        if pip.returncode:
            raise OSError(f"pip could not fetch NumPy for the page: {pip.stderr.strip()[-400:]}")
        _trim(next(Path(scratch).glob("*.whl")), Path(scratch, target.name))
        Path(scratch, target.name).replace(target)


def _trim(wheel: Path, target: Path) -> None:
    """NumPy's tests and headers would only slow each start."""
    with zipfile.ZipFile(wheel) as whole, zipfile.ZipFile(target, "w") as trimmed:
        for member in whole.infolist():
            name = member.filename
            if not (member.is_dir() or "/tests/" in name or name.endswith(NEVER_IMPORTED)):
                trimmed.writestr(member, whole.read(member))
