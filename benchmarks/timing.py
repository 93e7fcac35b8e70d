"""What every benchmark shares."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple

from ufz_dagster.folders import warehouse_folder
from ufz_dagster.runner import run_cities
from ufz_dagster.warehouse import Warehouse


class Cost(NamedTuple):
    seconds: float
    peak_gb: float
    lines: list[tuple[float, str]]  # what was printed, and when


def timed(work: Callable[[], Any], *, repeats: int = 1) -> tuple[float, Any]:
    """The least wall time of `work` in seconds, and its result."""
    seconds = []
    for _ in range(repeats):
        result = None  # freeing the last result is no part of the work
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    return min(seconds), result


def cost(*command: object) -> Cost:
    """The wall time and peak memory of a whole process, on Linux."""
    started, arguments = time.perf_counter(), list(map(str, command))
    process = subprocess.Popen(
        arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    peaks = [0]
    Thread(target=_watch, args=(process.pid, peaks)).start()
    lines = [(time.perf_counter() - started, line) for line in process.stdout or ()]
    assert process.wait() == 0, "".join(line for _, line in lines[-30:])
    return Cost(time.perf_counter() - started, peaks[-1] / 2**20, lines)


def _watch(pid: int, peaks: list[int]) -> None:
    """The kernel's own account of a child would count the memory of this process too."""
    with suppress(OSError, IndexError):
        while True:
            peaks.append(int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]))
            time.sleep(0.02)


def ufz(*arguments: object) -> Cost:
    return cost(Path(sys.executable).with_name("ufz"), *arguments)


def peer(task: str) -> tuple[Cost, dict[str, Any]]:
    """A task of `peers.py` in the environment that `make peers` builds, and what it found."""
    python = Path(os.environ.get("UFZ_PEERS", ".peers"), "bin", "python")
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder, "answer.json")
        spent = cost(python, Path(__file__).with_name("peers.py"), task, real_city(""), answer)
        return spent, json.loads(answer.read_text())


def built(cities: Sequence[str], *, select: Sequence[str] = ()) -> Warehouse:
    """The warehouse under UFZ_WAREHOUSE, with these real cities brought up to date in it."""
    os.environ["UFZ_CITIES"] = str(real_city(""))
    for outcome in run_cities(cities, select=select):
        assert not outcome.errors, outcome
    return Warehouse(warehouse_folder())


def real_city(name: str) -> Path:
    return Path(os.environ["UFZ_REAL_DATA"], "cities", name).resolve()


def run_parts(*parts: Callable[[], None]) -> None:
    """Run the parts named on the command line, or all."""
    for part in parts:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(f"\n== {part.__name__}", flush=True)
            part()
