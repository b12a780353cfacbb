"""The live host of an explorer: the browser sets `position`, and the kernel answers in `frame`."""

import json
from typing import TYPE_CHECKING, Any

import anywidget
import traitlets

from . import assets

if TYPE_CHECKING:
    from .explorer import Explorer


class ExplorerWidget(anywidget.AnyWidget):
    _esm = assets.script("widget")
    _css = assets.style()

    plan = traitlets.Unicode().tag(sync=True)
    # The browser's own copy of the position is always the newest, so it needs no echo.
    position = traitlets.List(traitlets.Int()).tag(sync=True, echo_update=False)
    frame = traitlets.Dict().tag(sync=True)

    def __init__(self, explorer: "Explorer") -> None:
        self.explorer = explorer
        super().__init__(plan=json.dumps(explorer.layout(), default=float), position=explorer.start)

    @traitlets.observe("position")
    def _recompute(self, change: Any) -> None:
        try:
            self.frame = {"position": change.new, "layers": self.explorer.frame(change.new)}
        except Exception as error:  # raised in a callback, it would go unseen
            self.frame = {"position": change.new, "error": f"{type(error).__name__}: {error}"}
