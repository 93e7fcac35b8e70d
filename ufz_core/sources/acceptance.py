"""Whether a layer that was read may be used."""

from geopandas import GeoDataFrame

from ufz_core.settings import Source
from ufz_core.sources.account import Layer
from ufz_core.sources.locate import require_overlap
from ufz_core.tables import Noted


def accounted(layer: Layer, source: Source, boundary: GeoDataFrame | None = None) -> Noted:
    """A layer with its account as notes, unless it looks misread."""
    if not source.accept_losses:
        layer.account.require_most()
    if boundary is not None and len(layer.table):
        require_overlap(layer, boundary)
    return Noted(layer.table, layer.account.notes())
