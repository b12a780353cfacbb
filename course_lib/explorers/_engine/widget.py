"""The live host of an explorer: the browser sets `position`, and the kernel answers in `frame`."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import anywidget
import traitlets

from course_lib.explorers._engine import assets

QUICK = 0.03  # seconds; to look ahead with slower frames would delay the next request


class ExplorerWidget(anywidget.AnyWidget):
    _esm = assets.script("widget")
    _css = assets.style()

    plan = traitlets.Unicode().tag(sync=True)
    # The browser's own copy of the position is always the newest, so it needs no echo.
    position = traitlets.List(traitlets.Int()).tag(sync=True, echo_update=False)
    frame = traitlets.Dict().tag(sync=True)

    def __init__(self, layout: dict[str, Any], frame_at: Callable[..., list[str]]) -> None:
        """`layout` and `frame_at` are an explorer's `layout()` and `frame`."""
        self._frame_at = frame_at
        self._lengths = [len(slider["ticks"]) for slider in layout["sliders"]]
        start = [slider["start"] for slider in layout["sliders"]]
        super().__init__(plan=json.dumps(layout, default=float), position=start)

    @traitlets.observe("position")
    def _recompute(self, change: Any) -> None:
        start = time.perf_counter()
        try:
            self.frame = {"position": change.new, "layers": self._frame_at(change.new)}
        except Exception as error:  # raised in a callback, it would go unseen
            self.frame = {"position": change.new, "error": f"{type(error).__name__}: {error}"}
        else:
            if change.old and time.perf_counter() - start < QUICK:
                with suppress(Exception):  # it will be shown if the slider gets there
                    self._look_ahead(change.old, change.new)

    def _look_ahead(self, old: list[int], new: list[int]) -> None:
        """Send the next two frames in the direction of travel, less the layers that stay."""
        time.sleep(0.008)  # let the present frame leave first: sending it needs the interpreter
        frames = []
        for distance in (1, 2):
            ahead = [b + distance * ((b > a) - (b < a)) for a, b in zip(old, new, strict=True)]
            if all(0 <= i < length for i, length in zip(ahead, self._lengths, strict=True)):
                changed = self._frame_at(ahead, since=new)
                frames.append({"position": ahead, "layers": changed})
        self.send(frames)
