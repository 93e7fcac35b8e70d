"""The names by which people find their way. Those of businesses and people are never kept."""

from collections.abc import Iterator

import pandas as pd
import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.errors import NoData
from ufz_core.geometry import LINE
from ufz_core.projection import WGS84
from ufz_core.settings import PoiSource, RoadSource
from ufz_core.sources import columns, values
from ufz_core.sources.account import Account
from ufz_core.sources.categories import split_levels
from ufz_core.sources.locate import locate
from ufz_core.sources.osm import layers as osm
from ufz_core.sources.paths import is_osm
from ufz_core.sources.pois import standard_pois
from ufz_core.sources.reader import read_source

_ROAD_NAME = [*columns.NAME, "streetname", "roadname", "fullname", "道路名称", "路名"]
# Whole categories only, since a word such as `park` or `station` is in many a business's too.
_KIND_OF_CATEGORY = {
    **dict.fromkeys(["park", "city_park", "national_park", "公园", "公園", "城市广场"], "park"),
    **dict.fromkeys(
        "train_station railway_station rail_station metro_station subway_station "
        "火车站 地铁站 火車站 地鐵站".split(),
        "station",
    ),
}


def read_names(
    roads: RoadSource | None, pois: PoiSource | None, categories: DataFrame
) -> GeoDataFrame:
    """One row a named stretch of street or river, or a point for any other place.

    A file of POIs is read again only if its `categories` include a station or a park.
    """
    extracts = {s.path: s for s in (roads, pois) if s and is_osm(s.path)}
    parts = [osm.names(source) for source in extracts.values()]
    if roads and not is_osm(roads.path):
        parts += _of_roads(roads)
    if pois and not is_osm(pois.path) and _kinds(categories).notna().any():
        parts += _of_pois(pois)
    if not any(map(len, parts)):
        raise NoData("the city's files name no street, station, park or neighbourhood")
    names = pd.concat(parts, ignore_index=True).dropna()
    is_line = shapely.get_dimensions(names.geometry.to_numpy()) == LINE
    is_way = is_line & names.kind.isin(["street", "water"])
    names.loc[~is_way, "geometry"] = names[~is_way].make_valid().representative_point()
    return names[is_way | (names.kind != "street")]


def _of_roads(source: RoadSource) -> Iterator[GeoDataFrame]:
    for raw in read_source(source, Account()):
        if (cells := raw.find("name", _ROAD_NAME)) is not None:
            first = cells.explode().groupby(level=0).first()  # osmnx lists those of merged roads
            rows = DataFrame({"name": values.text(first), "kind": "street"})
            yield locate(raw, source, rows.dropna())


def _of_pois(source: PoiSource) -> Iterator[GeoDataFrame]:
    for raw in read_source(source, Account()):
        pois = standard_pois(raw, source).dropna(subset=["name", "path"])
        paths = pd.Series(pois.path.unique(), dtype="str")
        kind = pois.path.map(_kinds(split_levels(paths)).set_axis(paths)) if len(pois) else None
        places = pois.assign(kind=kind).dropna(subset="kind")
        points = shapely.points(places.x, places.y)
        yield GeoDataFrame(places[["name", "kind"]], geometry=points, crs=WGS84)


def _kinds(categories: DataFrame) -> pd.Series:
    return categories.category_3.str.replace(" ", "_").map(_KIND_OF_CATEGORY)
