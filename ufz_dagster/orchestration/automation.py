"""Keeping cities up to date unattended, and saying why where that cannot be done."""

import json
import time
from contextlib import suppress
from typing import Any

import dagster as dg
from filelock import Timeout

from ufz_core.city import City, misnamed_cities, paths_in
from ufz_core.errors import UfzError
from ufz_core.sources.paths import is_being_copied
from ufz_dagster.orchestration.instance import PARTITIONS
from ufz_dagster.orchestration.mirror import mirror
from ufz_dagster.orchestration.resources import CITIES, Folders
from ufz_dagster.orchestration.runs import (
    OWN_TAG,
    PLANNED_TAG,
    failures,
    running_cities,
    runs_of,
    was_cancelled,
)
from ufz_dagster.planner import expected_fingerprints, targets
from ufz_dagster.surveys import Survey, survey
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.fingerprints import fingerprint

ATTEMPTS = 3  # for one state of a city's files and settings
_QUIET_S = 20  # a file changed this recently may still be being copied
_TICK_S = 25  # Dagster ends a tick after a minute; the next one takes the remaining cities
_SAID = "/said"  # in the cursor, beside the cities
_ON: dict[str, Any] = {
    "minimum_interval_seconds": 15,
    "default_status": dg.DefaultSensorStatus.RUNNING,
}

refresh = dg.define_asset_job(
    "refresh",
    targets(),
    description="From a city's files to its report.",
    run_tags={OWN_TAG: "refresh"},
)
study = dg.define_asset_job(
    "study",
    targets(study=True),
    description="The same, and the papers' long protocols.",
    run_tags={OWN_TAG: "study"},
)


@dg.sensor(job=refresh, **_ON)
def changed_cities(context: dg.SensorEvaluationContext, folders: Folders) -> dg.SensorResult:
    """Registers new city folders, and refreshes a city whose files or settings have changed."""
    instance, warehouse = context.instance, Warehouse(folders.warehouse_path)
    names, cursor = warehouse.active_cities(folders.cities_path), json.loads(context.cursor or "{}")
    tried = {name: cursor[name] for name in names if name in cursor}
    running, requests = running_cities(instance, warehouse), []
    notes = misnamed_cities(folders.cities_path)
    for name in names:
        found = survey(folders.cities_path / name, warehouse)
        notes += [f"{name}: {remark}" for remark in found.remarks]
        try:
            if reason := _why_wait(found, folders, running) or _why_not(found, folders, instance):
                notes.append(f"{name} {reason}")
            elif found.city and found.stale:
                state = fingerprint(expected_fingerprints(found.city, warehouse, targets()))
                last_state, attempts = tried.get(name, (None, 0))
                if state == last_state and attempts >= ATTEMPTS:
                    notes.append(f"{name} {_given_up(instance, name)}")
                else:
                    requests.append(_request(found))
                    tried[name] = state, attempts + 1 if state == last_state else 1
            else:
                tried.pop(name, None)
        except (UfzError, OSError) as error:
            notes.append(f"{name} cannot be refreshed: {error}")
    # A tick that asks for no run shows the notes itself, and each log is a file that stays.
    for note in notes if requests or fingerprint(notes) != cursor.get(_SAID) else ():
        context.log.warning(note)
    new = sorted({*names} - {*instance.get_dynamic_partitions(PARTITIONS)})
    return dg.SensorResult(
        requests,
        skip_reason=None if requests else "\n".join(notes) or "Every city is up to date.",
        cursor=json.dumps(tried | {_SAID: fingerprint(notes)}),
        dynamic_partitions_requests=[CITIES.build_add_request(new)] if new else [],
    )


