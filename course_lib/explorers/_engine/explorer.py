"""An explorer: sliders, and functions of them that say what to draw.

Each function names the sliders that it uses as its parameters. It is computed, and stored in the
book, for those sliders alone.
"""

import base64
import gzip
import inspect
import json
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from itertools import product
from numbers import Integral, Real
from typing import Any

from course_lib._internal.html import render
from course_lib._internal.threads import single_threaded
from course_lib.explorers._engine.marks import Axis, Mark
from course_lib.palette import COLOURS

# The book's build sets this for its kernels. Then there will be no kernel to ask later.
PRECOMPUTE = "COURSE_PRECOMPUTE_EXPLORERS"
STORED = """\
<div class="course-explorer" data-frames="{{ frames }}">\
<p>{{ title }} (this explorer needs JavaScript)</p></div>"""


class Slider:
    """Steps through `values`, numbers or names. It starts at the one nearest to `start`."""

    def __init__(self, name: str, label: str, values: Iterable[Any], start: Any = None) -> None:
        self.name, self.label, self.values = name, label, list(values)
        if not self.values:
            raise ValueError(f"the slider {label!r} has no values")
        if isinstance(start, Real):
            start = min(self.values, key=lambda value: abs(value - start))
        self.start = self.values.index(start) if start in self.values else 0

    @property
    def ticks(self) -> list[str]:
        return [
            f"{v:,}" if isinstance(v, Integral) else f"{v:g}" if isinstance(v, Real) else str(v)
            for v in self.values
        ]


@dataclass(frozen=True)
class Panel:
    """One plot. Each of its layers returns a mark, or a list of marks."""

    title: str
    x: Axis
    y: Axis
    layers: Sequence[Callable[..., Mark | list[Mark]]]


class Explorer:
    """End a cell on one to show it. Each readout returns a headline and a detail, as text."""

    def __init__(
        self,
        title: str,
        sliders: Sequence[Slider],
        panels: Sequence[Panel],
        readouts: Sequence[Callable[..., tuple[str, str]]] = (),
    ) -> None:
        self.title, self.sliders, self.panels = title, sliders, panels
        self._layers: list[tuple[int | None, Callable[..., Any]]] = [
            *((index, layer) for index, panel in enumerate(panels) for layer in panel.layers),
            *((None, readout) for readout in readouts),
        ]
        self._uses = [self._sliders_used_by(function) for _, function in self._layers]
        for index, slider in enumerate(sliders):
            if not any(index in uses for uses in self._uses):
                raise ValueError(f"no layer or readout takes the slider {slider.name!r}")
        self._cached_layer = lru_cache(maxsize=256)(self._layer)
        self.frame(self.start)  # a mistake raises here, in the cell that made it

    @property
    def start(self) -> list[int]:
        return [slider.start for slider in self.sliders]

    def frame(self, position: Sequence[int], since: Sequence[int] | None = None) -> list[str]:
        """Each layer as JSON, with each slider at the given index.

        A layer whose sliders have not moved `since` another position is left empty.
        """
        return [
            self._cached_layer(layer, tuple(position[index] for index in uses))
            if since is None or any(position[index] != since[index] for index in uses)
            else ""
            for layer, uses in enumerate(self._uses)
        ]

    def layout(self) -> dict[str, Any]:
        """All that the view needs and that does not move."""
        return {
            "title": self.title,
            "colours": COLOURS,
            "sliders": [
                {"label": s.label, "ticks": s.ticks, "start": s.start} for s in self.sliders
            ],
            "panels": [{"title": p.title, "x": asdict(p.x), "y": asdict(p.y)} for p in self.panels],
            "layers": [
                {"panel": panel, "uses": uses}
                for (panel, _), uses in zip(self._layers, self._uses, strict=True)
            ],
        }

    def to_html(self) -> str:
        """The layout and every frame, compressed, for a page that has no kernel."""
        frames = [
            [
                self._layer(layer, indices)
                for indices in product(*(range(len(self.sliders[i].values)) for i in uses))
            ]
            for layer, uses in enumerate(self._uses)
        ]
        text = json.dumps({"layout": self.layout(), "frames": frames}, default=float)
        data = base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
        return render(STORED, frames=data, title=self.title)

    def widget(self) -> Any:
        """An ipywidget that asks the kernel for each frame."""
        from course_lib.explorers._engine.widget import ExplorerWidget

        return ExplorerWidget(self.layout(), self.frame)

    def __repr__(self) -> str:
        return f"Explorer: {self.title}. Run this cell in Jupyter to get its sliders."

    def _repr_mimebundle_(self, **options: Any) -> Any:
        if os.environ.get(PRECOMPUTE):
            return {"text/html": self.to_html()}
        data, metadata = self.widget()._repr_mimebundle_(**options)
        return data | {"text/plain": repr(self)}, metadata

    def _sliders_used_by(self, function: Callable[..., Any]) -> list[int]:
        names = [slider.name for slider in self.sliders]
        parameters = inspect.signature(function).parameters
        if unknown := [name for name in parameters if name not in names]:
            raise ValueError(f"a layer takes {unknown}, but the sliders are {names}")
        return [index for index, name in enumerate(names) if name in parameters]

    @single_threaded
    def _layer(self, layer: int, indices: tuple[int, ...]) -> str:
        panel, function = self._layers[layer]
        sliders = [self.sliders[index] for index in self._uses[layer]]
        result = function(**{s.name: s.values[i] for s, i in zip(sliders, indices, strict=True)})
        if panel is not None:
            marks = [result] if isinstance(result, Mark) else result
            result = [mark.encode(self.panels[panel].x, self.panels[panel].y) for mark in marks]
        return json.dumps(result, separators=(",", ":"), ensure_ascii=False)
