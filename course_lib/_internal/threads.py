"""Keep linear algebra on one thread.

Our matrices are small, so a second thread gains little. On a busy machine the threads wait for
each other, and the same work takes many times longer.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import ParamSpec, TypeVar

from threadpoolctl import ThreadpoolController

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_controller = cache(ThreadpoolController)  # made on first use, when NumPy's BLAS is loaded


def single_threaded(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(function)
    def limited(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with _controller().limit(limits=1, user_api="blas"):
            return function(*args, **kwargs)

    return limited
