"""Which columns say where a row is, and what their cells spell."""

import json
import re
from typing import NamedTuple

import numpy as np
import shapely
from numpy import ndarray
from pandas import Series

from ufz_core.errors import UfzError
from ufz_core.projection import WGS84
from ufz_core.settings import Source
from ufz_core.sources import columns, values
from ufz_core.sources.reader import Raw

_CRS_IN_NAME = {
    "wgs|84|gps": WGS84,
    "gcj|gd|gaode|amap|高德|火星": "GCJ-02",
    "bd|baidu|百度": "BD-09",
}


class Places(NamedTuple):
    places: ndarray  # geometries, or pairs of coordinates
    cells: Series  # as the file has them
    crs: str | None = None  # where the cells or their columns' names state one


def find_places(raw: Raw, source: Source, *, large: bool) -> Places:
    """Coordinates are `large` where they are in metres or feet."""
    if source.lon or source.lat:
        fix = "Name both lon and lat in city.toml"
        x = raw.need("longitude", columns.LON, source.lon, fix=fix)
        y = raw.need("latitude", columns.LAT, source.lat, fix=fix)
        return Places(_numbers(x, y, large), x, _implied_crs(x.name))
    cells = raw.find("geometry", columns.GEOMETRY, source.geometry)
    shapes = None if cells is None else _shapes(cells)
    if shapes is None and not source.geometry and (pair := _coordinate_pair(raw, source.crs)):
        raw.account.columns.pop("geometry", None)
        named = source.model_copy(update={"lon": pair[0], "lat": pair[1]})
        return find_places(raw, named, large=large)
    if cells is None:
        fix = "Name them with lon and lat, or geometry, in city.toml"
        shapes = _shapes(cells := raw.need("coordinate", columns.LOCATION, None, fix=fix))
    return shapes or _pairs(raw, cells, source.lat_first, large)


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


def _numbers(x: Series, y: Series, large: bool) -> ndarray:
    return np.column_stack([values.numbers(axis, large=large) for axis in (x, y)])


def _shapes(cells: Series) -> Places | None:
    """Geometry from shapes, GeoJSON, WKB or WKT. PostGIS adds the CRS to the last two."""
    objects, srid = cells.to_numpy(dtype=object, na_value=None), 0
    sample = next((cell for cell in objects if cell is not None and cell != ""), None)
    if isinstance(sample, shapely.Geometry):
        shapes = objects
    elif isinstance(sample, dict):
        texts = [json.dumps(cell) if isinstance(cell, dict) else None for cell in objects]
        shapes = shapely.from_geojson(np.array(texts, object), on_invalid="ignore")
    elif isinstance(sample, bytes):
        shapes = shapely.from_wkb(objects, on_invalid="fix")
    elif (words := values.text(cells)).str.fullmatch(r"(?:\\x)?0[01][0-9A-Fa-f]{40,}").any():
        digits = words.str.removeprefix("\\x").to_numpy(object, na_value=None)
        shapes = shapely.from_wkb(digits, on_invalid="fix")
    elif (
        (words := words.str.normalize("NFKC")).str.match(r"(?i)(?:srid=\d+;)?[a-z]+[ zm]*\(").any()
    ):
        wkt = words.str.replace(r"(?i)^srid=\d+;", "", regex=True)
        shapes = shapely.from_wkt(wkt.to_numpy(object, na_value=None), on_invalid="fix")
        srid = int(found[1]) if (found := re.match(r"(?i)srid=(\d+);", str(sample))) else 0
    else:
        return None
    srid = shapely.get_srid(shapes).max(initial=srid)
    return Places(shapes, cells, f"EPSG:{srid}" if srid else None)


def _pairs(raw: Raw, cells: Series, lat_first: bool | None, large: bool) -> Places:
    """Coordinates from cells such as `116.4,39.9` or `(41.88, -87.63)`."""
    words = values.text(cells).str.normalize("NFKC")
    pair = r"^[\[(\s']*(-?[\d.]+)[,;\s']+(-?[\d.]+)[\])\s']*$"
    first, second = (words.str.replace(pair, axis, regex=True) for axis in (r"\1", r"\2"))
    points = _numbers(first, second, large)
    if lat_first is None:
        lat_first = not large and _is_lat_first(raw.name, str(cells.name), points)
    return Places(points[:, ::-1] if lat_first else points, cells, _implied_crs(cells.name))


def _is_lat_first(file: str, column: str, points: ndarray) -> bool:
    """The column's name may say so. Otherwise only one order must lie in some country."""
    from pyrosm.data.countries import country_codes

    if axis := re.search("lat|纬|lon|lng|经", columns.key(column)):
        return axis[0] in ("lat", "纬")
    if not len(points := points[np.isfinite(points).all(axis=1)]):
        return False
    a, b = np.median(points, axis=0)
    if max(abs(a), abs(b)) > 90:
        return abs(a) <= 90
    as_given, turned = (country_codes(x, y)[0] not in (None, "", "AQ") for x, y in [(a, b), (b, a)])
    if as_given == turned:
        raise UfzError(
            f"{file}: {a:g}, {b:g} in the column {column} could have the latitude or the longitude "
            "first. Set lat_first = true or false in its section of city.toml."
        )
    return turned
