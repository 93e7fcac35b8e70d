"""The page that most people see."""

from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.city import City
from ufz_core.report.page import render
from ufz_dagster.steps import city_asset


@city_asset(group="report", settings=["display_name", "synthetic"])
def report(city: City, zones: GeoDataFrame, scores: DataFrame) -> str:
    """One HTML page that opens offline."""
    return render(city.display_name, zones, scores, synthetic=city.synthetic)
