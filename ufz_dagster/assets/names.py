"""The names on the map."""

from geopandas import GeoDataFrame

from ufz_core.city import City
from ufz_core.sources.names import read_names
from ufz_dagster.engine.graph import city_asset


@city_asset(group="report", settings=["roads", "pois"])
def names(city: City, pois: GeoDataFrame) -> GeoDataFrame:
    """One row per named stretch of street, station, park, water or neighbourhood."""
    return read_names(city.roads, city.pois, pois[["category_3"]].drop_duplicates())
