"""An error as the reader sees it: their own lines, and then the message."""

import linecache
import traceback
from itertools import groupby

from course_tools.kernel.output import capped

OWN, EARLIER, CHECK = "<your code>", "<earlier {}>", "<check>"
MOST_LINES = 8


def remember(code: str, file: str) -> None:
    """Let tracebacks, warnings and `inspect` find the code's lines."""
    linecache.cache[file] = (len(code), None, code.splitlines(keepends=True), file)


def explain(error: BaseException) -> str:
    if isinstance(error, SyntaxError) and error.text:
        where = f"Line {error.lineno}" if error.filename == OWN else "In another cell"
        return capped(f"{where}: {error.text.strip()}\n{type(error).__name__}: {error.msg}")
    frames = traceback.extract_tb(error.__traceback__)
    places = [place for place, _ in groupby(filter(None, map(_place, frames)))]
    message = "".join(traceback.format_exception_only(error)).rstrip()
    return capped("\n".join([*places[-MOST_LINES:], message]))


def is_in_their_code(error: BaseException) -> bool:
    return any(map(_place, traceback.extract_tb(error.__traceback__)))


def _place(frame: traceback.FrameSummary) -> str:
    function = "" if frame.name == "<module>" else f", in {frame.name}"
    if frame.filename == OWN:
        return f"Line {frame.lineno}{function}: {frame.line}"
    if frame.filename.startswith(EARLIER.partition("{")[0]):
        return f"In another cell{function}: {frame.line}"
    return ""
