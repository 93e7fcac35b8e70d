"""What `ufz status` says and what `ufz remove` does."""

from collections.abc import Iterator

import dagster as dg

from ufz_core.city import load_city
from ufz_core.errors import UfzError
from ufz_dagster.cli.summaries import held_back
from ufz_dagster.folders import cities_folder
from ufz_dagster.orchestration.instance import CITY_TAG, PARTITIONS, failures, open_instance
from ufz_dagster.planner import stale_assets, targets
from ufz_dagster.runner import turn_of
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.views import rebuild_views

_LISTED = 6


def status_lines(names: list[str], warehouse: Warehouse) -> Iterator[str]:
    with open_instance() as instance:
        for name in names:
            try:
                yield from _city_lines(name, warehouse, instance)
            except (UfzError, OSError) as error:
                yield f"{name}: broken\n  {error}"


def remove_city(name: str, warehouse: Warehouse) -> None:
    with open_instance() as instance, turn_of(name, warehouse):
        warehouse.remove(name)
        instance.delete_dynamic_partition(PARTITIONS, name)
        rebuild_views(warehouse.root)


def _city_lines(name: str, warehouse: Warehouse, instance: dg.DagsterInstance) -> Iterator[str]:
    if warehouse.removal_mark(name).exists():
        yield f"{name}: removed; `ufz run {name}` brings it back"
        return
    city = load_city(cities_folder() / name)
    stale, busy = stale_assets(city, warehouse, targets()), warehouse.is_busy(name)
    runs = instance.get_runs(dg.RunsFilter(tags={CITY_TAG: name}), limit=1)
    calm = (dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.QUEUED, dg.DagsterRunStatus.STARTING)
    failed = [run for run in runs if stale and not busy and run.status not in calm]
    state = "running" if busy else "failed" if failed else "stale" if stale else "up to date"
    yield f"{name}: {state}"
    if city.dump:
        stamp, newest = warehouse.stamp("pois", name), city.dump
        in_use = stamp.notes.get("dump") if stamp else None
        yield f"  dump: {in_use or 'none yet'}" + (
            "" if in_use == newest else f" ({newest} is waiting)"
        )
    if stale:
        more = f" and {len(stale) - _LISTED} more" if len(stale) > _LISTED else ""
        yield f"  stale: {', '.join(stale[:_LISTED])}{more}"
    yield from (f"  {error}" for run in failed for error in failures(instance, run.run_id))
    yield from held_back(name, warehouse)
