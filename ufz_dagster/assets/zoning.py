"""The fused model's predictions, the zones that they give, and every method's scores."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.city import AGREEMENT_WITH_OSM, City
from ufz_core.geometry import centres_of
from ufz_core.tables import Noted
from ufz_core.vectors import as_features, most_similar
from ufz_core.zoning import suggest
from ufz_core.zoning import zones as zoning
from ufz_core.zoning.evaluation.scores import score_classes, score_methods
from ufz_core.zoning.models import fused
from ufz_dagster.engine.graph import city_asset
from ufz_dagster.engine.registry import each_method
from ufz_dagster.warehouse.store import Stored

Notes = dict[str, Any]


def _predictions() -> dict[str, str]:
    return {"majority": "majority_predictions"} | each_method("predictions")


@city_asset(group="predictions", needs=["folds"], settings=["seed"])
def spatial_predictions(
    city: City,
    notes: Notes,
    fused_embedding: DataFrame,
    parcel_labels: DataFrame,
    label_shares: DataFrame,
    folds: DataFrame,
) -> Noted:
    """One row per parcel: what a fused model predicts that saw no label of its spatial fold."""
    embedding = as_features(fused_embedding, notes["fused_embedding"])
    own = folds[folds.split == "spatial"]
    return fused.cross_predict(embedding, parcel_labels, label_shares, own, seed=city.seed)


@city_asset(group="predictions", needs=["spatial_predictions"], settings=["seed"])
def fused_predictions(
    city: City,
    notes: Notes,
    spatial_predictions: DataFrame,
    fused_embedding: DataFrame,
    parcel_labels: DataFrame,
    label_shares: DataFrame,
    folds: DataFrame,
) -> Noted:
    """One row per parcel and split. It adds the random folds, for which `zones` does not wait."""
    embedding = as_features(fused_embedding, notes["fused_embedding"])
    own = folds[folds.split == "random"]
    random = fused.cross_predict(embedding, parcel_labels, label_shares, own, seed=city.seed)
    return Noted(pd.concat([spatial_predictions, random.table]), random.notes)


@city_asset(group="predictions")
def rule_predictions(notes: Notes, parcels: GeoDataFrame, fused_features: DataFrame) -> Noted:
    """One row per parcel with any evidence: its function by rules that need no labels."""
    return fused.by_rules(as_features(fused_features, notes["fused_features"]), centres_of(parcels))


@city_asset(group="predictions", learns_from=["parcels", "fused_embedding", "parcel_labels"])
def transfer_predictions(
    notes: Notes,
    source_cities: Iterable[dict[str, Stored]],
    parcels: GeoDataFrame,
    fused_embedding: DataFrame,
    rule_predictions: DataFrame,
) -> Noted:
    """One row per parcel with any evidence: its function by the cities under `learn_from`."""
    lessons = [
        (
            as_features(source["fused_embedding"].content, source["fused_embedding"].stamp.notes),
            fused.elsewhere(source["parcel_labels"].content, source["parcels"].content, parcels),
        )
        for source in source_cities
    ]
    embedding = as_features(fused_embedding, notes["fused_embedding"])
    return fused.transfer(embedding.loc[rule_predictions.parcel_id], lessons)


@city_asset(group="zones")
def best_predictions(
    notes: Notes,
    parcel_labels: DataFrame,
    spatial_predictions: DataFrame,
    transfer_predictions: DataFrame,
    rule_predictions: DataFrame,
) -> Noted:
    """One row per parcel: the prediction from its city's labels, else others', else rules."""
    candidates = [
        (zoning.MODEL, spatial_predictions, notes["spatial_predictions"]),
        (zoning.TRANSFER, transfer_predictions, notes["transfer_predictions"]),
        (zoning.RULES, rule_predictions, notes["rule_predictions"]),
    ]
    basis, table, about = next((found for found in candidates if len(found[1])), candidates[-1])
    table = table.assign(predicted=zoning.spelled_as(table.predicted, parcel_labels.label))
    classes = zoning.spelled_as(about["classes"], parcel_labels.label)
    return Noted(table, {"basis": basis, "classes": classes})


@city_asset(group="zones")
def zones(
    notes: Notes,
    parcels: GeoDataFrame,
    parcel_labels: DataFrame,
    fused_features: DataFrame,
    best_predictions: DataFrame,
) -> Noted:
    """One row per parcel: its function."""
    features = as_features(fused_features, notes["fused_features"])
    basis = notes["best_predictions"]["basis"]
    return zoning.make_zones(parcels, parcel_labels, best_predictions, features, basis=basis)


@city_asset(group="zones", needs=["best_predictions"])
def zone_probabilities(notes: Notes, best_predictions: DataFrame) -> DataFrame:
    """One row per parcel and function: its probability, and its estimated share of the area."""
    return zoning.by_function(best_predictions, notes["best_predictions"]["classes"])


@city_asset(group="zones")
def districts(zones: GeoDataFrame) -> GeoDataFrame:
    """One row per group of adjacent parcels of one function."""
    return zoning.dissolve(zones)


@city_asset(group="zones")
def function_areas(zones: DataFrame) -> DataFrame:
    """One row per function: its parcels and its area."""
    return zoning.function_areas(zones)


@city_asset(group="zones")
def fused_similar(fused_embedding: DataFrame) -> DataFrame:
    """One row per parcel and each of the five that are most like it."""
    return most_similar(fused_embedding)


@city_asset(group="zones", settings=["seed"])
def suggestions(
    city: City,
    notes: Notes,
    zones: GeoDataFrame,
    fused_embedding: DataFrame,
    best_predictions: DataFrame,
) -> GeoDataFrame:
    """One row per parcel worth labelling next, the most useful first."""
    embedding = as_features(fused_embedding, notes["fused_embedding"])
    return suggest.suggest(zones, embedding, best_predictions, seed=city.seed)


@city_asset(
    group="zones",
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
    table = table.assign(measures=city.scores_measure)
    # Only the user's own labels mark a random sample.
    own = (table.measures == AGREEMENT_WITH_OSM) & (table["sample"] == "random sample")
    return table.assign(measures=table.measures.mask(own, "accuracy"))


@city_asset(group="zones", parents=_predictions, needs=["majority"], settings=["scores"])
def class_scores(city: City, parcel_labels: DataFrame, **predictions: DataFrame) -> DataFrame:
    """One row per method, split and class."""
    return score_classes(predictions, parcel_labels, covered_only=city.scores.covered_only)
