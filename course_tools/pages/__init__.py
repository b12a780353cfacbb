"""The frame of every self-contained HTML page that a command writes."""

from html import escape
from pathlib import Path

START = '<!doctype html><html lang="en"><head><meta name="generator" content="course">'
STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 48rem; margin: 2rem auto; padding: 0 1rem; }
body { overflow-wrap: break-word; }
td:last-child { overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; }
table { border-collapse: collapse; margin: 1rem 0; }
th, td { padding: 0.3rem 0.8rem 0.3rem 0; border-bottom: 1px solid #ccc; vertical-align: top; }
"""


def html_page(title: str, body: str) -> str:
    """`title` is text. `body` is HTML, in which the caller has escaped any text."""
    return (
        f'{START}<meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<link rel="icon" href="data:,"><title>{escape(title)}</title><style>{STYLE}</style>'
        f"</head><body><main><h1>{escape(title)}</h1>{body}</main></body></html>"
    )


def is_ours(path: Path) -> bool:
    """Only a page that we wrote may be written over."""
    with path.open("rb") as file:
        return file.read(len(START)) == START.encode()
