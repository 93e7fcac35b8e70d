"""Which parcel each point belongs to."""

import numpy as np
import shapely
from geopandas import GeoDataFrame
from numpy import ndarray
from pyproj import CRS

from ufz_core.activities import Additions, activities_of
from ufz_core.errors import UfzError
from ufz_core.geometry import holder_of
from ufz_core.projection import near_extent, project, to_metric

_ROAD_SPACE_M = 100  # a dual carriageway at the arterial scale is about this wide


def assign_pois(
    parcels: GeoDataFrame,
    pois: GeoDataFrame,
    boundary: GeoDataFrame,
    additions: Additions | None = None,
) -> GeoDataFrame:
    """The POIs in and around the study area, each with its activity and the parcel it is in or, in
    road space, nearest to. Those outside the area have no parcel, but still count as neighbours."""
    metric = to_metric(parcels)
    near = near_extent(pois, metric)
    points = near.geometry.to_numpy()
    parcel = parcel_of(points, metric, may_snap=inside(points, boundary, metric.crs))
    if (parcel < 0).all():
        raise UfzError("No POI lies in any parcel. Check the path and crs under [pois].")
    ids = parcels.parcel_id.array.take(parcel, allow_fill=True)
    return pois.loc[near.index].assign(parcel_id=ids, activity=activities_of(near, additions))


def inside(points: ndarray, boundary: GeoDataFrame, crs: CRS) -> ndarray:
    """Which points, given in `crs`, lie in the study area."""
    area = project(boundary, crs).union_all()
    shapely.prepare(area)
    return shapely.intersects(area, points)


def parcel_of(
    points: ndarray,
    parcels: GeoDataFrame,
    *,
    may_snap: ndarray | bool = True,
    within_m: float | None = _ROAD_SPACE_M,
) -> ndarray:
    """The position of each point's parcel, or -1. A tie goes to the first parcel."""
    shapes = parcels.geometry.to_numpy()
    found = holder_of(points, shapes)
    outside = np.flatnonzero((found < 0) & may_snap)
    point, parcel = shapely.STRtree(shapes).query_nearest(points[outside], within_m)
    found[outside[point]] = len(shapes)
    np.minimum.at(found, outside[point], parcel)
    return found
