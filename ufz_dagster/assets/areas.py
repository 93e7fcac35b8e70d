"""Neighbourhoods or wards, and the map's totals in them."""

from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.checks import on_the_globe
from ufz_core.city import City
from ufz_core.errors import NoData
from ufz_core.sources.acceptance import accounted
from ufz_core.sources.outlines import read_areas
from ufz_core.tables import Noted
from ufz_core.zoning import totals
from ufz_dagster.engine.graph import city_asset


@city_asset(group="layers", settings=["areas"], checks=[on_the_globe])
def areas(city: City, boundary: GeoDataFrame) -> Noted:
    """One row per neighbourhood or ward to total by."""
    if city.areas is None:
        raise NoData("the city has no areas")
    return accounted(read_areas(city.areas, boundary), city.areas)


@city_asset(group="zones", needs=["areas"])
def area_totals(plot_zones: GeoDataFrame, areas: GeoDataFrame) -> DataFrame:
    """One row per area and function: its hectares, and their share of the area's mapped land."""
    return totals.area_totals(plot_zones, areas)
