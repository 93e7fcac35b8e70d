"""Scores and zones."""

from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.city import City
from ufz_core.zoning.scores import score_methods
from ufz_core.zoning.zones import make_zones, name_clusters
from ufz_dagster.registry import METHODS
from ufz_dagster.steps import city_asset

PREDICTIONS = {name: f"{name}_predictions" for name in ["majority", *METHODS]}


@city_asset(
    group="zones", parents=PREDICTIONS, needs=["majority"], settings=["scores_measure", "scores"]
)
def scores(
    city: City, parcels: DataFrame, parcel_labels: DataFrame, **predictions: DataFrame
) -> DataFrame:
    """One row per method and split."""
    table = score_methods(
        predictions, parcel_labels, parcels, covered_only=city.scores.covered_only
    )
    return table.assign(measures=city.scores_measure)


@city_asset(group="zones")
def zones(
    parcels: GeoDataFrame,
    parcel_labels: DataFrame,
    parcel_pois: DataFrame,
    tfidf_predictions: DataFrame,
    tfidf_clusters: DataFrame,
) -> GeoDataFrame:
    """One row per parcel: its function."""
    predictions = tfidf_predictions.query("split != 'random'").assign(basis="model")
    if predictions.empty and len(tfidf_clusters):
        predictions = name_clusters(tfidf_clusters, parcel_pois)
    return make_zones(parcels, parcel_labels, predictions)
