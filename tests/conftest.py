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


# Files go to the workers in this order, so that no long one is left to run alone at the end.
LONGEST_FIRST = [
    "test_site",
    "test_released",
    "test_assignments",
    "test_kit",
    "test_in_the_page",
    "test_diagnose",
    "test_objectives",
    "test_grader",
    "test_term",
    "test_lab",
    "test_cli",
]


def pytest_collection_modifyitems(items):
    places = {name: place for place, name in enumerate(LONGEST_FIRST)}
    items.sort(key=lambda item: places.get(item.path.stem, len(places)))


def need(found, what):
    """Skip a test that lacks a program, except in CI, which installs them all."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


@pytest.fixture(scope="session")
def site(testrun_uid):
    """The built book. The first worker to ask builds what has changed, and the others share it."""
    stamp = ROOT / "_build" / "tests.stamp"
    stamp.parent.mkdir(exist_ok=True)
    with FileLock(stamp.with_suffix(".lock")):
        if not stamp.exists() or stamp.read_text(encoding="utf-8") != testrun_uid:
            command = [sys.executable, "-m", "course_lib", "book", "--strict"]
            subprocess.run(command, cwd=ROOT, check=True)
            stamp.write_text(testrun_uid, encoding="utf-8")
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
