"""Bringing cities up to date from Python and the command line, as runs that the UI shows."""

import logging
import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

import joblib
from filelock import Timeout

from ufz_core.city import load_city
from ufz_core.errors import UfzError
from ufz_dagster.folders import cities_folder, warehouse_folder
from ufz_dagster.planner import lessons, stale_assets, targets
from ufz_dagster.views import rebuild_views
from ufz_dagster.warehouse import Warehouse


@dataclass
class Outcome:
    city: str
    built: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    seconds: float = 0.0


def run_cities(
    cities: Sequence[str],
    *,
    select: Sequence[str] = (),
    force: bool = False,
    study: bool = False,
    progress: bool = False,
) -> list[Outcome]:
    """Build what is stale, several cities side by side. One that fails holds up no other."""
    warehouse, names = Warehouse(warehouse_folder()), targets(select, study=study)
    warehouse.require_known_format()
    outcomes = {city: Outcome(city) for city in cities}
    wanted = {teacher for city in cities for teacher in _teachers(city) if lessons(names)}
    if teachers := sorted(
        t for t in wanted if t in cities or not warehouse.removal_mark(t).exists()
    ):
        taught = run_cities(teachers, select=lessons(names), progress=progress)
        outcomes |= {outcome.city: outcome for outcome in taught if outcome.errors}

    run = partial(_run_city, names=names, force=force, progress=progress)
    busy = [city for city in cities if force or _is_stale(city, warehouse, names)]
    workers = min(len(busy), joblib.cpu_count())
    if workers > 1:
        cores = 2 * joblib.cpu_count() // workers  # twice its share, for when others finish early
        with ThreadPoolExecutor(workers) as pool:
            finished = list(pool.map(partial(_apart, run, cores), busy))
    else:
        finished = list(map(run, busy))
    if not busy and warehouse.root.exists():
        rebuild_views(warehouse.root)
    return list((outcomes | {outcome.city: outcome for outcome in finished}).values())


@contextmanager
def turn_of(city: str, warehouse: Warehouse) -> Iterator[None]:
    """Hold the city's lock, saying so if that means waiting."""
    try:
        held = warehouse.lock(city).acquire(blocking=False)
    except Timeout:
        print(f"{city}: waiting for another run to finish", file=sys.stderr)
        held = warehouse.lock(city).acquire()
    with held:
        yield


def _teachers(city: str) -> Sequence[str]:
    try:
        return load_city(cities_folder() / city).learn_from
    except (UfzError, OSError):
        return ()  # the run reports it


def _is_stale(city: str, warehouse: Warehouse, names: list[str]) -> bool:
    try:
        return bool(stale_assets(load_city(cities_folder() / city), warehouse, names))
    except (UfzError, OSError):
        return True  # the run reports it


def _apart(run: Callable[[str], Outcome], cores: int, city: str) -> Outcome:
    """In a process of its own, so that one that runs out of memory takes no other with it."""
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, _use_cores, (cores,), max_tasks_per_child=1) as pool:
        try:
            return pool.submit(run, city).result()
        except BrokenExecutor:
            return Outcome(city, errors=["its process was killed; the next run carries on"])


def _use_cores(cores: int) -> None:
    for variable in ("LOKY_MAX_CPU_COUNT", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, str(cores))


def _run_city(name: str, *, names: list[str], force: bool, progress: bool) -> Outcome:
    started, outcome, warehouse = time.monotonic(), Outcome(name), Warehouse(warehouse_folder())
    try:
        city = load_city(cities_folder() / name)
        with turn_of(name, warehouse):
            stale = stale_assets(city, warehouse, names)
            if chosen := names if force else stale:
                from ufz_dagster.instance import execute

                warehouse.removal_mark(name).unlink(missing_ok=True)
                with _Progress(name, len(chosen)).shown(progress):
                    outcome.built, outcome.errors = execute(name, chosen)
    except (UfzError, OSError) as error:
        outcome.errors.append(str(error))
    outcome.seconds = time.monotonic() - started
    return outcome


class _Progress(logging.Handler):
    def __init__(self, city: str, steps: int) -> None:
        super().__init__()
        self.city, self.steps, self.started = city, steps, 0

    def emit(self, record: logging.LogRecord) -> None:
        is_step = record.name.startswith("ufz_dagster")
        self.started += is_step
        message = record.getMessage() if is_step else f"  {record.getMessage()}"
        print(f"{self.city} [{self.started}/{self.steps}] {message}", file=sys.stderr)

    @contextmanager
    def shown(self, wanted: bool) -> Iterator[None]:
        loggers = [logging.getLogger(name) for name in ("ufz_dagster", "ufz_core") if wanted]
        for logger in loggers:
            logger.addHandler(self)
            logger.setLevel(logging.INFO)
        try:
            yield
        finally:
            for logger in loggers:
                logger.removeHandler(self)
