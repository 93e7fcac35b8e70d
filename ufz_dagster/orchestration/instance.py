"""The Dagster instance that the command line and the UI share."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import resources
from pathlib import Path

import dagster as dg
from sqlalchemy.exc import DBAPIError

from ufz_core.errors import UfzError
from ufz_dagster.folders import cities_folder, pin_folders, warehouse_folder
from ufz_dagster.warehouse import Warehouse
from ufz_dagster.warehouse.files import replacing

PARTITIONS, CITY_TAG = "city", "dagster/partition"
# What 0.1.0 put in `dagster.yaml`, which discards the sensors' logs, and what replaces it.
_NO_LOGS = b"dagster._core.storage.noop_compute_log_manager\n  class: NoOpComputeLogManager"
_TICK_LOGS = b"ufz_dagster.orchestration.tick_logs\n  class: TickLogs"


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
        raise UfzError(_fault(error)) from None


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
    elif home.parent == warehouse_folder() and _NO_LOGS in (home / "dagster.yaml").read_bytes():
        with replacing(home / "dagster.yaml") as draft:
            draft.write_bytes((home / "dagster.yaml").read_bytes().replace(_NO_LOGS, _TICK_LOGS))


def _fault(error: Exception) -> str:
    for file in sorted(pin_folders().glob("[hs]*/**/*.db"), key=lambda file: len(file.name)):
        try:
            with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as database:
                is_damaged = database.execute("PRAGMA quick_check").fetchone() != ("ok",)
        except sqlite3.Error as problem:
            is_damaged = not isinstance(problem, sqlite3.OperationalError)
        if is_damaged:
            return (
                f"{file} is damaged. Stop `ufz ui` and delete it. It holds Dagster's records of "
                "past runs, and no table."
            )
    cause = str(error).splitlines()[0]
    return f"Dagster cannot keep its records: {cause}. Is the disk full or read-only?"
