"""The assets, a file a stage. Importing the package declares them all, parents first."""

from importlib import import_module

from ufz_dagster.steps import STEPS

_STAGES = "layers parcels corpora cover features methods analyses zoning history studies report"
for _stage in _STAGES.split():
    import_module(f"{__name__}.{_stage}")

__all__ = ["STEPS"]
