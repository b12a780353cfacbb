"""A small table that reads well in a notebook, in the book and in a terminal."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import zip_longest

import numpy as np

from course_lib._internal.html import render

TABLE = """\
<table class="table tex2jax_ignore mathjax_ignore"><thead><tr>
{%- for cell in header %}<th style="text-align: left">{{ cell }}</th>{% endfor -%}
</tr></thead><tbody>
{%- for row in rows -%}
<tr>{% for cell in row %}<td style="text-align: left">{{ cell }}</td>{% endfor %}</tr>
{%- endfor -%}
</tbody></table>"""


class Table:
    """Rows under a header. Numbers show three significant digits, and text stays text.

    Parameters
    ----------
    header : sequence of str
        The title of each column.
    rows : iterable of sequences
        The cells of each row.

    Examples
    --------
    >>> import course_lib as cl
    >>> cl.Table(["degree", "error"], [[2, 0.71901], [9, 0.29502]])
    degree    error
    --------  -------
    2         0.719
    9         0.295
    """

    def __init__(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        self.header = list(header)
        self.rows = [[as_text(cell) for cell in row] for row in rows]

    def __repr__(self) -> str:
        lines = [line for row in self.rows for line in _side_by_side(map(str.splitlines, row))]
        header = [f"{title}  " for title in self.header]
        widths = [max(map(len, column)) for column in _side_by_side([header, *lines])]
        rule = ["-" * width for width in widths]
        padded = (map(str.ljust, line, widths) for line in [header, rule, *lines])
        return "\n".join("  ".join(cells).rstrip() for cells in padded)

    def __str__(self) -> str:
        return printable(repr(self))

    def _repr_html_(self) -> str:
        return render(TABLE, header=self.header, rows=self.rows)


class Summarised(ABC):
    """A result that shows itself as its summary."""

    @abstractmethod
    def summary(self) -> Table: ...

    def __repr__(self) -> str:
        return repr(self.summary())

    def __str__(self) -> str:
        return printable(repr(self))

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


def _side_by_side(lists: Iterable[Sequence[str]]) -> list[tuple[str, ...]]:
    """Their first items, their second items, and so on, with blanks where one has run out."""
    return list(zip_longest(*lists, fillvalue="")) or [()]


def as_text(cell: object) -> str:
    if isinstance(cell, bool | np.bool_):
        return "yes" if cell else "no"
    if isinstance(cell, float):
        return f"{cell:,.0f}" if 100 <= abs(cell) < 1e9 else f"{cell:#.3g}"
    return f"{cell}"


def printable(text: str) -> str:
    """Spell out any letter that `print` could not write, as to a file on Windows."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)
