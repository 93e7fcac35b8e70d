"""The answer: one function for every parcel, and the districts that they form."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame, Series

from ufz_core.geometry import POLYGON, centres_of, in_threads, parts_of, to_metric
from ufz_core.tables import Noted
from ufz_core.threads import on_all_cores
from ufz_core.zoning.evaluation.folds import near_labels
from ufz_core.zoning.evidence import explain
from ufz_core.zoning.models.stack import FEW_LABELS

UNKNOWN = "unknown"
MODEL, TRANSFER, RULES = "model", "learn_from", "rules"  # what a prediction stands on
_BRIDGE_M = 20  # beyond the usual gap between parcels: the extra width of a main road


def make_zones(
    parcels: GeoDataFrame,
    parcel_labels: DataFrame,
    predictions: DataFrame,
    features: DataFrame,
    *,
    basis: str,
) -> Noted:
    """The label where there is one, else the prediction, else `unknown`."""
    evidence, importance = explain(features, predictions)
    zones = parcels.merge(parcel_labels[["parcel_id", "label"]], how="left")
    zones = zones.merge(predictions[["parcel_id", "predicted", "confidence"]], how="left")
    labelled, predicted = zones.label.notna(), zones.predicted.notna()
    zones = zones.assign(
        function=zones.label.fillna(zones.predicted).fillna(UNKNOWN),
        predicted=zones.predicted.fillna(UNKNOWN),
        basis=np.select([labelled, predicted], ["label", basis], "none"),
        calibrated=near_labels(centres_of(parcels), labelled)
        & (basis == MODEL and labelled.sum() >= FEW_LABELS),
        disagrees=labelled & predicted & (zones.label != zones.predicted),
        evidence=zones.parcel_id.map(evidence),
    )
    return Noted(zones, {"basis": basis, "importance": importance})


def spelled_as(names: Iterable[str], labels: Series) -> list[str]:
    """Each name as the labels spell it, where it differs from one of them by case alone."""
    spellings = {label.casefold(): label for label in labels.unique()}
    return [spellings.get(name.casefold(), name) for name in names]


def by_function(predictions: DataFrame, classes: list[str]) -> DataFrame:
    """One row for each parcel and function, with its probability and its share of the area."""
    rows = predictions.assign(function=[classes] * len(predictions))
    rows = rows.rename(columns={"probabilities": "probability", "shares": "share"})
    return rows.explode(["function", "probability", "share"])


def dissolve(zones: GeoDataFrame) -> GeoDataFrame:
    """Parcels of one function that only a street parts, as one district. The largest is first."""
    zones = to_metric(zones)
    shapes = zones.geometry.to_numpy()
    sample = shapes[:: len(shapes) // 500 + 1]
    _, gaps = shapely.STRtree(shapes).query_nearest(sample, 200, True, exclusive=True)
    reach = (np.median(gaps if len(gaps) else 0) + _BRIDGE_M) / 2
    grown = in_threads(shapely.buffer, shapely.simplify(shapes, 0.5), distance=reach, quad_segs=1)

    def outlines(function: str) -> GeoDataFrame:
        own = (zones.function == function).to_numpy()
        areas, _ = parts_of(np.array([shapely.union_all(grown[own])]), POLYGON)
        points = shapely.STRtree(shapely.point_on_surface(shapes[own]))
        district, parcel = points.query(areas, predicate="intersects")
        sizes = zones.area_m2[own].iloc[parcel].groupby(district).agg(parcels="size", area_m2="sum")
        shrunk = shapely.buffer(areas[sizes.index], 1 - reach, quad_segs=1)
        return GeoDataFrame(sizes.assign(function=function), geometry=shrunk, crs=zones.crs)

    districts = pd.concat(on_all_cores(outlines, sorted(zones.function.unique())))
    districts = districts.sort_values("area_m2", ascending=False, kind="stable")
    return districts.assign(district_id=np.arange(len(districts)) + 1)


def function_areas(zones: DataFrame) -> DataFrame:
    areas = zones.groupby("function").area_m2.agg(parcels="size", area_m2="sum").reset_index()
    areas = areas.sort_values("area_m2", ascending=False, kind="stable")
    return areas.assign(share=areas.area_m2 / areas.area_m2.sum())
