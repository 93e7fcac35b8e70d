"""Steps as Dagster assets, and the warehouse as their IO manager."""

import inspect
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import dagster as dg

from ufz_core.city import load_city
from ufz_core.errors import UfzError
from ufz_dagster.folders import broker_url, cities_folder, warehouse_folder
from ufz_dagster.instance import CITY_TAG, PARTITIONS
from ufz_dagster.planner import targets
from ufz_dagster.previews import metadata_of
from ufz_dagster.steps import STUDY, Step
from ufz_dagster.views import rebuild_views
from ufz_dagster.warehouse import Stored, Warehouse

CITIES = dg.DynamicPartitionsDefinition(name=PARTITIONS)
_TO_ZONES = targets(["zones"])
warnings.filterwarnings("ignore", "Specifying a partitions_def on an AssetCheckSpec")


def as_asset(step: Step) -> dg.AssetsDefinition:
    checks = {check.__name__: check for check in step.checks}

    @dg.asset(
        name=step.name,
        description=step.description,
        group_name=step.group,
        code_version=str(step.version),
        # Loaded below: as inputs, each would cost Dagster more than most steps take.
        deps=list(step.parents.values()),
        op_tags={"dagster/priority": _priority(step)},
        partitions_def=CITIES,
        check_specs=[
            dg.AssetCheckSpec(
                name,
                asset=step.name,
                description=inspect.getdoc(check),
                blocking=True,
                partitions_def=CITIES,
            )
            for name, check in checks.items()
        ],
    )
    def asset(context: dg.AssetExecutionContext) -> Any:
        logging.getLogger(__name__).info(step.name)
        with _as_failure():
            city = load_city(cities_folder() / context.partition_key)
            warehouse = Warehouse(warehouse_folder())
            parents = {name: warehouse.load(name, city.name) for name in step.parents.values()}
            stored = step.run(city, parents, warehouse)
            complaints = step.complaints(stored.content, city, parents, warehouse)
        # A table that fails a check is never stored, so it can never count as fresh.
        if not any(complaints.values()):
            yield dg.Output(stored, metadata=metadata_of(step.name, stored))
        for name, complaint in complaints.items():
            yield dg.AssetCheckResult(check_name=name, passed=not complaint, description=complaint)
        if any(complaints.values()):
            raise dg.Failure(" ".join(filter(None, complaints.values())), allow_retries=False)

    return asset


def _priority(step: Step) -> int:
    """Zones first and studies late. What shows the studies comes after them."""
    if step.optional:
        return -2
    return 1 if step.name in _TO_ZONES else -1 if step.group == STUDY else 0


class WarehouseIOManager(dg.IOManager):
    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse = warehouse

    def handle_output(self, context: dg.OutputContext, obj: Stored) -> None:
        name, city = context.asset_key.path[-1], context.asset_partition_key
        with _as_failure():
            self.warehouse.write(name, city, obj)
        context.add_output_metadata(
            {"path": dg.MetadataValue.path(self.warehouse.path(name, city))}
        )

    def load_input(self, context: dg.InputContext) -> Stored:
        with _as_failure():
            return self.warehouse.load(context.asset_key.path[-1], context.asset_partition_key)


@dg.io_manager
def warehouse_io_manager(context: dg.InitResourceContext) -> Any:
    """Typed GeoParquet under UFZ_WAREHOUSE. Runs on one city take turns."""
    with nullcontext() if broker_url() else changing(context.run):  # Celery's executor does this
        yield WarehouseIOManager(Warehouse(warehouse_folder()))


@contextmanager
def changing(run: dg.DagsterRun | None) -> Iterator[None]:
    """Hold the lock of a run's city, and leave the views up to date."""
    warehouse = Warehouse(warehouse_folder())
    warehouse.require_known_format()
    with warehouse.lock((run.tags if run else {}).get(CITY_TAG, "_no_city")):
        try:
            yield
        finally:
            rebuild_views(warehouse.root)


@contextmanager
def _as_failure() -> Iterator[None]:
    try:
        yield
    except (UfzError, OSError) as error:
        raise dg.Failure(str(error), allow_retries=False) from None
