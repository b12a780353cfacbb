"""What the installed course requires, by its own metadata, and the command that adds an extra."""

import re
import shutil
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement

DISTRIBUTION = "conditional-mean-course"


def required(extra: str = "") -> list[Requirement]:
    """The requirements of the plain install on this computer, or those that `extra` adds."""

    def applies(requirement: Requirement, extra: str) -> bool:
        return not requirement.marker or requirement.marker.evaluate({"extra": extra})

    declared = [Requirement(line) for line in metadata.requires(DISTRIBUTION) or []]
    if extra:
        return [each for each in declared if applies(each, extra) and not applies(each, "")]
    return [each for each in declared if applies(each, "")]


def require_extra(extra: str) -> None:
    wanted = required(extra)
    if lacking := [each.name for each in wanted if not _is_met(each)]:
        raise ValueError(
            f"this needs the course's '{extra}' extra ({', '.join(lacking)}). Install it with:\n\n"
            f"  {install_command(wanted)}\n"
        )


def install_command(requirements: list[Requirement]) -> str:
    """A command for cmd, PowerShell or sh.

    It names the packages, and never the course: on PyPI that name could be a stranger's.
    """
    names = " ".join(f'"{each.name}{each.specifier}"' for each in requirements)
    if not find_spec("pip"):  # as in an environment that uv made
        return f'uv pip install --python "{sys.executable}" {names}'
    return f"{_this_python()} -m pip install {names}"


def _is_met(requirement: Requirement) -> bool:
    try:
        return requirement.specifier.contains(metadata.version(requirement.name), prereleases=True)
    except metadata.PackageNotFoundError:
        return False


def _this_python() -> str:
    if Path(shutil.which("python") or "") == Path(sys.executable):
        return "python"
    # PowerShell takes a path that opens with a quote for text, so only its odd parts are quoted.
    return re.sub(r"[^\w/\\:.-]+", r'"\g<0>"', sys.executable)
