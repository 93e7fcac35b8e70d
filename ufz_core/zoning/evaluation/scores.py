"""How well predictions match labels."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from geopandas import GeoDataFrame
from numpy import ndarray
from numpy.typing import ArrayLike
from pandas import DataFrame, Series

from ufz_core.projection import centres_of
from ufz_core.tables import HARD, RANDOM
from ufz_core.zoning.evaluation.folds import near_labels, spatial_cells

LEAST_SAMPLE = 10, 25  # to score on at all, and to score on in place of other labels
_RESAMPLES = 400
_BINS = 10


def score_methods(
    predictions: Mapping[str, DataFrame],
    parcel_labels: DataFrame,
    parcels: GeoDataFrame,
    *,
    covered_only: bool = False,
    seed: int = 0,
) -> DataFrame:
    """One row for each method and split, over all its folds pooled."""
    sample, judges = representative(parcel_labels)
    centres = centres_of(parcels)
    row = pd.Index(parcels.parcel_id).get_indexer(judges.parcel_id)
    judges = judges.assign(area_m2=parcels.area_m2.array[row], cell=spatial_cells(centres[row]))
    rows = []
    for method, split, held_out in _held_out(predictions, judges):
        scored = held_out[held_out.has_vector] if covered_only else held_out
        if len(scored):
            right = scored.label == scored.predicted
            rows.append(
                {"method": method, "split": split, "parcels": len(scored)}
                | measures(confusion(scored.label, scored.predicted).to_numpy())
                | intervals(scored, seed)
                | {
                    "coverage": held_out.has_vector.mean(),
                    "area_accuracy": np.average(right, weights=scored.area_m2),
                    "calibration_error": calibration_error(scored.confidence, right),
                }
            )
    return DataFrame(rows).assign(
        sample=sample,
        labelled_share=len(parcel_labels) / len(parcels),
        labelled_reach=near_labels(centres, parcels.parcel_id.isin(judges.parcel_id)).mean(),
    )


def score_classes(
    predictions: Mapping[str, DataFrame], parcel_labels: DataFrame, *, covered_only: bool = False
) -> DataFrame:
    """One row for each method, split and class."""
    tables = []
    for method, split, matrix in _matrices(predictions, parcel_labels, covered_only):
        table = class_measures(matrix).assign(parcels=matrix.sum(axis=1))
        tables.append(table.reset_index(names="label").assign(method=method, split=split))
    return pd.concat(tables)


def confusions(
    predictions: Mapping[str, DataFrame], parcel_labels: DataFrame, *, covered_only: bool = False
) -> DataFrame:
    """One row for each method, split, label and prediction: the parcels that have both."""
    cells = {
        (method, split): matrix.stack()
        for method, split, matrix in _matrices(predictions, parcel_labels, covered_only)
    }
    keys = ["method", "split", "label", "predicted"]
    return pd.concat(cells, names=keys).reset_index(name="parcels")


def representative(parcel_labels: DataFrame) -> tuple[str, DataFrame]:
    """The labels to score on, and what they are. Hard cases do not represent the city."""
    marks = parcel_labels["sample"]
    unmarked = ~marks.isin([RANDOM, HARD])
    if (marks == RANDOM).sum() >= np.clip(unmarked.sum(), *LEAST_SAMPLE):
        return "random sample", parcel_labels[marks == RANDOM]
    if (marks != HARD).sum() >= min(LEAST_SAMPLE[0], len(marks)):
        return "all labels", parcel_labels[marks != HARD]
    return "hard cases", parcel_labels


def confusion(
    labels: ArrayLike, predicted: ArrayLike, weights: ArrayLike | None = None
) -> DataFrame:
    """Counts or summed weights, with labels down and predictions across."""
    codes, classes = pd.factorize(np.concatenate([labels, predicted]), sort=True)
    label, prediction = codes.reshape(2, -1)
    return DataFrame(count_pairs(label, prediction, len(classes), weights), classes, classes)


def count_pairs(
    labels: ndarray, predicted: ndarray, classes: int, weights: ArrayLike | None = None
) -> ndarray:
    """The confusion matrix of class codes."""
    return np.bincount(labels * classes + predicted, weights, classes**2).reshape(classes, -1)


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


def reliability(confidence: Series, right: Series) -> DataFrame:
    """For each tenth of the confidence scale: its parcels, their confidence and their accuracy."""
    bins = DataFrame({"confidence": confidence, "accuracy": right}).groupby(
        np.minimum(confidence * _BINS // 1, _BINS - 1)
    )
    return bins.mean().assign(parcels=bins.size())


def calibration_error(confidence: Series, right: Series) -> float:
    """The expected calibration error: the mean gap between confidence and accuracy."""
    bins = reliability(confidence, right)
    return float(np.average(abs(bins.confidence - bins.accuracy), weights=bins.parcels))


def _held_out(
    predictions: Mapping[str, DataFrame], labels: DataFrame
) -> Iterator[tuple[str, str, DataFrame]]:
    for method, table in predictions.items():
        for split, held_out in table.merge(labels, on="parcel_id").groupby("split"):
            yield method, split, held_out


def _matrices(
    predictions: Mapping[str, DataFrame], parcel_labels: DataFrame, covered_only: bool
) -> Iterator[tuple[str, str, DataFrame]]:
    for method, split, held_out in _held_out(predictions, representative(parcel_labels)[1]):
        scored = held_out[held_out.has_vector] if covered_only else held_out
        if len(scored):
            yield method, split, confusion(scored.label, scored.predicted)


def intervals(scored: DataFrame, seed: int) -> dict[str, float]:
    """95% intervals. Neighbours err together, so whole spatial cells are resampled."""
    from scipy.stats import binomtest

    codes, classes = pd.factorize(np.concatenate([scored.label, scored.predicted]), sort=True)
    label, predicted = codes.reshape(2, -1)
    cell, cells = pd.factorize(scored.cell, sort=True)
    draws = np.random.default_rng(seed).integers(len(cells), size=(_RESAMPLES, len(cells)))
    figures = []
    for draw in draws:
        weights = np.bincount(draw, minlength=len(cells))[cell]
        figures.append(measures(count_pairs(label, predicted, len(classes), weights)))
    ends = DataFrame(figures).quantile([0.025, 0.975]).set_axis(["low", "high"])
    # Resampling a few parcels that are all right finds no doubt; Wilson's interval does.
    lowest = (
        binomtest(int((label == predicted).sum()), len(label)).proportion_ci(method="wilson").low
    )
    ends.loc["low", "accuracy"] = np.clip(lowest, 0, ends.accuracy["low"])
    return {
        f"{name}_{end}": ends[name][end] for name in ("accuracy", "kappa") for end in ends.index
    }
