"""The assets, a file a stage. Importing the package declares them and those of any plugins."""

from importlib import import_module
from pkgutil import iter_modules

from ufz_dagster.engine.graph import STEPS, assemble
from ufz_dagster.engine.plugins import import_plugins

__all__ = ["STEPS"]

for _stage in iter_modules(__path__):
    import_module(f"{__name__}.{_stage.name}")
import_plugins()
assemble()
