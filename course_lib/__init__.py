"""The library behind the course. `__init__.pyi` lists its names; each loads on first use."""

from course_lib._internal.lazy import load_on_use

__getattr__, __dir__, __all__ = load_on_use(__name__, __file__)
