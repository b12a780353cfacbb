"""The files that install this copy of the grader on another Linux: Gradescope's, or a container."""

import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from packaging.version import Version

from course_tools.install.contents import wheel_name, write_wheel
from course_tools.install.requirements import required


def installation(*scripts: str) -> dict[str, bytes]:
    """By name: the course's wheel, what installs its environment, and the `scripts` from here."""
    # The same Python and libraries as ours give the same marks. `<=` allows for a version
    # that was never published for Linux.
    names = sorted({each.name for each in required()})
    texts = {
        "python-version.txt": f"{sys.version_info.major}.{sys.version_info.minor}\n",
        "requirements.txt": "".join(f"{name}<={Version(version(name)).public}\n" for name in names),
    }
    for script in ("environment.sh", *scripts):
        # Reading as text undoes the line ends of a checkout on Windows, which a shell refuses.
        texts[script] = Path(__file__).with_name(script).read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        write_wheel(Path(folder))
        wheel = Path(folder, wheel_name()).read_bytes()
    return {name: text.encode() for name, text in texts.items()} | {wheel_name(): wheel}
