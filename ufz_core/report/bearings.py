"""Water and main roads, by which a reader finds their way on the map."""

from typing import NamedTuple

import numpy as np
import shapely
from geopandas import GeoDataFrame
from numpy import ndarray

from ufz_core.geometry import LINE, POLYGON, parts_of, widened
from ufz_core.projection import near_extent

_MAIN_ROADS = ["motorway", "trunk", "primary"]
_MARGIN = 0.15  # of the map's size


class Bearings(NamedTuple):
    water: ndarray
    roads: ndarray


def bearings(zones: GeoDataFrame, land_cover: GeoDataFrame, roads: GeoDataFrame) -> Bearings:
    """Simplified, in and around metric `zones`."""
    margin = _MARGIN * np.ptp(zones.total_bounds.reshape(2, 2), axis=0).max()
    frame = shapely.box(*widened(zones.total_bounds, margin))

    def drawn(layer: GeoDataFrame, dimension: int) -> ndarray:
        shapes = near_extent(layer, zones, margin_m=margin).geometry.to_numpy()
        return parts_of(shapely.simplify(shapely.intersection(shapes, frame), 2), dimension)[0]

    lines = drawn(roads[roads.road_class.isin(_MAIN_ROADS) & ~roads.tunnel], LINE)
    merged = parts_of(np.array([shapely.line_merge(shapely.multilinestrings(lines))]), LINE)[0]
    return Bearings(drawn(land_cover[land_cover.cover == "water"], POLYGON), merged)
