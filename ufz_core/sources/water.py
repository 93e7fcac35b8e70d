"""Water that holds streets and houses is land."""

import numpy as np
import shapely
from geopandas import GeoDataFrame, GeoSeries
from numpy import ndarray

from ufz_core.projection import near_extent, to_metric

_AFLOAT = ["houseboat", "floating_home", "boathouse", "boat", "ship", "stilt_house"]
_STEP_M = 25
_SHORE_M = 30  # quays, moorings and loosely drawn banks reach this far into true water
_GAP_M = 400  # the widest block between signs of land
_MIN_SIGNS = 10


def drained(
    cover: GeoDataFrame, streets: GeoDataFrame, boundary: GeoDataFrame
) -> tuple[GeoSeries, float]:
    """What is left of each water polygon that holds a settlement, and the square metres lost.

    Nothing is left of a polygon that is mostly settled.
    """
    area = to_metric(boundary)
    water = near_extent(cover[cover.cover == "water"], area).geometry
    left: dict[int, shapely.Geometry | None] = {}
    if len(water):
        houses = cover[(cover.cover == "building") & ~cover.kind.isin(_AFLOAT)]
        corners = shapely.get_coordinates(near_extent(streets, area).segmentize(_STEP_M).to_numpy())
        middles = near_extent(houses, area).centroid
        signs = shapely.STRtree(np.r_[shapely.points(corners), middles.to_numpy()])
        for row, shape in water.items():
            land = _settled(shape, signs.geometries[signs.query(shape, predicate="contains")])
            if land.area > shape.area / 2:
                left[row] = None
            elif land.area:
                left[row] = shape.difference(land)
    rest = GeoSeries(left, crs=area.crs)
    return rest.to_crs(cover.crs), water.loc[rest.index].area.sum() - rest.area.sum()


def _settled(water: shapely.Geometry, signs: ndarray) -> shapely.Geometry:
    """The part over which signs spread both ways. A single row is a causeway or a jetty."""
    if len(signs) >= _MIN_SIGNS:
        shore = water.boundary
        shapely.prepare(shore)
        signs = signs[~shapely.dwithin(shore, signs, _SHORE_M)]
    if len(signs) < _MIN_SIGNS:
        return shapely.Polygon()
    cells = np.unique((shapely.get_coordinates(signs) / _STEP_M).round(), axis=0) * _STEP_M
    reach = shapely.union_all(shapely.buffer(shapely.points(cells), _GAP_M / 2, quad_segs=4))
    core = reach.buffer(-_GAP_M / 2 - _STEP_M)
    return core.buffer(2 * _STEP_M + _SHORE_M, join_style="mitre").intersection(water)
