"""The script and the style sheet of the view: uPlot from its npm package, then our own."""

from pathlib import Path

STATIC = Path(__file__).parent / "static"
UPLOT = STATIC / "uplot" / "dist"  # fetched when the course is built or installed


def script(host: str) -> str:
    """`host` is "book" or "widget": the part that knows where frames come from."""
    return _joined(
        UPLOT / "uPlot.iife.min.js", STATIC / "plot.js", STATIC / "view.js", STATIC / f"{host}.js"
    )


def style() -> str:
    return _joined(UPLOT / "uPlot.min.css", STATIC / "view.css")


def _joined(*paths: Path) -> str:
    if not UPLOT.is_dir():
        raise FileNotFoundError(
            f"uPlot is not in {UPLOT}; install the course again, as with `make`"
        )
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)
