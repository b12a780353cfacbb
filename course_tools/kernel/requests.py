"""The one function that the page's worker calls."""

import json

from course_tools.kernel import notebooks, running
from course_tools.kernel.cells import Cell


def answer(request: str) -> str:
    """Both are JSON. The action is "run", "check", "write" or "read"."""
    asked = json.loads(request)
    cells, action = [Cell.of(cell) for cell in asked["cells"]], asked["action"]
    if action == "write":
        return json.dumps({"notebook": notebooks.write(cells, asked["frame"])})
    if action == "read":
        try:
            return json.dumps(notebooks.read(asked["notebook"], cells))
        except ValueError as error:
            return json.dumps({"error": str(error)})
    return json.dumps(running.run(cells, asked["key"], check=action == "check"))
