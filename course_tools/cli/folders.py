"""Where things are: the course's own material, the user's copy, the solutions, a browser."""

import os
import shutil
from pathlib import Path

PACKAGE = Path(__file__).parents[1]


def material() -> Path:
    """A wheel carries the chapters inside the package. In a checkout they are beside it."""
    return PACKAGE / "material" if (PACKAGE / "material").is_dir() else PACKAGE.parent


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
    names = ["chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, [os.environ.get("CHROMIUM", ""), *names])), None)
