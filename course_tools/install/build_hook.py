"""Fetch MathJax and uPlot from their makers' npm packages, when the course is built or installed.

To update a package, change its version and its hash, which `npm view NAME@VERSION dist.integrity`
prints.
"""

import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

sys.path.insert(0, str(Path(__file__).parents[2]))  # Hatch loads this file by its path

from course_tools.install.npm import Package, fetch

PACKAGES = [
    Package(
        "uplot",
        "1.6.32",
        "KIMVnG68zvu5XXUbC4LQEPnhwOxBuLyW1AHtpm6IKTXImkbLgkMy+jabjLgSLMasNuGGzQm/ep3tOkyTxpiQIw==",
        "course_lib/explorers/_engine/static/uplot",
        ("LICENSE", "dist/uPlot.iife.min.js", "dist/uPlot.min.css"),
    ),
    Package(
        "mathjax",
        "4.1.3",
        "BN/8Pkgn7G1pIDYJqd9md+JHsE/jydSYbyOZnSdSA0WziuVO8mRxdYiWFumkVVly/8U+hm9DpIIoWuvySverzw==",
        "course_tools/site/mathjax/core",
        (
            "LICENSE",
            "tex-chtml-nofont.js",
            "input/tex/extensions/*.js",
            "a11y/assistive-mml.js",
            "a11y/complexity.js",
            "sre/speech-worker.js",
            *(f"sre/mathmaps/{rules}.json" for rules in ("base", "en", "euro", "nemeth")),
        ),
    ),
    Package(
        "@mathjax/mathjax-tex-font",
        "4.1.3",
        "9B78brBEmmAwyumaREIyM1gF2HgDamDIXA36UyeXWxX7XrpLdmoSB5NLIf/c6tEA4L6xNrIdMxfgY6YX/kcSNw==",
        "course_tools/site/mathjax/mathjax-tex-font",
        # It has no licence file. Its package.json names Apache-2.0, whose text is in the core.
        ("package.json", "chtml.js", "chtml/woff2/*.woff2"),
    ),
]


class FetchFromNpm(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        try:
            for package in PACKAGES:
                fetch(package, Path(self.root))
        except OSError as error:
            raise OSError(f"{error}. The course's wheel and sdist carry these files") from None
