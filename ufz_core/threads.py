"""Using every core without letting their number change a result.

Libraries sum in another order on more threads, so each job gets one, and jobs run side by side.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, wraps
from importlib import import_module
from typing import ParamSpec, TypeVar

import joblib
from threadpoolctl import ThreadpoolController

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")
_cores = cache(joblib.cpu_count)


def one_thread(function: Callable[P, R]) -> Callable[P, R]:
    """Keep BLAS to the calling thread while `function` runs.

    It has one limit for the whole process, so whatever starts such jobs is wrapped as well.
    """
    return _limited(function, "scipy.linalg")


def one_sklearn_thread(function: Callable[P, R]) -> Callable[P, R]:
    """The same for scikit-learn's own threads too. The map is spared the import that this takes."""
    return _limited(function, "sklearn.cluster")


def on_all_cores(job: Callable[[T], R], inputs: Iterable[T]) -> list[R]:
    """`job` on each input, for jobs that release the GIL. An interruption drops those not begun."""
    inputs, cores = list(inputs), _cores()
    # The jobs left over after full rounds would leave cores idle, so they share a round.
    with ThreadPoolExecutor(cores + len(inputs) % cores) as pool:
        return list(pool.map(job, inputs))


def _limited(function: Callable[P, R], library: str) -> Callable[P, R]:
    @wraps(function)
    def limited(*arguments: P.args, **options: P.kwargs) -> R:
        with _pools(library).limit(limits=1):
            return function(*arguments, **options)

    return limited


@cache
def _pools(library: str) -> ThreadpoolController:
    import_module(library)  # only a runtime that is loaded can be limited
    return ThreadpoolController()
