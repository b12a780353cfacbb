"""Where things are: the user's copy of the course, the solutions, a browser."""

import os
import shutil
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
BROWSERS = ["chromium", "chromium-browser", "google-chrome", "chrome", "microsoft-edge", "msedge"]
# Windows and macOS do not put a browser on PATH.
WINDOWS_FOLDERS = ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"]
WINDOWS_BROWSERS = [
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
]
MAC_BROWSERS = ["Chromium", "Google Chrome", "Microsoft Edge"]


def course_root() -> Path:
    """The copy of the course that the working directory is in."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "_toc.yml").is_file() and (folder / "_config.yml").is_file():
            return folder
    raise ValueError(
        f"there is no course in {Path.cwd()}; make one with `course new DIR`, then `cd DIR`"
    )


def solutions_folder() -> Path:
    """Solutions are never installed, so they are here, above here, or in the checkout."""
    places = [folder / "solutions" for folder in (Path.cwd(), *Path.cwd().parents, PACKAGE.parent)]
    return next((place for place in places if any(place.glob("*.ipynb"))), places[0])


def find_chromium() -> str | None:
    """Chromium, Chrome or Edge: the one named in CHROMIUM, or one on PATH or in its usual place."""
    windows = [
        Path(os.environ[folder], program)
        for program in WINDOWS_BROWSERS
        for folder in WINDOWS_FOLDERS
        if folder in os.environ
    ]
    mac = [
        folder / f"{name}.app/Contents/MacOS/{name}"
        for name in MAC_BROWSERS
        for folder in (Path("/Applications"), Path.home() / "Applications")
    ]
    places = [os.environ.get("CHROMIUM", ""), *BROWSERS, *map(str, windows + mac)]
    return next(filter(None, map(shutil.which, places)), None)
