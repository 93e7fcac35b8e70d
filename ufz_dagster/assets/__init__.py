"""The assets, a file a stage. Importing the package declares them all, parents first."""

# isort: off
from ufz_dagster.assets import layers, parcels, corpora, methods, zoning, report

# isort: on
from ufz_dagster.steps import STEPS

__all__ = ["STEPS", "corpora", "layers", "methods", "parcels", "report", "zoning"]
