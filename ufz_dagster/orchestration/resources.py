"""The folders, and the warehouse as the IO manager of ufz's assets and of users' own."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dagster as dg
import pandas as pd

from ufz_core.errors import UfzError
from ufz_core.tables import storable
from ufz_dagster.folders import broker_url, cities_folder, warehouse_folder
from ufz_dagster.orchestration.connections import kept_open
from ufz_dagster.orchestration.instance import CITY_TAG, PARTITIONS
from ufz_dagster.orchestration.mirror import mirror
from ufz_dagster.orchestration.runs import PLANNED_TAG
from ufz_dagster.surveys import survey
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.store import REPORT, Stamp, Stored
from ufz_dagster.warehouse.views import rebuild_views

CITIES = dg.DynamicPartitionsDefinition(name=PARTITIONS)


class Folders(dg.ConfigurableResource):
    """Where the cities and the warehouse are. By default, as the command line finds them."""

    cities: str | None = None
    warehouse: str | None = None

    @property
    def cities_path(self) -> Path:
        return Path(self.cities).resolve() if self.cities else cities_folder()

    @property
    def warehouse_path(self) -> Path:
        return Path(self.warehouse).resolve() if self.warehouse else warehouse_folder()


class WarehouseIOManager(dg.IOManager):
    """It takes and gives plain data frames. Those of several cities come with a `city` column."""

    def __init__(self, warehouse: Warehouse) -> None:
        self.warehouse = warehouse

    def handle_output(self, context: dg.OutputContext, obj: Any) -> None:
        if obj is None:
            return
        name = "_".join(context.asset_key.path)
        city = context.asset_partition_key if context.has_asset_partitions else None
        with as_failure():
            stored = (
                obj
                if isinstance(obj, Stored)
                else Stored(storable(obj, name), Stamp(context.run_id))
            )
            self.warehouse.write(name, city, stored)
        path = self.warehouse.path(name, city)
        context.add_output_metadata({"path": dg.MetadataValue.path(path)})
        if name == REPORT:
            logging.getLogger(__name__).info("the map is ready: %s", path)

    def load_input(self, context: dg.InputContext) -> Any:
        name = "_".join(context.asset_key.path)
        with as_failure():
            if not context.has_asset_partitions:
                return self.warehouse.load(name, None).content
            cities = context.asset_partition_keys
            if context.has_partition_key and len(cities) == 1:
                return self.warehouse.read(name, cities[0])
            built = [city for city in cities if self.warehouse.stamp(name, city)]
            if not built:
                raise UfzError(f"No city has a {name} table yet. Run one first.")
            tables = (self.warehouse.read(name, city).assign(city=city) for city in built)
            return pd.concat(tables, ignore_index=True)


@dg.io_manager(required_resource_keys={"folders"})
def warehouse_io_manager(context: dg.InitResourceContext) -> Any:
    """Typed GeoParquet in the warehouse. Runs on one city take turns."""
    folders, run = context.resources.folders, context.run
    warehouse = Warehouse(folders.warehouse_path)
    if broker_url():  # Celery's executor holds the lock, for as long as the run lasts
        if run and run.is_finished:
            raise dg.Failure("This step was left in the queue by a run that has ended.")
        yield WarehouseIOManager(warehouse)
        return
    with changing(warehouse, run), kept_open(context.instance):
        yield WarehouseIOManager(warehouse)
        if run and context.instance and CITY_TAG in run.tags and PLANNED_TAG not in run.tags:
            found = survey(folders.cities_path / run.tags[CITY_TAG], warehouse)
            mirror(context.instance, found, warehouse)  # a selection leaves stale what is below it


@contextmanager
def changing(warehouse: Warehouse, run: dg.DagsterRun | None) -> Iterator[None]:
    """Hold the lock of a run's city, and leave the views up to date."""
    warehouse.require_known_format()
    with warehouse.lock((run.tags if run else {}).get(CITY_TAG, "_no_city")):
        try:
            yield
        finally:
            rebuild_views(warehouse.root)


@contextmanager
def as_failure() -> Iterator[None]:
    """A user's mistake fails the step with its message, and is not tried again."""
    try:
        yield
    except (UfzError, OSError) as error:
        raise dg.Failure(str(error), allow_retries=False) from None
