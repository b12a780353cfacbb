"""How long from a key press on a slider to the next frame? Run `make book` first.

In the book, for every explorer. Live in JupyterLab, against `interact` drawing the same marks
with matplotlib.
"""

import base64
import re
import tempfile
from pathlib import Path

import nbformat
import numpy as np
from browser import ROOT, chromium, jupyter_lab, run_all, served

from course_lib import Table
from course_tools import cli

# From the key event's own timestamp until the frame that follows the change has been painted.
STOPWATCH = """(box) => {
    window.lap = new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error('nothing was redrawn')), 10000);
        let start;
        addEventListener('keydown', (e) => (start = e.timeStamp), {capture: true, once: true});
        const painted = () => requestAnimationFrame(() => {
            const channel = new MessageChannel();
            channel.port1.onmessage = () => resolve(performance.now() - start);
            channel.port2.postMessage(0);
        });
        if (box.matches('.course-explorer')) {
            new MutationObserver((_, observer) => { observer.disconnect(); painted(); })
                .observe(box, {attributeFilter: ['data-position']});
        } else box.addEventListener('load', painted, {capture: true, once: true});
    });
}"""

WITH_MATPLOTLIB = """
import json
import matplotlib.pyplot as plt
from ipywidgets import IntSlider, interact
from course_lib.palette import COLOURS

rival = explorers.NAME()
layout = rival.layout()

@interact(index=IntSlider(rival.start[0], max=len(rival.sliders[0].values) - 1))
def redraw(index):
    layers = [json.loads(text) for text in rival.frame([index, *rival.start[1:]])]
    _, axes = plt.subplots(1, len(rival.panels), figsize=(9, 3), squeeze=False)
    for place, layer in zip(layout["layers"], layers):
        if place["panel"] is None:
            print(*layer)
            continue
        ax = axes[0, place["panel"]]
        for mark in layer:
            kind, x, y = mark["kind"], mark["x"], mark["y"]
            style = {"color": COLOURS[mark["role"]], "label": mark["label"]}
            if kind == "level": ax.axhline(y[0][0], **style)
            elif kind == "upright": ax.axvline(x[0][0], **style)
            elif kind == "bars": ax.bar(x[0], y[0], align="edge", **style)
            elif kind == "area": ax.fill(x[0], y[0], **style)
            else: ax.plot(x[0], y[0], "." if kind in ("points", "markers") else "-", **style)
    for ax, panel in zip(axes[0], rival.panels):
        ax.set(title=panel.title, xlabel=panel.x.label, ylabel=panel.y.label,
               yscale="log" if panel.y.log else "linear",
               xlim=(panel.x.low, panel.x.high), ylim=(panel.y.low, panel.y.high))
        ax.legend(loc="upper right")
    plt.show()
"""


def median_lap(box, slider, keys):
    page, rng, laps = box.page, np.random.default_rng(0), []
    box.scroll_into_view_if_needed()
    slider.focus()
    page.wait_for_timeout(500)
    for key in keys:
        box.evaluate(STOPWATCH)
        page.wait_for_timeout(rng.uniform(40, 80))  # at no particular moment of the frame
        page.keyboard.press(key)
        laps.append(page.evaluate("window.lap"))
    return float(np.median(laps))


def in_the_book(browser):
    site, rows = ROOT / "_build" / "html", []
    with served(site) as address:
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        for path in sorted(site.glob("book/[0-9]*.html")):
            data = re.findall(r'data-frames="([^"]+)"', path.read_text(encoding="utf-8"))
            if not data:
                continue
            page.goto(f"{address}/book/{path.name}", wait_until="networkidle")
            laps = []
            for explorer in page.locator(".course-explorer").all():
                slider = explorer.locator("input").first
                slider.press("Home")
                laps.append(median_lap(explorer, slider, ["ArrowRight", "ArrowLeft"] * 10))
            rows.append([path.stem, max(laps), sum(len(base64.b64decode(d)) for d in data) // 1000])
    print(Table(["page", "slowest explorer (median ms)", "compressed data (kB)"], rows))


def live(browser, names=("bases", "paper_rule", "ceiling", "two_branch_study")):
    """A step goes to the next position, which the kernel has sent ahead. A jump must ask for it."""
    rows, keys = [], ["ArrowRight"] * 20
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cli.main(["new", name])
        with jupyter_lab(folder) as url:
            for name in names:
                sources = [f"from course_lib import explorers\nexplorers.{name}()"]
                sources.append(WITH_MATPLOTLIB.replace("NAME", name))
                notebook = nbformat.v4.new_notebook(
                    cells=[*map(nbformat.v4.new_code_cell, sources)]
                )
                notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
                notebook.cells[1].metadata.jupyter = {"source_hidden": True}
                nbformat.write(notebook, folder / f"{name}.ipynb")
                page = browser.new_page(viewport={"width": 1280, "height": 1300})
                run_all(page, url(f"{name}.ipynb"))
                explorer, rival = page.locator(".course-explorer"), page.locator(".widget-interact")
                rival.locator("img").wait_for()
                ours = median_lap(explorer, explorer.locator("input").first, keys)
                explorer.locator("input").nth(1).press("ArrowRight")  # so that all frames are new
                explorer.locator("input").first.press("Home")
                jump = median_lap(explorer, explorer.locator("input").first, ["PageUp"] * 10)
                theirs = median_lap(rival, rival.locator(".noUi-handle"), keys)
                rows.append([name, ours, jump, theirs, theirs / ours, theirs / jump])
                page.close()
    print(
        Table(["live (median ms)", "step", "jump", "interact", "ratio, step", "ratio, jump"], rows)
    )


if __name__ == "__main__":
    with chromium() as browser:
        in_the_book(browser)
        live(browser)
