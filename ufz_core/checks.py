"""What must hold of a table before it is stored. A check returns what is wrong, or None."""

import shapely
from geopandas import GeoDataFrame

from ufz_core.geometry import overlaps
from ufz_core.projection import MAX_LONGITUDE

_TOLERATED_OVERLAP = 0.01  # of all parcels' area: surveyed parcels overlap by slivers


def on_the_globe(table: GeoDataFrame) -> str | None:
    """Every row has a geometry within the range of longitude and latitude."""
    bounds = abs(shapely.bounds(table.geometry.to_numpy()))
    if wrong := (~(bounds <= [MAX_LONGITUDE, 90] * 2).all(axis=1)).sum():
        return f"{wrong:,} rows do not lie on the globe. Check the layer's crs."
    return None


def valid_shapes(table: GeoDataFrame) -> str | None:
    """Every parcel is a valid polygon."""
    shapes = table.geometry.to_numpy()
    if wrong := (~shapely.is_valid(shapes) | (shapely.area(shapes) == 0)).sum():
        return f"{wrong:,} parcels are no valid polygons."
    return None


def distinct_ids(table: GeoDataFrame) -> str | None:
    """No two parcels have one id."""
    repeated = table.parcel_id[table.parcel_id.duplicated()]
    if len(repeated):
        return f"Several parcels have the id or shape of {repeated.iloc[0]}. Remove the repeats."
    return None


def no_overlaps(table: GeoDataFrame) -> str | None:
    """Parcels do not overlap."""
    shapes = table.geometry.to_numpy()
    one, other, shared = overlaps(shapes, least=0)
    if shared.sum() > _TOLERATED_OVERLAP * shapely.area(shapes).sum():
        worst = table.parcel_id.iloc[[one[shared.argmax()], other[shared.argmax()]]]
        return f"Parcels overlap, most of all {' and '.join(worst)}. Give each place one parcel."
    return None
