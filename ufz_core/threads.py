"""Using every core without letting their number change a result.

Libraries sum in another order on more threads, so each job gets one, and jobs run side by side.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

import joblib

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")


def one_thread(function: Callable[P, R]) -> Callable[P, R]:
    """Keep scikit-learn and BLAS to the calling thread while `function` runs.

    BLAS has one limit for the whole process, so whatever starts such jobs is wrapped as well.
    """

    @wraps(function)
    def limited(*arguments: P.args, **options: P.kwargs) -> R:
        with _pools().limit(limits=1):
            return function(*arguments, **options)

    return limited


def on_all_cores(job: Callable[[T], R], inputs: Iterable[T]) -> list[R]:
    """`job` on each input, for jobs that release the GIL. An interruption drops those not begun."""
    inputs, cores = list(inputs), joblib.cpu_count()
    # The jobs left over after full rounds would leave cores idle, so they share a round.
    with ThreadPoolExecutor(cores + len(inputs) % cores) as pool:
        return list(pool.map(job, inputs))


@cache
def _pools() -> Any:
    import sklearn.linear_model  # noqa: F401  (loads the runtimes that are to be limited)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
