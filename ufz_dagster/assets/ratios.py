"""The frequency-density baseline, whose zones and predictions come from no classifier."""

from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.city import City
from ufz_core.tables import Noted
from ufz_core.vectors import Features, named
from ufz_core.zoning import category_ratio as baseline
from ufz_dagster.engine.graph import city_asset
from ufz_dagster.engine.registry import method

_RATIOS = {"ratios": "category_ratio_embedding"}


@method(
    needs=["parcel_pois"],
    settings=["functions", "category_ratio"],
    ks=range(4, 9),
    own_classifier=True,
)
def category_ratio(city: City, parcel_pois: DataFrame) -> Noted:
    """One row per parcel with POIs: each function's ratio of their weighted frequency density."""
    return named(baseline.category_ratios(parcel_pois, city.functions, city.category_ratio.weights))


@city_asset(group="analyses", parents=_RATIOS, needs=["ratios"])
def ratio_zones(parcels: GeoDataFrame, ratios: Features) -> GeoDataFrame:
    """One row per parcel: by its category ratios, a single function, a mixed type or no data."""
    return baseline.ratio_zones(parcels, ratios)


@city_asset(group="predictions", parents=_RATIOS, needs=["ratios", "folds"])
def category_ratio_predictions(
    ratios: Features, parcels: DataFrame, parcel_labels: DataFrame, folds: DataFrame
) -> Noted:
    """One row per parcel and split: the function with the highest category ratio."""
    return baseline.ratio_predictions(ratios, parcels, parcel_labels, folds)
