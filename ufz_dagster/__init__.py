"""The wiring of ufz: assets, the warehouse, the refresh planner and the command line."""

from pkgutil import resolve_name
from typing import Any

__all__ = ["city_asset", "method"]
_HOMES = {"city_asset": "graph", "method": "registry"}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the light commands start at once."""
    if name not in _HOMES:
        raise AttributeError(name)
    return resolve_name(f"ufz_dagster.engine.{_HOMES[name]}:{name}")
