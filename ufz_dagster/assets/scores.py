"""Every method's scores on held-out labels, and the map's against a reference."""

from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.city import City
from ufz_core.zoning.evaluation import reference as comparison
from ufz_core.zoning.evaluation.scores import confusions, score_classes, score_methods
from ufz_dagster.engine.graph import city_asset
from ufz_dagster.engine.registry import each_method


def _predictions() -> dict[str, str]:
    return {"majority": "majority_predictions"} | each_method("predictions")


@city_asset(
    group="scores",
    parents=_predictions,
    needs=["majority"],
    settings=["scores_measure", "scores", "seed"],
)
def scores(
    city: City, parcels: GeoDataFrame, parcel_labels: DataFrame, **predictions: DataFrame
) -> DataFrame:
    """One row per method and split."""
    table = score_methods(
        predictions, parcel_labels, parcels, covered_only=city.scores.covered_only, seed=city.seed
    )
    return table.assign(measures=city.scores_measure)


@city_asset(group="scores", parents=_predictions, needs=["majority"], settings=["scores"])
def class_scores(city: City, parcel_labels: DataFrame, **predictions: DataFrame) -> DataFrame:
    """One row per method, split and class."""
    return score_classes(predictions, parcel_labels, covered_only=city.scores.covered_only)


@city_asset(group="scores", parents=_predictions, needs=["majority"], settings=["scores"])
def confusion(city: City, parcel_labels: DataFrame, **predictions: DataFrame) -> DataFrame:
    """One row per method, split, label and prediction: the parcels that have both."""
    return confusions(predictions, parcel_labels, covered_only=city.scores.covered_only)


@city_asset(group="scores", needs=["reference"], settings=["reference"])
def reference_sample(
    city: City, reference: GeoDataFrame, plot_zones: GeoDataFrame, boundary: GeoDataFrame
) -> GeoDataFrame:
    """One row per point at which the map is compared with the reference."""
    return comparison.compare(reference, plot_zones, boundary, mapped=_is_mapped(city))


@city_asset(group="scores", needs=["reference_sample"], settings=["seed"])
def reference_scores(city: City, reference_sample: GeoDataFrame) -> DataFrame:
    """One row: the map against the reference, by area."""
    return comparison.reference_scores(reference_sample, seed=city.seed)


@city_asset(group="scores", needs=["reference_sample"])
def reference_confusion(reference_sample: DataFrame) -> DataFrame:
    """One row per class of the reference and function of the map: their common hectares."""
    return comparison.reference_confusion(reference_sample)


@city_asset(group="scores", needs=["reference"], settings=["reference"])
def reference_departures(
    city: City, reference: GeoDataFrame, plot_zones: GeoDataFrame
) -> GeoDataFrame:
    """One row per place where the map's function departs from the reference."""
    return comparison.departures(reference, plot_zones, mapped=_is_mapped(city))


def _is_mapped(city: City) -> bool:
    return bool(city.reference and city.reference.classes)
