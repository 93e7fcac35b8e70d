"""The baseline that needs no labels: POIs' frequency density, and each function's ratio of it."""

import json
from collections.abc import Mapping

import numpy as np
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import DataFrame, Index

from ufz_core.activities import activity_names
from ufz_core.errors import NoData, UfzError
from ufz_core.function_names import usual_function
from ufz_core.tables import Noted
from ufz_core.uses import FUNCTIONS
from ufz_core.zoning.models.classify import as_predictions, label_codes, out_of_fold
from ufz_core.zoning.scheme import Scheme, poi_functions

SINGLE, MIXED, NO_DATA = "single", "mixed", "no data"
_SINGLE_RATIO = 0.5


def category_ratios(
    parcel_pois: DataFrame, scheme: Scheme | None = None, weights: Mapping[str, float] | None = None
) -> DataFrame:
    """A row for each parcel with POIs, and a column for each function: its ratio C = F ÷ ΣF.

    The frequency density F is the summed weight of the function's POIs in the parcel ÷ its POIs in
    all parcels. A POI weighs what `weights` give its activity, else its function, else 1.
    """
    weights, functions = dict(weights or {}), list(scheme or FUNCTIONS)
    known = dict.fromkeys([*functions, *activity_names()])
    if unknown := sorted(set(weights) - set(known)):
        raise UfzError(f"category_ratio.weights names {unknown[0]!r}. Use {', '.join(known)}.")
    pois = DataFrame(parcel_pois).assign(function=poi_functions(parcel_pois, scheme))
    pois = pois.dropna(subset=["parcel_id", "function"])
    weight = pois.activity.map(weights).fillna(pois.function.map(weights)).astype(float).fillna(1)
    each = weight / pois.groupby("function").parcel_id.transform("size")
    if not (each > 0).any():
        raise NoData("no POI in a parcel has a function")
    density = each[each > 0].groupby([pois.parcel_id, pois.function]).sum().unstack()
    density = density.reindex(columns=functions).fillna(0)
    return density.div(density.sum(axis=1), axis=0)


def ratio_zones(parcels: GeoDataFrame, ratios: DataFrame) -> GeoDataFrame:
    """Each parcel as a zone of a single function (a ratio of 50% or more), a mixed one of its two
    leading functions, or one with no data. A mixed type names its functions in the scheme's order.
    """
    values, names = ratios.to_numpy(float).round(6), ratios.columns.to_numpy(object)
    leading = np.argsort(-values, axis=1, kind="stable")[:, :2]
    is_single = values.max(axis=1) >= _SINGLE_RATIO
    pairs = ["–".join(pair) for pair in names[np.sort(leading)]]
    listed = [{n: round(v, 4) for n, v in zip(names, row, strict=True) if v} for row in values]
    zones = {
        "kind": np.where(is_single, SINGLE, MIXED),
        "zone_type": np.where(is_single, names[leading[:, 0]], pairs),
        "function": names[leading[:, 0]],
        "ratio": values.max(axis=1),
        "ratios": [json.dumps(row, ensure_ascii=False) for row in listed],
    }
    table = parcels.join(DataFrame(zones, ratios.index), on="parcel_id")
    return table.fillna({"kind": NO_DATA, "zone_type": NO_DATA})


def ratio_predictions(
    ratios: DataFrame, parcels: DataFrame, parcel_labels: DataFrame, folds: DataFrame
) -> Noted:
    """The leading function among those that the labels have, for the parcels that others predict.

    Only a parcel with none of them takes anything from labels: as under every method, it gets the
    commonest class among such parcels in training.
    """
    ids = Index(parcels.parcel_id)
    codes, classes = label_codes(ids, parcel_labels)
    columns = [label if label in ratios else usual_function(label) or label for label in classes]
    shares = ratios.reindex(ids, columns=columns).fillna(0).to_numpy(float, copy=True)
    if not (has_vector := shares.any(axis=1)).any():
        raise NoData("no label names a function of the POIs; describe them under [functions]")
    shares[has_vector] /= shares[has_vector].sum(axis=1, keepdims=True)

    def predict(train: ndarray, test: ndarray) -> ndarray:
        blind = train & ~has_vector if (train & ~has_vector).any() else train
        usual = np.bincount(codes[blind], minlength=len(classes)) / blind.sum()
        return np.where(has_vector[test, None], shares[test], usual)

    table, probabilities = out_of_fold(ids, folds, predict)
    table = table.assign(
        **as_predictions(probabilities, classes), has_vector=table.parcel_id.isin(ids[has_vector])
    )
    return Noted(table, {"classes": classes.tolist()})
