"""Bringing cities up to date from Python and the command line, as runs that the UI shows."""

import logging
import multiprocessing
import os
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import joblib
from filelock import Timeout

from ufz_core.city import city_names, load_city
from ufz_core.errors import UfzError
from ufz_dagster.folders import cities_folder, prepare_dagster_home, warehouse_folder
from ufz_dagster.planner import stale_assets, targets
from ufz_dagster.views import rebuild_views
from ufz_dagster.warehouse import Warehouse

if TYPE_CHECKING:
    import dagster as dg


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
) -> Iterator[Outcome]:
    """Build what is stale, several cities side by side. One that fails holds up no other."""
    warehouse = Warehouse(warehouse_folder())
    run = partial(_run_city, names=targets(select, study=study), force=force, progress=progress)
    busy = [
        city for city in cities if force or _is_stale(city, warehouse, targets(select, study=study))
    ]
    yield from (Outcome(city) for city in cities if city not in busy)
    workers = min(len(busy), joblib.cpu_count())
    if workers > 1:
        open_instance().dispose()  # two processes must not both create its tables
        threads = str(joblib.cpu_count() // workers)
        context = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(workers, context, _share_cores, (threads,)) as pool:
            yield from pool.map(run, busy)
    else:
        yield from map(run, busy)
    if not busy and warehouse.root.exists():
        rebuild_views(warehouse.root)


def open_instance() -> "dg.DagsterInstance":
    """The instance that the command line and the UI share, with every city as a partition."""
    import dagster as dg

    prepare_dagster_home()
    with Warehouse(warehouse_folder()).lock("_instance"):
        instance = dg.DagsterInstance.get()
        instance.add_dynamic_partitions("city", city_names(cities_folder()))
    return instance


def _is_stale(city: str, warehouse: Warehouse, names: list[str]) -> bool:
    try:
        return bool(stale_assets(load_city(cities_folder() / city), warehouse, names))
    except (UfzError, OSError):
        return True  # the run reports it


def _share_cores(threads: str) -> None:
    for variable in ("LOKY_MAX_CPU_COUNT", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, threads)


def _run_city(name: str, *, names: list[str], force: bool, progress: bool) -> Outcome:
    started, outcome, warehouse = time.monotonic(), Outcome(name), Warehouse(warehouse_folder())
    try:
        city = load_city(cities_folder() / name)
        lock = warehouse.lock(name)
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            print(f"{name}: waiting for another run to finish", file=sys.stderr)
            held = lock.acquire()
        with held:
            stale = stale_assets(city, warehouse, names)
            if todo := names if force else stale:
                _execute(outcome, todo, progress)
    except (UfzError, OSError) as error:
        outcome.errors.append(str(error))
    outcome.seconds = time.monotonic() - started
    return outcome


def _execute(outcome: Outcome, names: list[str], progress: bool) -> None:
    import dagster as dg

    from ufz_dagster.definitions import defs

    listener = _Progress(outcome.city, len(names))
    with open_instance() as instance, warnings.catch_warnings():
        warnings.simplefilter("ignore", dg.BetaWarning)
        loggers = [logging.getLogger(name) for name in ("ufz_dagster", "ufz_core") if progress]
        for logger in loggers:
            logger.addHandler(listener)
            logger.setLevel(logging.INFO)
        try:
            result = defs.resolve_job_def("refresh").execute_in_process(
                run_config={"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
                instance=instance,
                partition_key=outcome.city,
                asset_selection=[dg.AssetKey(name) for name in names],
                raise_on_error=False,
            )
        finally:
            for logger in loggers:
                logger.removeHandler(listener)
    outcome.built = [str(event.step_key) for event in result.get_step_success_events()]
    for event in result.get_step_failure_events():
        failure = event.step_failure_data
        known = failure.user_failure_data
        cause = known.description if known else failure.error and failure.error.to_string()
        outcome.errors.append(f"{event.step_key}: {cause}")
    if not result.success and not outcome.errors:
        outcome.errors.append("the run was interrupted; the next one finishes it")


class _Progress(logging.Handler):
    def __init__(self, city: str, steps: int) -> None:
        super().__init__()
        self.city, self.steps, self.started = city, steps, 0

    def emit(self, record: logging.LogRecord) -> None:
        is_step = record.name.startswith("ufz_dagster")
        self.started += is_step
        message = record.getMessage() if is_step else f"  {record.getMessage()}"
        print(f"{self.city} [{self.started}/{self.steps}] {message}", file=sys.stderr)
