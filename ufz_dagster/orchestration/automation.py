"""Keeping cities up to date unattended: a sensor and a nightly schedule on the refresh planner."""

import json
import time
from collections.abc import Iterator
from typing import Any

import dagster as dg

from ufz_core.city import City, load_city
from ufz_core.errors import UfzError
from ufz_core.sources.paths import is_being_copied
from ufz_dagster.orchestration.instance import CITY_TAG, PARTITIONS
from ufz_dagster.orchestration.resources import CITIES, Folders
from ufz_dagster.planner import expected_fingerprints, stale_assets, targets
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.fingerprints import fingerprint, paths_in

ATTEMPTS = 3  # for one state of a city's files and settings
_QUIET_S = 20  # a file changed this recently may still be being copied
_STARTING_S = 120  # by then a live run holds its city's lock
_STATUS = dg.DagsterRunStatus
_UNFINISHED = [_STATUS.QUEUED, _STATUS.NOT_STARTED, _STATUS.STARTING, _STATUS.STARTED]

refresh = dg.define_asset_job(
    "refresh", targets(), description="From a city's files to its report."
)
study = dg.define_asset_job(
    "study", targets(study=True), description="The same, and the papers' long protocols."
)


@dg.sensor(job=refresh, minimum_interval_seconds=15, default_status=dg.DefaultSensorStatus.RUNNING)
def changed_cities(context: dg.SensorEvaluationContext, folders: Folders) -> dg.SensorResult:
    """Registers new city folders, and refreshes a city whose files or settings have changed."""
    warehouse = Warehouse(folders.warehouse_path)
    names, known = (
        warehouse.active_cities(folders.cities_path),
        context.instance.get_dynamic_partitions(PARTITIONS),
    )
    tried = {
        name: last for name, last in json.loads(context.cursor or "{}").items() if name in names
    }
    requests = []
    for city, stale in _at_rest(context, folders, names):
        state = fingerprint(expected_fingerprints(city, warehouse, targets())) if stale else None
        last_state, attempts = tried.get(city.name, (None, 0))
        if state != last_state:
            attempts = 0
        if stale and attempts < ATTEMPTS:
            requests.append(_request(city, stale))
            attempts += 1
        tried[city.name] = state, attempts
    return dg.SensorResult(
        requests,
        cursor=json.dumps(tried),
        dynamic_partitions_requests=[CITIES.build_add_request(sorted({*names} - {*known}))],
    )


@dg.schedule(
    job=refresh, cron_schedule="0 3 * * *", default_status=dg.DefaultScheduleStatus.RUNNING
)
def nightly(context: dg.ScheduleEvaluationContext, folders: Folders) -> list[dg.RunRequest]:
    """At 03:00 UTC, refreshes whatever is still stale, even where the sensor has given up."""
    warehouse = Warehouse(folders.warehouse_path)
    known = context.instance.get_dynamic_partitions(PARTITIONS)
    names = [name for name in warehouse.active_cities(folders.cities_path) if name in known]
    return [_request(city, stale) for city, stale in _at_rest(context, folders, names) if stale]


def _request(city: City, stale: list[str]) -> dg.RunRequest:
    return dg.RunRequest(partition_key=city.name, asset_selection=list(map(dg.AssetKey, stale)))


def _at_rest(context: Any, folders: Folders, names: list[str]) -> Iterator[tuple[City, list[str]]]:
    """Each city that no run is at work on and no file is arriving in, with its stale assets."""
    warehouse = Warehouse(folders.warehouse_path)
    running = _running(context.instance, warehouse)
    for name in names:
        try:
            city = load_city(folders.cities_path / name)
            paths = [folders.cities_path / name / "city.toml", *paths_in(city)]
            if name not in running and not any(is_being_copied(path, _QUIET_S) for path in paths):
                yield city, stale_assets(city, warehouse, targets())
        except (UfzError, OSError) as error:
            context.log.warning(f"{name} cannot be refreshed: {error}")


def _running(instance: dg.DagsterInstance, warehouse: Warehouse) -> set[str]:
    """The cities with a live run. A killed run is closed, or it would jam the queue."""
    cities = set()
    for record in instance.get_run_records(dg.RunsFilter(statuses=_UNFINISHED)):
        run = record.dagster_run
        if city := run.tags.get(CITY_TAG):
            is_old = time.time() - record.update_timestamp.timestamp() > _STARTING_S
            if is_old and run.status != _STATUS.QUEUED and not warehouse.is_busy(city):
                instance.report_run_failed(run, "Its process is gone.")
            else:
                cities.add(city)
    return cities
