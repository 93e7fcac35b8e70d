"""The Dagster instance that the command line and the UI share, and the runs recorded in it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path

import dagster as dg
from sqlalchemy.exc import DBAPIError

from ufz_core.errors import UfzError
from ufz_dagster.folders import cities_folder, pin_folders, warehouse_folder
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.files import replacing

PARTITIONS, CITY_TAG = "city", "dagster/partition"


@contextmanager
def open_instance() -> Iterator[dg.DagsterInstance]:
    """The instance, with every city as a partition."""
    warehouse = Warehouse(warehouse_folder())
    warehouse.require_known_format()
    try:
        with warehouse.lock("_instance"):  # two processes must not both create its tables
            _furnish(pin_folders())
            instance = dg.DagsterInstance.get()
            instance.add_dynamic_partitions(PARTITIONS, warehouse.active_cities(cities_folder()))
        with instance:
            yield instance
    except (DBAPIError, sqlite3.Error) as error:
        cause = str(error).splitlines()[0]
        raise UfzError(f"Dagster cannot keep its records: {cause}. Is the disk full?") from None


def _furnish(home: Path) -> None:
    """A new home is made aside, since Dagster cannot open databases that a kill left half made."""
    settings = resources.files("ufz_dagster").joinpath("dagster.yaml").read_bytes()
    if not home.exists():
        with replacing(home) as draft:
            draft.mkdir()
            (draft / "dagster.yaml").write_bytes(settings)
            dg.DagsterInstance.from_config(str(draft)).dispose()
    elif not (home / "dagster.yaml").exists():
        (home / "dagster.yaml").write_bytes(settings)


def failures(instance: dg.DagsterInstance, run_id: str) -> list[str]:
    """Why a run did not succeed."""
    errors = []
    for entry in instance.all_logs(run_id, dg.DagsterEventType.STEP_FAILURE):
        failure = entry.get_dagster_event().step_failure_data
        known = failure.user_failure_data
        cause = known.description if known else failure.error and failure.error.to_string()
        errors.append(f"{entry.step_key}: {cause}")
    return errors or ["the run was interrupted; the next one finishes it"]
