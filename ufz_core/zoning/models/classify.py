"""Predicting each label by a model that never saw it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy import ndarray
from pandas import DataFrame, Index

from ufz_core.errors import NoData
from ufz_core.tables import Noted
from ufz_core.threads import on_all_cores, one_thread
from ufz_core.vectors import as_matrix
from ufz_core.zoning.evaluation.folds import TRAIN_ONLY
from ufz_core.zoning.models.forest import Forest, levelled

UNLABELLED = "unlabelled"  # the `split` of predictions for parcels that have no label

# From the masks of the training and the test parcels to a row of numbers for each test parcel.
Predictor = Callable[[ndarray, ndarray], ndarray]
MayTrain = Callable[[ndarray], ndarray]  # from the mask of a fold to that of the parcels allowed


def label_codes(ids: Index, parcel_labels: DataFrame) -> tuple[ndarray, Index]:
    """Each parcel's class as its place among the sorted classes, or -1."""
    return pd.factorize(parcel_labels.set_index("parcel_id").label.reindex(ids), sort=True)


def cross_predict(
    embedding: DataFrame,
    parcels: DataFrame,
    parcel_labels: DataFrame,
    folds: DataFrame,
    forest: Forest,
    may_train: MayTrain | None = None,
) -> Noted:
    """A forest's out-of-fold predictions, with the classes and each dimension's importance.

    A parcel with no vector gets the commonest class among such parcels in training.
    """
    ids = Index(parcels.parcel_id)
    codes, classes = label_codes(ids, parcel_labels)
    row = Index(embedding.parcel_id).get_indexer(ids)
    vectors = levelled(as_matrix(embedding)) if len(embedding) else np.empty((0, 0))
    has_vector = row >= 0
    importances = {}

    def predict(train: ndarray, test: ndarray) -> ndarray:
        blind = train & ~has_vector if (train & ~has_vector).any() else train
        shares = np.bincount(codes[blind], minlength=len(classes)) / blind.sum()
        result = np.tile(shares, (len(ids), 1))
        taught, seen = train & has_vector, test & has_vector
        if taught.any() and seen.any():
            result[seen], importances[train.tobytes()] = forest.predict(
                vectors[row[taught]], codes[taught], vectors[row[seen]], len(classes)
            )
        return result[test]

    table, probabilities = out_of_fold(ids, folds, predict, may_train)
    table = table.assign(**as_predictions(probabilities, classes))
    importance = np.mean([importances[key] for key in sorted(importances)] or [np.empty(0)], axis=0)
    notes = {"classes": classes.tolist(), "importance": importance.round(5).tolist()}
    return Noted(table.assign(has_vector=table.parcel_id.isin(embedding.parcel_id)), notes)


@one_thread
def out_of_fold(
    ids: Index, folds: DataFrame, predict: Predictor, may_train: MayTrain | None = None
) -> tuple[DataFrame, ndarray]:
    """Each held-out parcel and split, with what `predict` says of it. Unlabelled parcels get the
    mean over the spatial folds' models, so that the map is made by the models that were scored."""
    unlabelled = ~ids.isin(folds.parcel_id)
    jobs = []
    for split, members in folds.groupby("split"):
        fold = members.set_index("parcel_id").fold.reindex(ids).to_numpy()
        for held in sorted(set(members.fold) - {TRAIN_ONLY}):
            test = (fold == held) | (unlabelled & (split == "spatial"))
            train = ~unlabelled & (may_train or np.logical_not)(fold == held)
            if not train.any():
                raise NoData("a fold leaves no labels to train on")
            jobs.append((split, train, test))
    results = on_all_cores(one_thread(lambda job: predict(*job[1:])), jobs)
    keys = [
        DataFrame({"split": np.where(unlabelled[test], UNLABELLED, split), "parcel_id": ids[test]})
        for split, _, test in jobs
    ]
    index = pd.MultiIndex.from_frame(pd.concat(keys))
    means = DataFrame(np.concatenate(results), index).groupby(level=[0, 1]).mean()
    return means.index.to_frame(index=False), means.to_numpy()


def as_predictions(probabilities: ndarray, classes: Index) -> dict[str, Any]:
    return {
        "predicted": classes[probabilities.argmax(axis=1)],
        "confidence": probabilities.max(axis=1),
        "probabilities": list(probabilities.astype(np.float32)),
    }
