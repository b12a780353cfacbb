import io
import os
import subprocess
import sys

import pytest
from browser import CHROMIUM, ROOT, Tab, chromium
from filelock import FileLock
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

os.environ["TQDM_DISABLE"] = "1"  # on a busy machine, a progress bar would join an example's output
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the kernels: tests run side by side

if not (ROOT / "solutions").is_dir():  # a public copy of the course
    collect_ignore = ["test_assignments.py", "test_grader.py"]


def need(found, what):
    """Skip a test that lacks a program, except in CI, which installs them all."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


@pytest.fixture(scope="session")
def site():
    """The built book. Only what has changed since the last build is built again."""
    (ROOT / "_build").mkdir(exist_ok=True)
    with FileLock(ROOT / "_build" / "tests.lock"):
        subprocess.run(
            [sys.executable, "-m", "course_lib", "book", "--strict"], cwd=ROOT, check=True
        )
    return ROOT / "_build" / "html"


@pytest.fixture(scope="module")
def browser():
    need(CHROMIUM, "Chromium (put it on PATH, or name it in the variable CHROMIUM)")
    with chromium() as running:
        yield running


@pytest.fixture
def open_tab(browser):
    tabs = []

    def open_tab(width=1280, height=900, **options):
        tabs.append(Tab(browser.new_page(viewport={"width": width, "height": height}, **options)))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.page.close()


@pytest.fixture(scope="session")
def distributions(tmp_path_factory):
    """The sdist, and the wheel that is built from it."""
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "-o", folder, ROOT], check=True
    )
    return {"sdist": next(folder.glob("*.tar.gz")), "wheel": next(folder.glob("*.whl"))}


@pytest.fixture(scope="module")
def nursery():
    """Our own code needs no sandbox."""
    from course_tools.grading.sandbox import Nursery

    nursery = Nursery("bare")
    yield nursery
    nursery.close()


@pytest.fixture
def mark(nursery, tmp_path):
    """Mark a notebook of these cells, for the small assignment with these changes."""
    from handed_in import notebook
    from small_assignment import small_assignment

    from course_tools.grading import marking
    from course_tools.grading.platforms import Origin
    from course_tools.grading.submissions import Submission

    def mark(*cells, content=None, changes=None, file="ana.ipynb"):
        content = notebook(cells) if content is None else content
        submission = Submission(file, Origin("ana"), lambda: io.BytesIO(content.encode()))
        return marking.mark(submission, [small_assignment(tmp_path, changes)], nursery)

    return mark


@pytest.fixture
def lecturer(tmp_path, nursery, monkeypatch):
    from lecturer import new_lecturer

    return new_lecturer(tmp_path, nursery, monkeypatch)
