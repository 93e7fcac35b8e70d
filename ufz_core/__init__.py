"""The science of ufz: typed functions on data frames. It never imports Dagster."""

from pkgutil import resolve_name
from typing import Any

__all__ = ["map_zones"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the light commands start at once."""
    if name not in __all__:
        raise AttributeError(name)
    return resolve_name(f"ufz_core.mapping:{name}")