@dg.sensor(**_ON)
def city_states(context: dg.SensorEvaluationContext, folders: Folders) -> dg.SensorResult:
    """Shows in the UI which assets are stale, as `ufz status` does. It starts no run."""
    instance, warehouse = context.instance, Warehouse(folders.warehouse_path)
    started, shown = time.monotonic(), json.loads(context.cursor or "{}")
    names, running = _registered(instance, folders), running_cities(instance, warehouse)
    lines = misnamed_cities(folders.cities_path)
    for name in names:
        found = survey(folders.cities_path / name, warehouse)
        lines.append(f"{name}: {found.fault or f'{len(found.stale)} stale assets'}")
        if name in running or time.monotonic() - started > _TICK_S:
            continue
        with suppress(Timeout, UfzError, OSError):  # a run has begun, or a file is on the move
            if (state := _state(found, instance)) != shown.get(name):
                with warehouse.lock(name).acquire(blocking=False):
                    mirror(instance, survey(folders.cities_path / name, warehouse), warehouse)
                shown[name] = state
    cursor = json.dumps({name: shown[name] for name in names if name in shown})
    return dg.SensorResult(skip_reason="\n".join(lines) or "There is no city.", cursor=cursor)


@dg.schedule(
    job=refresh, cron_schedule="0 3 * * *", default_status=dg.DefaultScheduleStatus.RUNNING
)
def nightly(context: dg.ScheduleEvaluationContext, folders: Folders) -> list[dg.RunRequest]:
    """At 03:00 UTC, refreshes whatever is still stale, even where the sensor has given up."""
    warehouse, requests = Warehouse(folders.warehouse_path), []
    running = running_cities(context.instance, warehouse)
    for name in _registered(context.instance, folders):
        found = survey(folders.cities_path / name, warehouse, afresh=True)
        if reason := _why_wait(found, folders, running):
            context.log.warning(f"{name} {reason}")
        elif found.stale:
            requests.append(_request(found))
    return requests


def _registered(instance: dg.DagsterInstance, folders: Folders) -> list[str]:
    known = instance.get_dynamic_partitions(PARTITIONS)
    names = Warehouse(folders.warehouse_path).active_cities(folders.cities_path)
    return [name for name in names if name in known]


def _request(found: Survey) -> dg.RunRequest:
    keys = list(map(dg.AssetKey, found.stale))
    return dg.RunRequest(partition_key=found.name, asset_selection=keys, tags={PLANNED_TAG: "true"})


def _why_wait(found: Survey, folders: Folders, running: set[str]) -> str | None:
    if found.city is None:
        return f"cannot be refreshed: {found.fault}"
    if found.name in running:
        return "has a run under way."
    if not found.stale:
        return None
    if _changed_within(_QUIET_S, found.city, folders):
        return f"waits until its files have been still for {_QUIET_S} seconds."
    if busy := running.intersection(found.city.learn_from):
        return f"waits for the run of {min(busy)}, which it learns from."
    return None


def _why_not(found: Survey, folders: Folders, instance: dg.DagsterInstance) -> str | None:
    """Whoever stops a run does not want it started again."""
    last = runs_of(instance, found.name)[:1] if found.stale else []
    if found.city and last and was_cancelled(last[0].dagster_run):
        age = time.time() - last[0].create_timestamp.timestamp()
        if not _changed_within(age, found.city, folders):
            return "waits for a change or the nightly run, since its last run was terminated."
    return None


def _given_up(instance: dg.DagsterInstance, name: str) -> str:
    causes = [failures(instance, run.dagster_run.run_id)[0] for run in runs_of(instance, name)[:1]]
    said = f"has failed {ATTEMPTS} times, and waits for a change or the nightly run."
    return " ".join([said, *causes])


def _changed_within(seconds: float, city: City, folders: Folders) -> bool:
    paths = [folders.cities_path / city.name / "city.toml", *paths_in(city)]
    try:
        return any(is_being_copied(path, seconds) for path in paths)
    except OSError:  # a file was renamed between the listing and the look at it
        return True


def _state(found: Survey, instance: dg.DagsterInstance) -> str:
    """A hash of all that decides what the UI should show of a city."""
    last = [record.dagster_run.run_id for record in runs_of(instance, found.name)[:1]]
    return fingerprint([found.state, found.stale, found.fault, last])
