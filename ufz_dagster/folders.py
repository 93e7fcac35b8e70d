"""Where cities, the warehouse and Dagster's storage are."""

import os
from importlib import resources
from pathlib import Path


def cities_folder() -> Path:
    return _from_environment("UFZ_CITIES", Path("cities"))


def warehouse_folder() -> Path:
    return _from_environment("UFZ_WAREHOUSE", Path("warehouse"))


def prepare_dagster_home() -> Path:
    """Fix all three folders in the environment, where Dagster and its processes find them."""
    home = _from_environment("DAGSTER_HOME", warehouse_folder() / ".dagster")
    home.mkdir(parents=True, exist_ok=True)
    if not (settings := home / "dagster.yaml").exists():
        settings.write_bytes(resources.files("ufz_dagster").joinpath("dagster.yaml").read_bytes())
    os.environ["DAGSTER_HOME"] = str(home)
    os.environ["UFZ_CITIES"] = str(cities_folder())
    os.environ["UFZ_WAREHOUSE"] = str(warehouse_folder())
    return home


def _from_environment(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().resolve()
