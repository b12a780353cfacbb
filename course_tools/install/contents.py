"""The files of the installed course, and a wheel made of them for a site to serve."""

import base64
import csv
import hashlib
import io
import zipfile
from importlib import metadata
from pathlib import Path

from course_tools.install.requirements import DISTRIBUTION

INSTALLED = Path(__file__).resolve().parents[2]
MATERIAL = "course_tools/material"
HANDED_OUT = ["_config.yml", "_toc.yml", "book/*.ipynb", "book/*.md", "exercises/*.ipynb"]
WHEEL = "Wheel-Version: 1.0\nGenerator: course\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def material() -> dict[str, Path]:
    """What `course new` hands out. A wheel carries it in the package, and a checkout beside it."""
    folder = INSTALLED / MATERIAL if (INSTALLED / MATERIAL).is_dir() else INSTALLED
    paths = (path for pattern in HANDED_OUT for path in sorted(folder.glob(pattern)))
    return {path.relative_to(folder).as_posix(): path for path in paths}


def code() -> dict[str, Path]:
    """The files of the two packages, by their names in a wheel."""
    files = {}
    for package in ("course_lib", "course_tools"):
        for path in sorted((INSTALLED / package).rglob("*")):
            name = path.relative_to(INSTALLED).as_posix()
            stray = "/." in name or "/__pycache__/" in name
            if path.is_file() and not stray and not name.startswith(f"{MATERIAL}/"):
                files[name] = path
    return files


def wheel_name() -> str:
    return f"{_release()}-py3-none-any.whl"


def write_wheel(folder: Path) -> None:
    """Pack the installed course again. Its first wheel may be gone, and this needs no network."""
    paths = code() | {f"{MATERIAL}/{name}": path for name, path in material().items()}
    files = {name: path.read_bytes() for name, path in paths.items()}
    info = f"{_release()}.dist-info"
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE", "licenses/LICENSE-TEXT"):
        if text := metadata.distribution(DISTRIBUTION).read_text(name):
            files[f"{info}/{name}"] = text.encode()
    files[f"{info}/WHEEL"] = WHEEL.encode()
    files[f"{info}/RECORD"] = _record(files, f"{info}/RECORD")
    with zipfile.ZipFile(folder / wheel_name(), "w") as wheel:
        for name, content in files.items():  # with no dates, so that a rebuild gives the same bytes
            wheel.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def _release() -> str:
    return f"{DISTRIBUTION.replace('-', '_')}-{metadata.version(DISTRIBUTION)}"


def _record(files: dict[str, bytes], own_name: str) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text)
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        rows.writerow([name, f"sha256={digest.decode()}", len(content)])
    rows.writerow([own_name, "", ""])
    return text.getvalue().encode()
