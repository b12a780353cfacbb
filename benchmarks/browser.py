"""Drive the book and JupyterLab in headless Chromium. The tests and the benchmarks share this."""

import json
import os
import secrets
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlparse

from playwright.sync_api import Page, sync_playwright

from course_tools.cli.book import make_server
from course_tools.cli.folders import find_chromium

ROOT = Path(__file__).parents[1]
CHROMIUM = find_chromium()


@dataclass
class Tab:
    """A page that can reach only this computer, and remembers what went wrong."""

    page: Page
    errors: list = field(default_factory=list)
    outside: list = field(default_factory=list)

    def __post_init__(self):
        self.page.on("console", lambda m: m.type == "error" and self.errors.append(m.text))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.route(lambda url: urlparse(url).hostname not in ("127.0.0.1", None), self._block)

    def _block(self, route):
        self.outside.append(route.request.url)
        route.abort()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser
        browser.close()


@contextmanager
def served(folder):
    with make_server(folder, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@contextmanager
def jupyter_lab(folder):
    """Run `course lab` in a copy of the course. Gives a function from a notebook to its URL."""
    token, private = secrets.token_hex(16), folder / ".jupyter"
    names = ["JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"]
    environment = os.environ | {name: str(private) for name in names} | {"JUPYTER_TOKEN": token}
    environment.pop("COURSE_PRECOMPUTE_EXPLORERS", None)
    options = ["--no-browser", "--ip=127.0.0.1", "--expose-app-in-browser"]
    with (folder / "lab.log").open("w") as log:
        server = subprocess.Popen(
            [sys.executable, "-m", "course_lib", "lab", *options],
            cwd=folder,
            env=environment,
            stderr=log,
        )
    try:
        while not (found := [p for p in private.glob("jpserver-*.json") if p.stat().st_size]):
            assert server.poll() is None, (folder / "lab.log").read_text(encoding="utf-8")
            time.sleep(0.2)
        port = json.loads(found[0].read_text(encoding="utf-8"))["port"]
        yield lambda notebook: f"http://127.0.0.1:{port}/lab/tree/{notebook}?token={token}&reset"
    finally:
        server.terminate()
        server.wait(30)


def run_all(page, url):
    """Open a notebook in JupyterLab, and run every cell."""
    page.goto(url)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'",
        timeout=90_000,
    )
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")


def picture(explorer):
    """The pixels of all of an explorer's panels."""
    return explorer.evaluate(
        """async (root) => {
            await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
            return [...root.querySelectorAll('canvas')].map((canvas) => canvas.toDataURL()).join();
        }"""
    )


def press(explorer, slider, key):
    """Move a slider by keyboard, and wait until the explorer shows the new position."""
    slider.press(key)
    explorer.page.wait_for_function(
        """(root) => root.dataset.position ==
            [...root.querySelectorAll('input')].map((input) => input.value).join()""",
        arg=explorer.element_handle(),
        timeout=60_000,
    )
