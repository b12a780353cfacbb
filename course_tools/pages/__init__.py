"""The self-contained HTML pages that the commands write, from the templates beside this file."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

# Every page opens with this. If it changed, pages from earlier releases would not be recognised.
SIGNATURE = '<!doctype html><html lang="en"><head><meta name="generator" content="course">'

_TEMPLATES = Environment(
    loader=PackageLoader(__name__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_page(path: Path, template: str, **values: object) -> None:
    path.write_bytes(page_bytes(template, **values))


def page_bytes(template: str, **values: object) -> bytes:
    """Fill in a template. Text among the values stays text."""
    page = _TEMPLATES.get_template(template).render(signature=SIGNATURE, **values)
    return page.encode(errors="replace")  # text may hold a lone surrogate


def is_ours(path: Path) -> bool:
    """Only a page that we wrote may be written over."""
    with path.open("rb") as file:
        return file.read(len(SIGNATURE)) == SIGNATURE.encode()
