"""Keep linear algebra on one thread.

Our matrices are small, so a second thread gains little. On a busy machine the threads wait for
each other, and the same work takes many times longer.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial, wraps
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@cache
def _blas_limit() -> Callable[[], AbstractContextManager[Any]]:
    """Made on first use. It controls only what is loaded by then, and SciPy has its own BLAS."""
    try:
        import scipy.linalg  # noqa: F401
        from threadpoolctl import ThreadpoolController
    except ModuleNotFoundError:  # in a browser, which has only one thread
        return nullcontext
    return partial(ThreadpoolController().limit, limits=1, user_api="blas")


def single_threaded(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(function)
    def limited(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        one_thread = _blas_limit()
        with one_thread():
            return function(*args, **kwargs)

    return limited


def one_thread_here() -> AbstractContextManager[Any]:
    """For a worker that already has a core to itself. OpenMP's limit is kept for each thread."""
    return _openmp().limit(limits=1)


@cache
def _openmp() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="openmp")  # on first use, after scikit-learn's
