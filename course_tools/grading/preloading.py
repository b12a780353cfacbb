"""Slow imports, which the nursery makes once for the whole class if a submission calls for them."""

MAGICS = "course_tools.grading.magics"
CALLED_FOR_BY = {
    MAGICS: {"get_ipython", "display", "IPython"},
    "scipy.stats": {"scipy"},
    "matplotlib.pyplot": {"matplotlib", "figures", "explorers", "pylab"},
    "pandas": {"pandas"},
    "sklearn.ensemble": {"sklearn", "diagnose", "fit_stack"},
    "course_lib.diagnostics.report": {"diagnose"},
    "course_lib.fitting.least_squares": {"course_lib"},
    "course_lib.laws": {"TwoBranch", "laws"},
}


def as_request(words: set[str]) -> bytes:
    """One byte for each module: is it called for by code with these words?"""
    return bytes(bool(words & signs) for signs in CALLED_FOR_BY.values())


def modules_in(request: bytes) -> list[str]:
    return [module for module, wanted in zip(CALLED_FOR_BY, request, strict=True) if wanted]
