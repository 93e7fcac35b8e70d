"""What `ufz status` says and what `ufz remove` does."""

from collections.abc import Iterator
from contextlib import ExitStack

import dagster as dg

from ufz_core.errors import UfzError
from ufz_dagster.folders import cities_folder
from ufz_dagster.orchestration.instance import open_instance
from ufz_dagster.orchestration.mirror import forget
from ufz_dagster.orchestration.runs import failures, runs_of, was_cancelled
from ufz_dagster.runner import turn_of
from ufz_dagster.surveys import survey
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.views import rebuild_views

_LISTED = 6
_CALM = (dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.QUEUED, dg.DagsterRunStatus.STARTING)


def status_lines(names: list[str], warehouse: Warehouse) -> Iterator[str]:
    warehouse.require_known_format()
    with ExitStack() as stack:
        try:
            instance = stack.enter_context(open_instance())
        except (UfzError, OSError) as error:  # the tables still tell what is stale
            instance = None
            yield f"Failed runs cannot be shown: {error}"
        for name in names:
            yield from _city_lines(name, warehouse, instance)


def remove_city(name: str, warehouse: Warehouse) -> None:
    with open_instance() as instance, turn_of(name, warehouse):
        warehouse.remove(name)
        forget(instance, name)
        rebuild_views(warehouse.root)


def _city_lines(
    name: str, warehouse: Warehouse, instance: dg.DagsterInstance | None
) -> Iterator[str]:
    if warehouse.removal_mark(name).exists():
        yield f"{name}: removed; `ufz run {name}` brings it back"
        return
    found = survey(cities_folder() / name, warehouse)
    if found.city is None:
        yield f"{name}: broken\n  {found.fault}"
        return
    stale, busy = found.stale, warehouse.is_busy(name)
    state, errors = "running" if busy else "stale" if stale else "up to date", []
    if instance and state == "stale" and (runs := runs_of(instance, name)):
        last = runs[0].dagster_run
        errors = [] if last.status in _CALM else failures(instance, last.run_id)
        state = "failed" if errors and not was_cancelled(last) else state
    yield f"{name}: {state}"
    if newest := found.city.dump:
        waiting = "" if found.dump == newest else f" ({newest} is waiting)"
        yield f"  dump: {found.dump or 'none yet'}{waiting}"
    if stale:
        more = f" and {len(stale) - _LISTED} more" if len(stale) > _LISTED else ""
        yield f"  stale: {', '.join(stale[:_LISTED])}{more}"
    yield from (f"  {line}" for line in [*errors, *found.remarks])
