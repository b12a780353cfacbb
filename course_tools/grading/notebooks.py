"""The cells of a file that was handed in: a notebook, or a notebook's export as a script."""

import importlib.util
import json
import re
from dataclasses import dataclass, field
from typing import Any

MAX_TEXT = 5_000_000  # characters, in all the cells' sources
PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
# Jupyter and editors mark where a cell starts. Colab does not, so we also cut before a function.
CELL_START = re.compile(r"(?m)^(?=# ?(?:In\[[ \d]*\]:|%%|Public checks)|(?:@.*\n)*def )")
# Colab's export turns magics into comments, and with a cell's magic its whole cell.
HIDDEN_CELL = re.compile(r"(?m)^# %%(?:time|capture|prun)\b.*\n((?:#.*\n?)*)")
HIDDEN_PYLAB = re.compile(r"(?m)^# %pylab\b")
DECORATORS_ALONE = re.compile(r"(?:@.*\n)+")


@dataclass(frozen=True)
class HandedCell:
    kind: str
    source: str
    stored: dict[str, Any] = field(default_factory=dict)  # the cell as it is in the file

    @property
    def pictures(self) -> list[tuple[str, str]]:
        """The type and content of its attachments and figures. A damaged one is passed over."""
        attachments = self.stored.get("attachments")
        bundles = list(attachments.values()) if isinstance(attachments, dict) else []
        found = []
        for bundle in bundles + [output.get("data") for output in self._outputs]:
            kinds = [kind for kind in PICTURES if isinstance(bundle, dict) and kind in bundle]
            found += [(kind, _text(bundle[kind])) for kind in kinds[:1]]
        return found

    @property
    def printed(self) -> str:
        texts = []
        for output in self._outputs:
            data = output.get("data")
            if isinstance(data, dict) and data.keys().isdisjoint(PICTURES):
                texts.append(_text(data.get("text/plain")) + "\n")
            texts.append(_text(output.get("text")))
        return "".join(texts).strip()

    @property
    def _outputs(self) -> list[dict[str, Any]]:
        outputs = self.stored.get("outputs")
        return [each for each in outputs if isinstance(each, dict)] if type(outputs) is list else []


def read_cells(file: str, content: bytes) -> list[HandedCell]:
    is_script = file.lower().endswith(".py") and not content.lstrip().startswith(b"{")
    cells = _of_script(content) if is_script else _of_notebook(content)
    if sum(len(cell.source) for cell in cells if cell.kind == "code") > MAX_TEXT:
        raise ValueError(f"it has more than {MAX_TEXT:,} characters of code")
    return cells


def _of_notebook(content: bytes) -> list[HandedCell]:
    try:
        cells = json.loads(content)["cells"]
        return [
            HandedCell(cell["cell_type"], "".join(cell.get("source", "")), cell) for cell in cells
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ValueError("it is not a Jupyter notebook, or it is damaged") from None


def _of_script(content: bytes) -> list[HandedCell]:
    try:
        text = importlib.util.decode_source(content)
    except (SyntaxError, ValueError):
        raise ValueError("it is a script that is not in UTF-8") from None
    text = HIDDEN_CELL.sub(lambda cell: f"# %%\n{uncommented(cell[1])}# %%\n", text)
    sources: list[str] = []
    for piece in CELL_START.split(HIDDEN_PYLAB.sub("%pylab", text)):
        is_in_string = sources and sources[-1].count('"""') % 2
        if is_in_string or (sources and DECORATORS_ALONE.fullmatch(sources[-1])):
            sources[-1] += piece
        else:
            sources.append(piece)
    return [HandedCell("code", source) for source in sources]


def uncommented(text: str) -> str:
    return re.sub(r"(?m)^# ?", "", text)


def _text(value: Any) -> str:
    """A notebook holds text as a string, or as a list of lines."""
    lines = value if isinstance(value, list) else [value]
    return "".join(line for line in lines if isinstance(line, str))
