"""The fused model's predictions: from a city's own labels, or from those of other cities."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import DataFrame, Index

from ufz_core.errors import NoData
from ufz_core.features import rules
from ufz_core.features.places import OF_TYPE
from ufz_core.tables import Noted
from ufz_core.threads import one_thread
from ufz_core.zoning.models.classify import (
    UNLABELLED,
    MayTrain,
    as_predictions,
    label_codes,
    out_of_fold,
)
from ufz_core.zoning.models.stack import Stack, linear_model
from ufz_core.zoning.zones import spelled_as

# In labels: another city's detail does not carry over, however much there is.
_TRANSFER_WEIGHT = 200


def cross_predict(
    embedding: DataFrame,
    parcel_labels: DataFrame,
    label_shares: DataFrame,
    folds: DataFrame,
    *,
    seed: int = 0,
    may_train: MayTrain | None = None,
) -> Noted:
    """Out-of-fold probabilities and area shares. `embedding` has a row for each parcel, by id."""
    ids = embedding.index
    codes, classes = label_codes(ids, parcel_labels)
    shares = label_shares.pivot(index="parcel_id", columns="label", values="share")
    shares = shares.div(shares.sum(axis=1), axis=0).reindex(index=ids, columns=classes).fillna(0)
    stack = Stack(embedding, codes, shares.to_numpy(), seed=seed)

    def predict(train: ndarray, test: ndarray, fold: ndarray) -> ndarray:
        return np.hstack(stack.predict(train, test, fold))

    table, outputs = out_of_fold(ids, folds, predict, may_train)
    probabilities, areas = np.hsplit(outputs, 2)
    table = table.assign(**as_predictions(probabilities, classes), shares=list(areas))
    return Noted(table.assign(has_vector=True), {"classes": classes.tolist()})


def by_rules(features: DataFrame, centres: ndarray) -> Noted:
    """Predictions that need no labels, for each parcel that shows anything at all."""
    found = rules.signs(features, centres)[rules.has_evidence(features)]
    return _unlabelled(rules.probabilities(found))


def elsewhere(labels: DataFrame, their_parcels: GeoDataFrame, parcels: GeoDataFrame) -> DataFrame:
    """Another city's labels, less those on the ground that `parcels` cover."""
    shared, _ = parcels.sindex.query(their_parcels.geometry, predicate="intersects")
    return labels[~labels.parcel_id.isin(their_parcels.parcel_id.iloc[shared])]


@one_thread
def transfer(embedding: DataFrame, source_cities: Sequence[tuple[DataFrame, DataFrame]]) -> Noted:
    """Predictions by a linear model of other cities' embeddings and labels.

    Each city's features are standardised on itself, so vendors' densities need not agree.
    """
    if not source_cities:
        raise NoData("city.toml lists no city under learn_from")
    shared = embedding.columns[~embedding.columns.str.contains(OF_TYPE)]
    vectors = pd.concat(
        theirs.reindex(index=labels.parcel_id, columns=shared) for theirs, labels in source_cities
    )
    taught = pd.concat(labels.label for _, labels in source_cities)
    codes, classes = pd.factorize(Index(spelled_as(taught, taught)), sort=True)
    if len(classes) < 2:
        raise NoData("the cities under learn_from have under two classes of label on other ground")
    # Each city has one voice, and a faint one where it lacks layers that this city has.
    voices = [
        shared.isin(theirs.columns).mean() ** 4 / max(len(y), 1) for theirs, y in source_cities
    ]
    weights = np.repeat(voices, [len(labels) for _, labels in source_cities])
    model = linear_model(
        vectors.fillna(0).to_numpy(), codes, _TRANSFER_WEIGHT * weights / weights.sum()
    )
    probabilities = model.predict_proba(embedding[shared].to_numpy())
    return _unlabelled(DataFrame(probabilities, embedding.index, classes))


def _unlabelled(probabilities: DataFrame) -> Noted:
    classes = probabilities.columns
    predictions = as_predictions(probabilities.to_numpy(), classes)
    table = DataFrame({"parcel_id": probabilities.index} | predictions)
    table["shares"] = list(np.full(probabilities.shape, np.nan, np.float32))
    return Noted(table.assign(split=UNLABELLED, has_vector=True), {"classes": classes.tolist()})
