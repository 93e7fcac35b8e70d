"""A city's files, as clean layers."""

from typing import TypeVar

from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.checks import on_the_globe
from ufz_core.city import City
from ufz_core.errors import NoData, UfzError
from ufz_core.parcels.boundary import study_area
from ufz_core.sources.acceptance import accounted
from ufz_core.sources.bikes import read_bikes
from ufz_core.sources.cover import read_land_cover
from ufz_core.sources.glossary import list_categories, read_additions
from ufz_core.sources.labels import read_labels
from ufz_core.sources.land_use import read_land_use
from ufz_core.sources.pois import read_pois
from ufz_core.sources.reference import read_reference
from ufz_core.sources.roads import read_roads
from ufz_core.tables import Noted
from ufz_dagster.engine.graph import city_asset
from ufz_dagster.warehouse.archive import History

S = TypeVar("S")


def whole_dump(table: GeoDataFrame, history: History) -> str | None:
    """The dump has lost no large part of the last one's POIs, no major category and no district."""
    return history.hold_back(table) if len(table) else None


def whole_extract(history: History) -> str | None:
    """Roads do not come from a file whose POIs are held back."""
    pois, roads = history.city.pois, history.city.roads
    if pois and roads and pois.path == roads.path:
        return history.hold_back(history.read(pois))
    return None


def whole_outline(history: History) -> str | None:
    """The study area does not come from POIs that are held back."""
    pois = history.city.pois
    return history.hold_back(history.read(pois)) if pois and history.city.outline is pois else None


@city_asset(group="layers", settings=["roads"], checks=[on_the_globe, whole_extract])
def roads(city: City) -> Noted:
    """One row per stretch of road."""
    source = _given(city.roads, "roads")
    return accounted(read_roads(source), source)


@city_asset(group="layers", settings=["outline", "roads"], checks=[on_the_globe, whole_outline])
def boundary(city: City, roads: GeoDataFrame) -> GeoDataFrame:
    """One row: the study area."""
    if city.outline is None and roads.empty:
        raise UfzError(
            "city.toml names no POIs and no roads. Set osm, or add a [pois] or [roads] section."
        )
    return study_area(city.outline, roads, city.roads)


@city_asset(
    group="layers", settings=["pois", "dump", "labelled_by_osm"], checks=[on_the_globe, whole_dump]
)
def pois(city: City, history: History, boundary: GeoDataFrame) -> Noted:
    """One row per cleaned point of interest."""
    source = _given(city.pois, "POIs")
    table, notes = accounted(
        read_pois(source, labelled_by_osm=city.labelled_by_osm), source, boundary
    )
    return Noted(table, notes | history.origin(city.dump))


@city_asset(group="layers", needs=["pois"], settings=["activities", "categories"])
def categories(city: City, pois: GeoDataFrame) -> DataFrame:
    """One row per category of POI: its activity. Edit an export, and name it as `categories`."""
    return list_categories(pois, read_additions(city.categories, city.activities))


@city_asset(
    group="layers", settings=["land_cover", "buildings", "labelled_by_osm"], checks=[on_the_globe]
)
def land_cover(city: City, boundary: GeoDataFrame) -> Noted:
    """One row per building, or patch of water, trees, grass, bare, paved or built-up ground."""
    source = _given(city.land_cover or city.buildings, "land cover")
    labelled = city.labelled_by_osm
    layer = read_land_cover(city.land_cover, boundary, city.buildings, labelled_by_osm=labelled)
    return accounted(layer, source)


@city_asset(group="layers", settings=["mapped_use"], checks=[on_the_globe])
def land_use(city: City, boundary: GeoDataFrame) -> Noted:
    """One row per polygon whose use is already mapped."""
    source = _given(city.mapped_use, "mapped land use")
    return accounted(read_land_use(source, boundary), source, boundary)


@city_asset(group="layers", settings=["reference"], checks=[on_the_globe])
def reference(city: City, boundary: GeoDataFrame) -> Noted:
    """One row per polygon or point of an independent map, which is never trained on."""
    source = _given(city.reference, "reference")
    return accounted(read_reference(source, boundary), source, boundary)


@city_asset(group="layers", settings=["labels", "extra_labels"], checks=[on_the_globe])
def labels(city: City, boundary: GeoDataFrame) -> Noted:
    """One row per polygon or point of known function."""
    source = _given(city.labels or city.extra_labels, "labels")
    return accounted(
        read_labels(source, boundary, city.labels and city.extra_labels), source, boundary
    )


@city_asset(group="layers", settings=["bikes", "timezone"], checks=[on_the_globe])
def bikes(city: City, boundary: GeoDataFrame) -> Noted:
    """One row per bike station and local hour in which it was open and observed."""
    source = _given(city.bikes, "bike records")
    return accounted(read_bikes(source, city.timezone), source, boundary)


def _given(source: S | None, what: str) -> S:
    if source is None:
        raise NoData(f"the city has no {what}")
    return source
