"""Between degrees, in which tables are stored, and metres, in which they are measured."""

from collections import deque
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import shapely
from geopandas import GeoDataFrame, GeoSeries
from numpy import ndarray
from pandas import Index
from pyproj import CRS, Geod, Transformer

from ufz_core.errors import UfzError
from ufz_core.geometry import POLYGON, coordinates, meets_box, repaired, widened

WGS84 = "EPSG:4326"
METRES_PER_DEGREE = 111_320.0
MAX_LONGITUDE = 190  # see `unwrapped_longitudes`
_SCALE_ERROR = 0.003  # UTM has a third of it, and Web Mercator 55% at 50° north
_WORTH_KEEPING = 5_000  # shapes


class _Projected(NamedTuple):
    transformer: Transformer
    ids: Index
    sources: ndarray  # held, so that no other shape can take one of their ids
    shapes: ndarray


_RECENT: deque[_Projected] = deque(maxlen=4)


def to_metric(frame: GeoDataFrame) -> GeoDataFrame:
    """The frame in the UTM zone of its middle, unless its CRS is in true metres there already."""
    if frame.crs is None:
        raise UfzError("A GeoDataFrame has no CRS. Give it one with set_crs.")
    middle = frame.total_bounds.reshape(2, 2).mean(axis=0)
    if frame.crs.is_geographic and np.ptp(frame.total_bounds[::2]) > 180:
        middle = shapely.total_bounds(unwrapped(frame.geometry.to_numpy())).reshape(2, 2).mean(0)
    return project(frame, _metric_crs(frame.crs, *middle))


@lru_cache
def _metric_crs(crs: CRS, x: float, y: float) -> CRS:
    corner = GeoSeries.from_xy([x, x + 1, x], [y, y, y + 1], crs=crs).to_crs(WGS84)
    if crs.is_projected:
        lon, lat = corner.x.to_numpy(), corner.y.to_numpy()
        *_, metres = Geod(ellps="WGS84").inv(lon[[0, 0]], lat[[0, 0]], lon[1:], lat[1:])
        if np.allclose(metres, 1, atol=_SCALE_ERROR):
            return crs
    zone = int((corner.x[0] + 180) % 360 // 6) + 1
    return CRS.from_epsg((32600 if corner.y[0] >= 0 else 32700) + zone)


def project(frame: GeoDataFrame, crs: Any) -> GeoDataFrame:
    """The frame in another CRS. Rounding can make a ring touch itself, which is mended."""
    if frame.crs == crs:
        return frame
    target = CRS.from_user_input(crs)
    transformer = _transformer(frame.crs, target)
    sources = frame.geometry.to_numpy()
    if target.is_geographic:
        shapes = _mended(unwrapped(_transformed(sources, transformer)))
    else:
        shapes = _projected_once(sources, transformer)
    return frame.set_geometry(
        GeoSeries(shapes, frame.index, target, name=frame.geometry.name), crs=target
    )


def _projected_once(sources: ndarray, transformer: Transformer) -> ndarray:
    """Most stages project the same few layers. Shapes never change, so the latest are reused."""
    ids = np.fromiter(map(id, sources), np.int64, len(sources))
    shapes, is_new = np.empty(len(sources), object), np.ones(len(sources), bool)
    for recent in list(_RECENT):
        if recent.transformer is transformer:
            place = recent.ids.get_indexer(ids)
            shapes[place >= 0], is_new[place >= 0] = recent.shapes[place[place >= 0]], False
    shapes[is_new] = _mended(_transformed(sources[is_new], transformer))
    if is_new.sum() >= _WORTH_KEEPING:
        kept = is_new & ~Index(ids).duplicated()
        _RECENT.append(_Projected(transformer, Index(ids[kept]), sources[kept], shapes[kept]))
    return shapes


def _transformed(shapes: ndarray, transformer: Transformer) -> ndarray:
    return shapely.transform(shapes, transformer.transform, interleaved=False)


def _mended(shapes: ndarray) -> ndarray:
    areas = shapely.get_dimensions(shapes) == POLYGON
    shapes[areas] = repaired(shapes[areas])
    return shapes


@lru_cache
def _transformer(source: CRS, target: CRS) -> Transformer:
    return Transformer.from_crs(source, target, always_xy=True)


def unwrapped_longitudes(longitudes: ndarray) -> ndarray:
    """Those of a town that crosses 180° run on past it, so that the town stays in one piece."""
    near = longitudes[(abs(longitudes) > 179) & (abs(longitudes) < 180)]
    crosses = (near > 0).any() and (near < 0).any()
    return (
        np.where(longitudes < MAX_LONGITUDE - 360, longitudes + 360, longitudes)
        if crosses
        else longitudes
    )


def unwrapped(shapes: ndarray) -> ndarray:
    """Shapes in degrees, with `unwrapped_longitudes`."""
    west, _, east, _ = shapely.total_bounds(shapes) if len(shapes) else np.zeros(4)
    if not east - west > 358:
        return shapes
    return shapely.transform(shapes, lambda xy: np.c_[unwrapped_longitudes(xy[:, 0]), xy[:, 1]])


def near_extent(
    layer: GeoDataFrame, area: GeoDataFrame, *, margin_m: float = 2_000
) -> GeoDataFrame:
    """The rows of `layer` in or near the box of a metric `area`, in its CRS and with their index.

    Rows farther off are left out first, since no local projection is sound there.
    """
    box = shapely.box(*widened(area.total_bounds, margin_m)).segmentize(5_000)
    box = project(GeoDataFrame(geometry=[box], crs=area.crs), layer.crs).total_bounds
    bounds = shapely.bounds(layer.geometry.to_numpy())
    near = meets_box(bounds, box, turn=360 if layer.crs.is_geographic else 0)
    return project(layer[near], area.crs)


def centres_of(parcels: GeoDataFrame) -> ndarray:
    """Each parcel's centroid, in metres."""
    return coordinates(to_metric(parcels))
