"""Put what runs in the page into the site."""

import hashlib
import io
import json
import re
import shutil
import zipfile
from pathlib import Path

from course_tools.install.contents import code
from course_tools.site.running.fetching import PINS

STATIC = Path(__file__).parent / "static"
IN_THE_PAGE = re.compile(
    r"(course_lib/|course_tools/(analysis/|kernel/|__init__)).*\.(py|pyi|csv)"
    r"|course_lib/data/.*"  # the data's credits and licences go with them
)
IMPORT = re.compile(r"""(?m)^((?:im|ex)port .* from )['"]([^'"]+)['"]""")


def write(folder: Path, fetched: Path | None) -> None:
    """With nothing `fetched`, only the page's own scripts and styles are written."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(STATIC, folder, copy_function=shutil.copyfile)
    if fetched:
        _write_python(folder / "python", fetched)
        _write_editor(folder / "codemirror", fetched)


def _write_python(folder: Path, fetched: Path) -> None:
    """The manifest has each file's hash, so that a browser keeps it until it changes."""
    pyodide = fetched / "pyodide"
    files = {
        name: (pyodide / name).read_bytes() for name in ("pyodide.asm.wasm", "python_stdlib.zip")
    }
    files |= {"numpy.zip": (fetched / "numpy.zip").read_bytes(), "course.zip": _course()}
    # Some hosts do not know that .mjs is JavaScript.
    for name in ("pyodide", "pyodide.asm"):
        files[f"{name}.js"] = (pyodide / f"{name}.mjs").read_bytes()
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    shutil.copyfile(pyodide / "package.json", folder / "pyodide-package.json")
    manifest = {
        "info": json.loads((pyodide / "pyodide-lock.json").read_bytes())["info"],
        "files": {
            name: {"size": len(content), "hash": hashlib.sha256(content).hexdigest()[:16]}
            for name, content in files.items()
        },
    }
    (folder / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")


def _course() -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, path in code().items():  # with no dates, so that a rebuild gives the same bytes
            if IN_THE_PAGE.fullmatch(name):
                archive.writestr(zipfile.ZipInfo(name), path.read_bytes(), zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _write_editor(folder: Path, fetched: Path) -> None:
    """Each module is as its makers ship it, except that it imports the others by file name."""
    folder.mkdir()
    for name, pin in PINS["editor"].items():
        module = (fetched / name / pin["module"]).read_text(encoding="utf-8")
        module = IMPORT.sub(lambda found: f'{found[1]}"./{_flat(found[2])}.js"', module)
        (folder / f"{_flat(name)}.js").write_text(module, encoding="utf-8")
        shutil.copyfile(fetched / name / "LICENSE", folder / f"{_flat(name)}.LICENSE.txt")


def _flat(package: str) -> str:
    return package.removeprefix("@").replace("/", "-")
