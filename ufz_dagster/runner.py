"""Bringing cities up to date from Python and the command line, as runs that the UI shows."""

import gc
import multiprocessing
import os
import sys
import time
import uuid
import warnings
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
from ufz_dagster.planner import borrowed_tables, plan, targets
from ufz_dagster.progress import Progress
from ufz_dagster.surveys import survey
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.views import rebuild_views

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
# A job's page lists only the runs that name its code location.
_LISTED_IN_UI = {".dagster/repository": "__repository__@ufz_dagster.definitions"}


@dataclass
class Outcome:
    city: str
    built: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    seconds: float = 0.0
    unbuilt: list[str] = field(default_factory=list)  # what the run set out to build, and did not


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
    if tables := borrowed_tables(names):
        wanted = {source for city in cities for source in _source_cities(city)}
        sources = [
            s for s in sorted(wanted) if s in cities or not warehouse.removal_mark(s).exists()
        ]
        prepared = run_cities(sources, select=tables, progress=progress) if sources else []
        outcomes |= {outcome.city: outcome for outcome in prepared if outcome.errors}

    run = partial(_run_city, names=names, force=force, progress=progress)
    busy = [city for city in cities if force or _is_stale(city, warehouse, names)]
    workers = min(len(busy), joblib.cpu_count())
    if workers > 1:
        cores = 2 * joblib.cpu_count() // workers  # twice its share, for when others finish early
        finished = _side_by_side(run, busy, workers, cores)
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


def _source_cities(city: str) -> Sequence[str]:
    try:
        return load_city(cities_folder() / city).learn_from
    except (UfzError, OSError):
        return ()  # the run reports it


def _is_stale(city: str, warehouse: Warehouse, names: list[str]) -> bool:
    try:
        return bool(plan(load_city(cities_folder() / city), warehouse, names))
    except (UfzError, OSError):
        return True  # the run reports it


def _side_by_side(
    run: Callable[[str], Outcome], cities: list[str], workers: int, cores: int
) -> list[Outcome]:
    """Each worker is its own pool, so that one that runs out of memory takes no other with it."""
    context, settings = multiprocessing.get_context("spawn"), (cores, gc.get_threshold()[0])
    start = partial(ProcessPoolExecutor, 1, context, _prepare_worker, settings)
    idle = [start() for _ in range(workers)]

    def run_on_worker(city: str) -> Outcome:
        worker = idle.pop()
        try:
            return worker.submit(run, city).result()
        except BrokenExecutor:
            worker = start()
            return Outcome(city, errors=["its process was killed; the next run carries on"])
        finally:
            idle.append(worker)

    try:
        with ThreadPoolExecutor(workers) as pool:
            return list(pool.map(run_on_worker, cities))
    finally:
        for worker in idle:
            worker.shutdown()


def _prepare_worker(cores: int, threshold: int) -> None:
    gc.set_threshold(threshold)
    for variable in ("LOKY_MAX_CPU_COUNT", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, str(cores))


def _run_city(name: str, *, names: list[str], force: bool, progress: bool) -> Outcome:
    started, outcome, warehouse = time.monotonic(), Outcome(name), Warehouse(warehouse_folder())
    try:
        city = load_city(cities_folder() / name)
        with turn_of(name, warehouse):
            if chosen := plan(city, warehouse, names, force=force):
                warehouse.removal_mark(name).unlink(missing_ok=True)
                with Progress(name, len(chosen)).shown(progress):
                    outcome.built, outcome.errors = execute(name, chosen)
                outcome.unbuilt = [asset for asset in chosen if asset not in outcome.built]
                survey(cities_folder() / name, warehouse)  # now, while its tables are at hand
    except (UfzError, OSError) as error:
        outcome.errors.append(str(error))
    except KeyboardInterrupt:
        if multiprocessing.parent_process() is None:
            raise
        outcome.errors.append("the run was stopped")  # a child would print its stack
    outcome.seconds = time.monotonic() - started
    return outcome


def execute(city: str, names: list[str]) -> tuple[list[str], list[str]]:
    """Materialize assets. The answer is those that were built, and what went wrong."""
    import dagster as dg

    from ufz_dagster.definitions import refresh_job, study_job
    from ufz_dagster.orchestration.connections import kept_open
    from ufz_dagster.orchestration.instance import CITY_TAG, open_instance
    from ufz_dagster.orchestration.runs import PLANNED_TAG, failures, obeying_terminate

    job = refresh_job if set(names) <= set(targets()) else study_job
    keys, mark = [dg.AssetKey(name) for name in names], {PLANNED_TAG: uuid.uuid4().hex[:8]}
    tags = {CITY_TAG: city} | mark | _LISTED_IN_UI
    with (
        open_instance() as instance,
        kept_open(instance),
        obeying_terminate(instance, mark),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore", dg.BetaWarning)
        # Unlike `execute_in_process`, this keeps no step's output in memory.
        result = dg.execute_job(
            dg.reconstructable(job), instance, _QUIET, tags, asset_selection=keys
        )
        built = [str(event.step_key) for event in result.get_step_success_events()]
        return built, [] if result.success else failures(instance, result.run_id)
