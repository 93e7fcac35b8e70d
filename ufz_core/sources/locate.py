"""Where each row is: from geometry, WKT or coordinates in any CRS, to EPSG:4326."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import shapely
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import DataFrame, Series
from pyproj import CRS, Transformer

from ufz_core.errors import UfzError
from ufz_core.geometry import WGS84, in_threads
from ufz_core.settings import Source
from ufz_core.sources import columns, values
from ufz_core.sources.account import Layer
from ufz_core.sources.datums import TO_WGS84
from ufz_core.sources.reader import Raw

_CRS_IN_NAME = {
    "wgs|84|gps": WGS84,
    "gcj|gd|gaode|amap|高德|火星": "GCJ-02",
    "bd|baidu|百度": "BD-09",
}
_NEAR_DEGREES = 0.02


@dataclass
class _Found:
    places: ndarray  # geometries, or pairs of coordinates
    crs: str | None = None  # where the columns' names state one


def locate(raw: Raw, source: Source, rows: DataFrame) -> GeoDataFrame:
    """`rows`, which share the raw table's index, with their geometry. Those with none go."""
    rows, places, crs = _sound_places(raw, source, rows)
    shapes = shapely.points(places) if places.ndim == 2 else places
    if crs != WGS84 or shapely.has_z(shapes).any():
        shapes = shapely.transform(shapes, _to_wgs84(crs))
    return GeoDataFrame(rows, geometry=shapes, crs=WGS84)


def locate_points(raw: Raw, source: Source, rows: DataFrame) -> DataFrame:
    """Like `locate`, with `x` and `y` for a geometry. An area gives a point inside it."""
    rows, places, crs = _sound_places(raw, source, rows)
    if places.ndim == 1:
        areas = shapely.get_type_id(places) != shapely.GeometryType.POINT
        places[areas] = shapely.point_on_surface(shapely.make_valid(places[areas]))
        places = shapely.get_coordinates(places)
    x, y = in_threads(_to_wgs84(crs), places).T
    return rows.assign(x=x, y=y)


def _sound_places(raw: Raw, source: Source, rows: DataFrame) -> tuple[DataFrame, ndarray, str]:
    found = _shapes(raw, source)
    stated = source.crs or raw.crs or found.crs
    crs = stated or WGS84
    places = found.places[raw.frame.index.get_indexer(rows.index)]
    x0, y0, x1, y1 = [*places.T] * 2 if places.ndim == 2 else shapely.bounds(places).T
    x, y = np.maximum(abs(x0), abs(x1)), np.maximum(abs(y0), abs(y1))
    faults = {"no readable coordinates": ~np.isfinite(x + y), "at (0, 0)": x + y == 0}
    sound = ~np.logical_or(*faults.values())
    if sound.any() and _in_degrees(crs):
        faults["off the globe"] = off = sound & ((x > 180) | (y > 90))
        if off.sum() > sound.sum() / 2:
            raise _not_degrees(raw.name, np.median(x0[off]), np.median(y0[off]))
        sound &= ~off
        if stated is None:
            _refuse_china(raw, np.median(x0[sound]), np.median(y0[sound]))
    elif sound.any() and max(x[sound].max(), y[sound].max()) <= 180:
        raise UfzError(f"{raw.name} holds degrees, but {crs} is in metres or feet. Correct crs.")
    for reason, faulty in faults.items():
        raw.account.count(faulty, reason)
    raw.account.crs.add(crs if stated else f"{WGS84} (assumed)")
    return (rows, places, crs) if sound.all() else (rows[sound], places[sound], crs)


def _to_wgs84(crs: str) -> Callable[[ndarray], ndarray]:
    if crs in TO_WGS84:
        return TO_WGS84[crs]
    transformer = Transformer.from_crs(crs, WGS84, always_xy=True)
    return lambda points: np.column_stack(transformer.transform(*points.T))


def require_overlap(layer: Layer, boundary: GeoDataFrame) -> None:
    """Refuse a layer that lies somewhere else than the study area."""
    west, south, east, north = boundary.total_bounds + _NEAR_DEGREES * np.array([-1, -1, 1, 1])
    x0, y0, x1, y1 = shapely.bounds(layer.table.geometry.to_numpy()).T
    if ((x1 >= west) & (x0 <= east) & (y1 >= south) & (y0 <= north)).any():
        return
    swapped = ((y1 >= west) & (y0 <= east) & (x1 >= south) & (x0 <= north)).any()
    raise UfzError(
        f"{layer.account.origin} does not overlap the study area: it lies around "
        f"{np.median(x0):.2f}, {np.median(y0):.2f} and the area around "
        f"{(west + east) / 2:.2f}, {(south + north) / 2:.2f} (longitude, latitude). "
        + ("Its axes are swapped; set lon and lat." if swapped else "Check its path and crs.")
    )


