"""An OSM extract, split into raw layers. An object that is scored against is no POI or cover."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame, Series

from ufz_core.geometry import LINE, POLYGON, WGS84, parts_of
from ufz_core.sources.account import Account
from ufz_core.sources.osm import coast, extract, geofabrik
from ufz_core.sources.osm import tags as osm_tags
from ufz_core.sources.osm.files import is_download, opened, versions_of
from ufz_core.sources.paths import files_of
from ufz_core.sources.reader import Raw
from ufz_core.uses import AMENITY, FUNCTION_OF_USE


def pois(path: Path, account: Account, *, labelled: bool) -> list[Raw]:
    objects = _objects(path)
    tagged = objects[objects[list(osm_tags.POI_KEYS)].notna().any(axis=1)]
    rows = tagged[["id", "name", "geometry"]].assign(category=osm_tags.categories(tagged))
    unwanted = {
        "gives a label": tagged.label.notna() & labelled,
        "street furniture, private or disused": rows.category.isna(),
    }
    return _layer(path, account, rows, unwanted)


def roads(path: Path, account: Account) -> list[Raw]:
    objects = _objects(path)
    ways = _highways(objects.assign(highway=objects.highway.fillna(osm_tags.barriers(objects))))
    rows = ways[["highway", "geometry"]].assign(tunnel=osm_tags.is_tunnel(ways))
    return _layer(path, account, rows, {"indoors": osm_tags.is_indoor(ways)})


def land_cover(path: Path, account: Account, *, labelled: bool) -> list[Raw]:
    objects = _objects(path)
    areas = objects.assign(cover=osm_tags.covers(objects))
    areas = areas[areas.cover.notna() & (_dimension(areas) == POLYGON)]
    sea = _sea(objects)
    seas = GeoDataFrame({"cover": "water"}, -1 - np.arange(len(sea)), geometry=sea, crs=WGS84)
    rows = pd.concat([areas[["cover", "building", "height", "building:levels", "geometry"]], seas])
    unwanted = {
        "gives a label": areas.label.notna() & labelled,
        "underground, covered or often dry": osm_tags.is_unseen(areas),
    }
    return _layer(path, account, rows, unwanted)


def buildings(path: Path, account: Account) -> list[Raw]:
    objects = _objects(path)
    built = (osm_tags.covers(objects) == "building") & (_dimension(objects) == POLYGON)
    return _layer(path, account, objects[built], {})


def labels(path: Path, account: Account) -> list[Raw]:
    return _layer(path, account, _objects(path)[["label", "geometry"]].dropna(), {})


def land_use(path: Path, account: Account) -> list[Raw]:
    return _layer(path, account, _objects(path)[["use", "geometry"]].dropna(), {})


def streets(path: Path) -> GeoDataFrame:
    """The streets that lie on the ground, and so on land."""
    ways = _highways(_objects(path))
    return ways.loc[osm_tags.is_street_on_land(ways), ["geometry"]]


def _layer(path: Path, account: Account, rows: DataFrame, unwanted: dict[str, Series]) -> list[Raw]:
    account.files += map(str, files_of(path))
    account.read += len(rows)
    account.dated = _objects(path).attrs["dated"]
    for reason, which in unwanted.items():
        which = which.reindex(rows.index, fill_value=False)
        rows = account.drop(rows, which, reason, harmless=True)
    return [Raw(account.origin, DataFrame(rows), account, WGS84)]


def _objects(path: Path) -> GeoDataFrame:
    """Every object with a tag of interest, a column a tag. One parse serves all layers."""
    return _parsed(path, versions_of(path))


@lru_cache(maxsize=1)
def _parsed(path: Path, _versions: object) -> GeoDataFrame:
    with opened(path) as files:
        objects, dated = _read(files)
    objects = objects.drop_duplicates("id", ignore_index=True)
    tags = objects.reindex(columns=["id", *osm_tags.COLUMNS]).astype("str")
    objects = GeoDataFrame(tags, geometry=objects.geometry)
    objects["use"] = osm_tags.uses(objects).where(_dimension(objects) == POLYGON)
    objects["label"] = objects.use.mask(objects.use == AMENITY).map(FUNCTION_OF_USE)
    objects.attrs["dated"] = dated
    return objects


def _read(files: list[Path]) -> tuple[GeoDataFrame, str | None]:
    if is_download(files):
        return geofabrik.read_download(files), None
    return pd.concat(map(extract.read_extract, files)), extract.date_of(files[0])


def _highways(objects: GeoDataFrame) -> GeoDataFrame:
    return objects[objects.highway.notna() & (_dimension(objects) == LINE)]


def _dimension(objects: GeoDataFrame) -> np.ndarray:
    return shapely.get_dimensions(objects.geometry.to_numpy())


def _sea(objects: GeoDataFrame) -> np.ndarray:
    shores = objects.geometry[objects.natural == "coastline"].to_numpy()
    islands, _ = parts_of(shores, POLYGON)
    rings = shapely.boundary(shapely.orient_polygons(islands))
    lines, _ = parts_of(np.r_[shores, rings], LINE)
    if not len(lines):
        return lines
    return coast.sea(lines, shapely.geometrycollections(_highways(objects).geometry.to_numpy()))
