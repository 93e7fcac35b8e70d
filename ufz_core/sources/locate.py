"""Where each row is: from geometry, WKT or coordinates in any CRS, to EPSG:4326."""

from collections.abc import Callable

import numpy as np
import shapely
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import DataFrame
from pyproj import CRS, Transformer

from ufz_core.errors import UfzError
from ufz_core.geometry import in_threads, meets_box, widened
from ufz_core.projection import MAX_LONGITUDE, WGS84, unwrapped, unwrapped_longitudes
from ufz_core.settings import Source
from ufz_core.sources.account import Layer
from ufz_core.sources.datums import TO_WGS84
from ufz_core.sources.places import find_places
from ufz_core.sources.reader import Raw
from ufz_core.sources.vendors import recognise

_NEAR_DEGREES = 0.02


def locate(raw: Raw, source: Source, rows: DataFrame) -> GeoDataFrame:
    """`rows`, which share the raw table's index, with their geometry. Those with none go."""
    rows, places, crs = _sound_places(raw, source, rows)
    shapes = shapely.points(places) if places.ndim == 2 else places
    if crs != WGS84 or shapely.has_z(shapes).any():
        shapes = shapely.transform(shapes, _to_wgs84(crs))
    return GeoDataFrame(rows, geometry=unwrapped(shapes), crs=WGS84)


def locate_points(raw: Raw, source: Source, rows: DataFrame) -> DataFrame:
    """Like `locate`, with `x` and `y` for a geometry. An area gives a point inside it."""
    rows, places, crs = _sound_places(raw, source, rows)
    if places.ndim == 1:
        areas = shapely.get_type_id(places) != shapely.GeometryType.POINT
        places[areas] = shapely.point_on_surface(shapely.make_valid(places[areas]))
        places = shapely.get_coordinates(places)
    x, y = in_threads(_to_wgs84(crs), places).T
    return rows.assign(x=unwrapped_longitudes(x), y=y)


def _sound_places(raw: Raw, source: Source, rows: DataFrame) -> tuple[DataFrame, ndarray, str]:
    found = find_places(raw, source, large=not _in_degrees(source.crs or raw.crs or WGS84))
    stated = source.crs or raw.crs or found.crs
    crs = stated or WGS84
    places = found.places[raw.frame.index.get_indexer(rows.index)]
    x0, y0, x1, y1 = [*places.T] * 2 if places.ndim == 2 else shapely.bounds(places).T
    x, y = np.maximum(abs(x0), abs(x1)), np.maximum(abs(y0), abs(y1))
    faults = {"no readable coordinates": ~np.isfinite(x + y), "at (0, 0)": x + y == 0}
    sound = ~np.logical_or(*faults.values())
    if sound.any() and _in_degrees(crs):
        faults["off the globe"] = off = sound & ((x > MAX_LONGITUDE) | (y > 90))
        if off.sum() > sound.sum() / 2:
            raise _not_degrees(raw.name, np.median(x0[off]), np.median(y0[off]))
        sound &= ~off
        if stated is None:
            _refuse_china(raw, np.median(x0[sound]), np.median(y0[sound]))
    elif sound.any() and max(x[sound].max(), y[sound].max()) <= 180:
        raise UfzError(f"{raw.name} holds degrees, but {crs} is in metres or feet. Correct crs.")
    for reason, faulty in faults.items():
        raw.account.count(faulty, reason)
        remedy = "Set lon and lat, or geometry, and crs"
        raw.account.hint(reason, found.cells.loc[rows.index[faulty][:1_000]], remedy)
    raw.account.crs.add(crs if stated else f"{WGS84} (assumed)")
    return (rows, places, crs) if sound.all() else (rows[sound], places[sound], crs)


def _to_wgs84(crs: str) -> Callable[[ndarray], ndarray]:
    if crs in TO_WGS84:
        return TO_WGS84[crs]
    transformer = Transformer.from_crs(crs, WGS84, always_xy=True)
    return lambda points: np.column_stack(transformer.transform(*points.T))


def require_overlap(layer: Layer, boundary: GeoDataFrame) -> None:
    """Refuse a layer that lies somewhere else than the study area."""
    west, south, east, north = box = widened(boundary.total_bounds, _NEAR_DEGREES)
    bounds = shapely.bounds(layer.table.geometry.to_numpy())
    if meets_box(bounds, box).any():
        return
    swapped = meets_box(bounds[:, [1, 0, 3, 2]], box).any()
    raise UfzError(
        f"{layer.account.origin} does not overlap the study area: it lies around "
        f"{np.median(bounds[:, 0]):.2f}, {np.median(bounds[:, 1]):.2f} and the area around "
        f"{(west + east) / 2:.2f}, {(south + north) / 2:.2f} (longitude, latitude). "
        + (
            "Its axes are swapped; set lon and lat, or lat_first."
            if swapped
            else "Check its path and crs."
        )
    )


def _in_degrees(crs: str) -> bool:
    return crs in TO_WGS84 or CRS(crs).is_geographic


def _not_degrees(file: str, x: float, y: float) -> UfzError:
    if abs(x) <= 90 and abs(y) <= 180:
        return UfzError(
            f"{file} has its axes swapped: {x:.2f}, {y:.2f} is latitude, longitude. "
            "Name the right columns with lon and lat in city.toml."
        )
    return UfzError(
        f"{file} holds metres or feet, not degrees ({x:.0f}, {y:.0f}). "
        'Set its projection in city.toml, like crs = "EPSG:32633".'
    )


def _refuse_china(raw: Raw, lon: float, lat: float) -> None:
    from pyrosm.data.countries import country_codes

    if not (73 < lon < 136 and 17 < lat < 54) or country_codes(lon, lat)[0] != "CN":
        return
    vendor = recognise(raw.frame.columns)
    likely = f'It looks like data from {vendor.name}: set crs = "{vendor.crs}"'
    if vendor.name is None:
        likely = 'Most such files come from AMap or Tencent: set crs = "GCJ-02"'
    raise UfzError(
        f"{raw.name} lies in China and does not state its CRS, so it may be 500 m off. "
        f"{likely} in its section of city.toml. "
        "(AMap and Tencent use GCJ-02, Baidu BD-09, GPS and OSM EPSG:4326.)"
    )
