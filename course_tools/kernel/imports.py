"""Say plainly that a package is not in the page. The build tries cells under the same rule."""

import sys
from typing import Any

PRESENT = {"numpy", "course_lib", "course_tools", "pyodide", "js"}


class NeedsJupyter(ModuleNotFoundError):
    def __init__(self, package: str) -> None:
        super().__init__(
            f"This needs Jupyter, because it uses {package}. "
            "The page has only NumPy and Python's standard library.",
            name=package,
        )


class OnlyWhatThePageHas:
    """A finder for `sys.meta_path`. It finds nothing, and refuses what the page lacks."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> None:
        package = name.partition(".")[0]
        if not (package in PRESENT or package in sys.stdlib_module_names or package[0] == "_"):
            raise NeedsJupyter(package)


def allow_only_what_the_page_has() -> None:
    sys.meta_path.insert(0, OnlyWhatThePageHas)
