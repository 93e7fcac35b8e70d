"""What every benchmark shares."""

import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ufz_dagster.folders import warehouse_folder
from ufz_dagster.runner import run_cities
from ufz_dagster.warehouse import Warehouse


def timed(work: Callable[[], Any], *, repeats: int = 1) -> tuple[float, Any]:
    """The least wall time of `work` in seconds, and its result."""
    seconds = []
    for _ in range(repeats):
        result = None  # freeing the last result is no part of the work
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    return min(seconds), result


def built(cities: Sequence[str], *, select: Sequence[str] = ()) -> Warehouse:
    """The warehouse under UFZ_WAREHOUSE, with these real cities brought up to date in it."""
    os.environ["UFZ_CITIES"] = str(real_city(""))
    for outcome in run_cities(cities, select=select):
        assert not outcome.errors, outcome
    return Warehouse(warehouse_folder())


def real_city(name: str) -> Path:
    return Path(os.environ["UFZ_REAL_DATA"], "cities", name)
