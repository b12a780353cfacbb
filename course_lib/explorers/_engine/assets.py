"""The script and the style sheet of the view: uPlot from its package, then our own."""

from importlib.metadata import distribution
from pathlib import Path

STATIC = Path(__file__).parent / "static"
UPLOT = Path(str(distribution("uplot-python").locate_file("uplot/static")))


def script(host: str) -> str:
    """`host` is "book" or "widget": the part that knows where frames come from."""
    return _joined(
        UPLOT / "uPlot.iife.js", STATIC / "plot.js", STATIC / "view.js", STATIC / f"{host}.js"
    )


def style() -> str:
    return _joined(UPLOT / "uPlot.min.css", STATIC / "view.css")


def _joined(*paths: Path) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)
