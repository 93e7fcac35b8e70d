"""How well predictions match labels."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy import ndarray
from numpy.typing import ArrayLike
from pandas import DataFrame


def score_methods(
    predictions: Mapping[str, DataFrame],
    parcel_labels: DataFrame,
    parcels: DataFrame,
    *,
    covered_only: bool = False,
) -> DataFrame:
    """One row for each method and split, over all its folds pooled."""
    rows = []
    for method, table in predictions.items():
        for split, held_out in table.merge(parcel_labels, on="parcel_id").groupby("split"):
            scored = held_out[held_out.has_vector] if covered_only else held_out
            if len(scored):
                about = {"method": method, "split": split, "parcels": len(scored)}
                figures = measures(confusion(scored.label, scored.predicted).to_numpy())
                rows.append(about | figures | {"coverage": held_out.has_vector.mean()})
    return DataFrame(rows).assign(labelled_share=len(parcel_labels) / len(parcels))


def confusion(labels: ArrayLike, predicted: ArrayLike) -> DataFrame:
    """Counts of parcels, with labels down and predictions across."""
    codes, classes = pd.factorize(np.concatenate([labels, predicted]), sort=True)
    label, prediction = codes.reshape(2, -1)
    counts = np.bincount(label * len(classes) + prediction, minlength=len(classes) ** 2)
    return DataFrame(counts.reshape(len(classes), -1), index=classes, columns=classes)


def measures(matrix: ndarray) -> dict[str, float]:
    """Overall accuracy, Cohen's kappa, and the mean F1 of the classes that occur as labels."""
    shares = matrix / matrix.sum()
    labelled, predicted, hits = shares.sum(axis=1), shares.sum(axis=0), shares.diagonal()
    chance = labelled @ predicted
    return {
        "accuracy": hits.sum(),
        "kappa": (hits.sum() - chance) / (1 - chance) if chance < 1 else 0.0,
        "macro_f1": np.mean(2 * hits[labelled > 0] / (labelled + predicted)[labelled > 0]),
    }


def class_measures(matrix: DataFrame) -> DataFrame:
    """For each class: producer's accuracy (recall), user's accuracy (precision) and F1."""
    hits, labelled, predicted = matrix.to_numpy().diagonal(), matrix.sum(axis=1), matrix.sum()
    return DataFrame(
        {
            "producers_accuracy": hits / labelled,
            "users_accuracy": hits / predicted,
            "f1": 2 * hits / (labelled + predicted),
        }
    )
