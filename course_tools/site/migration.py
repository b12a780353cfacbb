"""Build a folder that an earlier release made. Its files are read as if upgraded, and not changed.

Version 1 of the folder names the extension `course_lib.site` in `_config.yml`, and its library page
names the modules of that release. Version 2 names `course_tools.site`. A folder may mix the two,
since `course new` adds missing files to an old one, so each name is mapped wherever it is found.
Version 1 also sets `mathjax_path`, to a file that MathJax 4 does not have.
Its Problem 13.1 counts on `diagnose` not noticing a time series, which now has to be asked for.
"""

import re

EXTENSIONS = {"course_lib.site": "course_tools.site"}
MATHJAX_PATH = "mathjax/tex-chtml-full.js"
MODULES = {
    "course_lib.regression": "course_lib.fitting.least_squares",
    "course_lib.summaries": "course_lib.fitting.other_losses",
    "course_lib.diagnostics.holdout": "course_lib.fitting.holdout",
    "course_lib.report": "course_lib.diagnostics.report",
    "course_lib.objectives.scores": "course_lib.scores",
    "course_lib.diagnostics.explained": "",  # its two functions are now listed among the scores
}
CELLS = {
    "cl.diagnose(sun, ground, prediction, tolerance=10_000, groups=labels)": (
        "cl.diagnose(sun, ground, prediction, tolerance=10_000, groups=labels, time_series=False)"
    ),
}
DIRECTIVE = re.compile(r"^\.\. automodule:: (\S+)(\n(?: +:.*\n)*)", re.MULTILINE)


def with_moved_extensions(extensions: list[str]) -> list[str]:
    return [EXTENSIONS.get(name, name) for name in extensions]


def as_upgraded(page: str) -> str:
    def moved(directive: re.Match[str]) -> str:
        module, options = directive.groups()
        module = MODULES.get(module, module)
        return f".. automodule:: {module}{options}" if module else ""

    for old, new in CELLS.items():
        page = page.replace(old, new)
    return DIRECTIVE.sub(moved, page)