def _shapes(raw: Raw, source: Source) -> _Found:
    large = not _in_degrees(source.crs or raw.crs or WGS84)
    if source.lon or source.lat:
        fix = "Name both lon and lat in city.toml"
        x = raw.need("longitude", columns.LON, source.lon, fix=fix)
        y = raw.need("latitude", columns.LAT, source.lat, fix=fix)
        return _points(x, y, large)
    shapes = raw.find("geometry", columns.GEOMETRY, source.geometry)
    if shapes is None and (pair := _coordinate_pair(raw, source.crs)):
        raw.account.columns |= {"longitude": pair[0], "latitude": pair[1]}
        return _points(raw.frame[pair[0]], raw.frame[pair[1]], large)
    if shapes is None:
        fix = "Name them with lon and lat, or geometry, in city.toml"
        shapes = raw.need("coordinate", columns.LOCATION, None, fix=fix)
    return _parse(shapes, large)


def _coordinate_pair(raw: Raw, crs: str | None) -> tuple[str, str] | None:
    """Two columns named alike but for the axis, such as `WGS84_lon` and `WGS84_lat`."""
    names = {columns.key(name): name for name in raw.frame.columns}
    pairs: dict[tuple[str, str], int] = {}
    for name in names:
        for lon, lat in zip(columns.LON, columns.LAT, strict=True):
            rest = name.replace(lon, "", 1)
            implied = _implied_crs(rest)
            twin = names.get(name.replace(lon, lat, 1))
            if rest == name or twin is None or (len(lon) == 1 and rest and not implied):
                continue
            # Best the pair in the CRS asked for, then a plain one, then one in any named CRS.
            ranks = [implied == (crs or WGS84), not rest and len(lon) > 1, not rest, implied, True]
            pairs.setdefault((names[name], twin), [bool(rank) for rank in ranks].index(True))
    best = [pair for pair, rank in pairs.items() if rank == min(pairs.values())]
    if len(best) > 1:
        choices = " or ".join(map("/".join, best))
        raise UfzError(f"{raw.name} has several coordinates: {choices}. Set lon and lat.")
    return best[0] if best else None


def _implied_crs(name: object) -> str | None:
    key = columns.key(name)
    return next((crs for hint, crs in _CRS_IN_NAME.items() if re.search(hint, key)), None)


def _points(x: Series, y: Series, large: bool) -> _Found:
    xs, ys = (values.numbers(axis, large=large).to_numpy() for axis in (x, y))
    return _Found(np.column_stack([xs, ys]), _implied_crs(x.name))


def _parse(cells: Series, large: bool) -> _Found:
    """Geometry from shapes, WKB, WKT, or pairs such as `116.4,39.9`."""
    present = cells.dropna()
    sample = present.iloc[0] if len(present) else None
    if isinstance(sample, shapely.Geometry | None):
        return _Found(cells.to_numpy(dtype=object, na_value=None))
    if isinstance(sample, bytes):
        return _Found(shapely.from_wkb(cells.to_numpy(na_value=None), on_invalid="fix"))
    words = values.text(cells).str.normalize("NFKC")
    if words.str.match(r"(?i)(?:srid=\d+;)?[a-z]+[ zm]*\(").any():
        wkt = words.str.replace(r"(?i)^srid=\d+;", "", regex=True)
        return _Found(shapely.from_wkt(wkt.to_numpy(object, na_value=None), on_invalid="fix"))
    pair = r"^[\[(\s]*(-?[\d.]+)[,;\s]+(-?[\d.]+)[\])\s]*$"
    first, second = (words.str.replace(pair, axis, regex=True) for axis in (r"\1", r"\2"))
    lat_first = columns.key(cells.name).startswith("lat")
    found = _points(second, first, large) if lat_first else _points(first, second, large)
    return replace(found, crs=_implied_crs(cells.name))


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
    names = set(map(columns.key, raw.frame.columns))
    if names & {"uid", "detailinfotag"}:
        likely = 'It looks like Baidu data: set crs = "BD-09"'
    elif names & {"fclass", "highway", "osmid", "categoriesprimary", "fsqplaceid"}:
        likely = 'It looks like open map data: set crs = "EPSG:4326"'
    else:
        likely = 'Most such files come from AMap or Tencent: set crs = "GCJ-02"'
    raise UfzError(
        f"{raw.name} lies in China and does not state its CRS, so it may be 500 m off. "
        f"{likely} in its section of city.toml. "
        "(AMap and Tencent use GCJ-02, Baidu BD-09, GPS and OSM EPSG:4326.)"
    )
