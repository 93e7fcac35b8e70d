"""An OSM extract, split into raw layers. An object that is scored against is no POI or cover."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame, Series

from ufz_core.errors import UfzError
from ufz_core.geometry import LINE, POLYGON, parts_of
from ufz_core.projection import WGS84
from ufz_core.settings import Source
from ufz_core.sources.account import Account
from ufz_core.sources.osm import coast, extract, geofabrik
from ufz_core.sources.osm import tags as osm_tags
from ufz_core.sources.osm.extract import Box
from ufz_core.sources.osm.files import is_download, opened, versions_of
from ufz_core.sources.osm.surroundings import box_around
from ufz_core.sources.paths import files_of
from ufz_core.sources.reader import Raw
from ufz_core.uses import AMENITY, FUNCTION_OF_USE


def pois(source: Source, account: Account, *, labelled: bool) -> list[Raw]:
    objects = _objects(source)
    tagged = objects[objects[list(osm_tags.POI_KEYS)].notna().any(axis=1)]
    rows = tagged[["id", "name", "geometry"]].assign(category=osm_tags.categories(tagged))
    unwanted = {
        "counts as land use or a label": tagged.label.notna() & labelled,
        "street furniture, private or disused": rows.category.isna(),
    }
    return _layer(source, account, rows, unwanted)


def roads(source: Source, account: Account) -> list[Raw]:
    objects = _objects(source)
    ways = _highways(objects.assign(highway=objects.highway.fillna(osm_tags.barriers(objects))))
    rows = ways[["highway", "geometry"]].assign(tunnel=osm_tags.is_tunnel(ways))
    return _layer(source, account, rows, {"indoors": osm_tags.is_indoor(ways)})


def land_cover(source: Source, account: Account, *, labelled: bool) -> list[Raw]:
    objects = _objects(source)
    areas = objects.assign(cover=osm_tags.covers(objects))
    areas = areas[areas.cover.notna() & (_dimension(areas) == POLYGON)]
    sea = _sea(objects, box_around(source.within))
    seas = GeoDataFrame({"cover": "water"}, -1 - np.arange(len(sea)), geometry=sea, crs=WGS84)
    rows = pd.concat([areas[["cover", "building", "height", "building:levels", "geometry"]], seas])
    unwanted = {
        "counts as land use or a label": areas.label.notna() & labelled,
        "underground, covered or often dry": osm_tags.is_unseen(areas),
    }
    return _layer(source, account, rows, unwanted)


def buildings(source: Source, account: Account) -> list[Raw]:
    objects = _objects(source)
    built = (osm_tags.covers(objects) == "building") & (_dimension(objects) == POLYGON)
    return _layer(source, account, objects[built], {})


def labels(source: Source, account: Account) -> list[Raw]:
    return _layer(source, account, _objects(source)[["label", "geometry"]].dropna(), {})


def land_use(source: Source, account: Account) -> list[Raw]:
    return _layer(source, account, _objects(source)[["use", "geometry"]].dropna(), {})


def names(source: Source) -> GeoDataFrame:
    objects = _objects(source)
    named = objects[objects["name"].notna()]
    return named[["name", "geometry"]].assign(kind=osm_tags.landmarks(named)).dropna()


def streets(source: Source) -> GeoDataFrame:
    """The streets that lie on the ground, and so on land."""
    ways = _highways(_objects(source))
    return ways.loc[osm_tags.is_street_on_land(ways), ["geometry"]]


def _layer(
    source: Source, account: Account, rows: DataFrame, unwanted: dict[str, Series]
) -> list[Raw]:
    account.files += map(str, files_of(source.path))
    account.read += len(rows)
    account.dated = _objects(source).attrs["dated"]
    for reason, which in unwanted.items():
        which = which.reindex(rows.index, fill_value=False)
        rows = account.drop(rows, which, reason, harmless=True)
    return [Raw(account.origin, DataFrame(rows), account, WGS84)]


def coverage(source: Source) -> shapely.Geometry | None:
    """The ground that the files say they hold in full. Ways that leave it run on beyond."""
    with opened(source.path) as files:
        boxes = [None] if is_download(files) else list(map(extract.box_of, files))
    return shapely.union_all(boxes) if all(boxes) else None


def _objects(source: Source) -> GeoDataFrame:
    """Every object with a tag of interest, a column a tag. One parse serves all layers."""
    return _parsed(source.path, box_around(source.within), versions_of(source.path))


@lru_cache(maxsize=1)
def _parsed(path: Path, box: Box | None, _versions: object) -> GeoDataFrame:
    with opened(path) as files:
        objects, dated = _read(files, box)
    if box and objects.empty:
        place = ", ".join(f"{edge:.2f}" for edge in box)
        raise UfzError(
            f"{path.name} does not overlap the study area ({place}). Check the boundary's path "
            "and crs."
        )
    objects = objects.drop_duplicates("id", ignore_index=True)
    tags = objects.reindex(columns=["id", *osm_tags.COLUMNS]).astype("str")
    objects = GeoDataFrame(tags, geometry=objects.geometry)
    objects["use"] = osm_tags.uses(objects).where(_dimension(objects) == POLYGON)
    objects["label"] = objects.use.mask(objects.use == AMENITY).map(FUNCTION_OF_USE)
    objects.attrs["dated"] = dated
    return objects


def _read(files: list[Path], box: Box | None) -> tuple[GeoDataFrame, str | None]:
    if is_download(files):
        return geofabrik.read_download(files, box), None
    return pd.concat(extract.read_extract(f, box) for f in files), extract.date_of(files[0])


def _highways(objects: GeoDataFrame) -> GeoDataFrame:
    return objects[objects.highway.notna() & (_dimension(objects) == LINE)]


def _dimension(objects: GeoDataFrame) -> np.ndarray:
    return shapely.get_dimensions(objects.geometry.to_numpy())


def _sea(objects: GeoDataFrame, box: Box | None) -> np.ndarray:
    shores = objects.geometry[objects.natural == "coastline"].to_numpy()
    islands, _ = parts_of(shores, POLYGON)
    rings = shapely.boundary(shapely.orient_polygons(islands))
    lines, _ = parts_of(np.r_[shores, rings], LINE)
    streets = _highways(objects).geometry.to_numpy()
    if box:  # beyond it the coast has gaps, which would let the sea in
        lines, streets = (
            parts_of(shapely.clip_by_rect(s, *box), LINE)[0] for s in (lines, streets)
        )
    if not len(lines):
        return lines
    return coast.sea(lines, shapely.geometrycollections(streets), box)
