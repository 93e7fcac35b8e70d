"""The assets, a file a stage. Importing the package declares them all, parents first."""

from importlib import import_module

from ufz_dagster.steps import STEPS

for _stage in "layers parcels corpora cover methods analyses zoning studies report".split():
    import_module(f"{__name__}.{_stage}")

__all__ = ["STEPS"]
