"""A random forest on an embedding, with every label predicted by a model that never saw it."""

from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy import ndarray
from pandas import DataFrame, Series

from ufz_core.embeddings.vectors import as_matrix

UNLABELLED = "unlabelled"  # the `split` of predictions for parcels that have no label


def forest(*, seed: int, trees: int = 200, **options: Any) -> Any:
    from sklearn.ensemble import RandomForestClassifier

    return RandomForestClassifier(trees, random_state=seed, **options)


def cross_predict(
    embedding: DataFrame, parcels: DataFrame, parcel_labels: DataFrame, folds: DataFrame, model: Any
) -> DataFrame:
    """Out-of-fold predictions under each split. Unlabelled parcels get the spatial models' mean.

    A parcel with no vector gets the commonest class among such parcels in training.
    """
    from sklearn.base import clone

    ids = pd.Index(parcels.parcel_id)
    codes, classes = pd.factorize(
        parcel_labels.set_index("parcel_id").label.reindex(ids), sort=True
    )
    row = pd.Index(embedding.parcel_id).get_indexer(ids)
    vectors, has_vector = as_matrix(embedding) if len(embedding) else np.empty((0, 0)), row >= 0

    def probabilities(train: ndarray, test: ndarray) -> ndarray:
        blind = train & ~has_vector if (train & ~has_vector).any() else train
        shares = np.bincount(codes[blind], minlength=len(classes)) / blind.sum()
        result = np.tile(shares, (len(ids), 1))
        if (train & has_vector).any() and (seen := test & has_vector).any():
            fitted = clone(model).fit(vectors[row[train & has_vector]], codes[train & has_vector])
            result[seen] = 0
            result[np.ix_(seen, fitted.classes_)] = fitted.predict_proba(vectors[row[seen]])
        return result * test[:, None]

    tables = []
    for split, members in folds.groupby("split"):
        fold = members.set_index("parcel_id").fold.reindex(ids).to_numpy()
        extra = (codes < 0) & (split == "spatial")
        parts = Parallel(-1, prefer="threads")(
            delayed(probabilities)((codes >= 0) & (fold != held), (fold == held) | extra)
            for held in members.fold.unique()
        )
        table = as_predictions(ids, np.sum(parts, axis=0), classes)
        table = table.assign(split=np.where(extra, UNLABELLED, split), has_vector=has_vector)
        tables.append(table[(codes >= 0) | extra])
    return pd.concat(tables, ignore_index=True)


def as_predictions(ids: pd.Index, weights: ndarray, classes: pd.Index) -> DataFrame:
    return DataFrame(
        {
            "parcel_id": ids,
            "predicted": Series(classes[weights.argmax(axis=1)]),
            "confidence": weights.max(axis=1) / np.maximum(weights.sum(axis=1), 1e-12),
        }
    )
