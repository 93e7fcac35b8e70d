"""What every benchmark shares."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


def timed(work: Callable[[], Any], *, repeats: int = 1) -> tuple[float, Any]:
    """The least wall time of `work` in seconds, and its result."""
    seconds = []
    for _ in range(repeats):
        result = None  # freeing the last result is no part of the work
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    return min(seconds), result


def real_city(name: str) -> Path:
    return Path(os.environ["UFZ_REAL_DATA"], "cities", name)
