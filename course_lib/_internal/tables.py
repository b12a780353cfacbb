"""A small table that reads well in a notebook, in the book and in a terminal."""

from collections.abc import Iterable, Sequence
from html import escape

import numpy as np
from tabulate import tabulate


class Table:
    """Numbers are shown to three significant digits. Text always stays text."""

    def __init__(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        self.header = list(header)
        self.rows = [[as_text(cell) for cell in row] for row in rows]

    def __repr__(self) -> str:
        return tabulate(self.rows, self.header, disable_numparse=True)

    def _repr_html_(self) -> str:
        def line(tag: str, cells: list[str]) -> str:
            start = f'<{tag} style="text-align: left">'
            return "<tr>" + "".join(f"{start}{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        body = "".join(line("td", row) for row in self.rows)
        return (
            '<table class="table tex2jax_ignore mathjax_ignore">'
            f"<thead>{line('th', self.header)}</thead><tbody>{body}</tbody></table>"
        )


def as_text(cell: object) -> str:
    if isinstance(cell, bool | np.bool_):
        return "yes" if cell else "no"
    if isinstance(cell, float):
        return f"{cell:,.0f}" if 100 <= abs(cell) < 1e9 else f"{cell:#.3g}"
    return f"{cell}"
