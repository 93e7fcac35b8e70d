"""What must hold of a table before it is stored. A check returns its complaint, or None."""

import numpy as np
import shapely
from geopandas import GeoDataFrame
from pandas import Series

from ufz_core.geometry import MAX_LONGITUDE, METRES_PER_DEGREE, coordinates, overlaps

_TOLERATED_OVERLAP = 0.01  # of all parcels' area: surveyed parcels overlap by slivers
_LOST_POIS = 0.3  # of all
_MAJOR, _REMNANT = (
    0.03,
    0.2,
)  # a category of this share of all POIs, left with that share of its own
_CELL_M, _DISTRICT_CELLS, _DISTRICT_POIS = 250, 5, 50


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


def losses(old: GeoDataFrame, new: GeoDataFrame, *, tolerated: float = _LOST_POIS) -> list[str]:
    """What a POI dump lacks of another, beyond what a city's own change explains."""
    if len(new) < (1 - tolerated) * len(old):
        return [
            f"{1 - len(new) / len(old):.0%} of the POIs ({len(new):,} of {len(old):,} are left)"
        ]
    before = old.category_1.value_counts()
    after = new.category_1.value_counts().reindex(before.index, fill_value=0)
    gone = before[(before >= max(_MAJOR * len(old), 20)) & (after < _REMNANT * before)]
    lost = [
        f"the category {name!r} ({after[name]:,} of {n:,} are left)" for name, n in gone.items()
    ]
    return lost + _lost_district(coordinates(old), coordinates(new))


def _lost_district(old: np.ndarray, new: np.ndarray) -> list[str]:
    """The adjacent cells that had most POIs and have none now."""
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import cKDTree

    scale = METRES_PER_DEGREE / _CELL_M * np.array([np.cos(np.radians(np.median(old[:, 1]))), 1])
    had, has = (Series(np.floor(points * scale) @ [1, 1j]) for points in (old, new))
    emptied = had[~had.isin(has)].value_counts()
    if emptied.empty:
        return []
    if emptied.sum() == len(old):
        return ["every place that the other dump covers"]
    tree = cKDTree(np.c_[emptied.index.to_numpy().real, emptied.index.to_numpy().imag])
    _, patch = connected_components(tree.sparse_distance_matrix(tree, 1.5))
    worst = patch == np.bincount(patch, emptied).argmax()
    if worst.sum() < _DISTRICT_CELLS or (count := emptied[worst].sum()) < _DISTRICT_POIS:
        return []
    lon, lat = (tree.data[worst].mean(axis=0) + 0.5) / scale
    return [f"a whole district ({count:,} POIs around longitude {lon:.3f}, latitude {lat:.3f})"]
