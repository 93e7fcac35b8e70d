"""Where cities, the warehouse, Dagster's storage and Celery's broker are."""

import os
from pathlib import Path


def cities_folder() -> Path:
    return _from_environment("UFZ_CITIES", Path("cities"))


def warehouse_folder() -> Path:
    return _from_environment("UFZ_WAREHOUSE", Path("warehouse"))


def broker_url() -> str | None:
    """Where Celery's broker is, if steps are to run on its workers."""
    return os.environ.get("UFZ_BROKER") or None


def pin_folders() -> Path:
    """Fix all three folders in the environment, where Dagster and its processes find them, and
    return Dagster's."""
    home = _from_environment("DAGSTER_HOME", warehouse_folder() / ".dagster")
    os.environ["DAGSTER_HOME"] = str(home)
    os.environ["UFZ_CITIES"] = str(cities_folder())
    os.environ["UFZ_WAREHOUSE"] = str(warehouse_folder())
    return home


def _from_environment(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().resolve()
