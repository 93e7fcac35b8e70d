"""The papers' long protocols. Each returns rows of `case`, `measure`, `mean` and `deviation`."""

import logging
from collections.abc import Mapping, Sequence
from itertools import chain, product
from typing import Any

import numpy as np
import pandas as pd
from numpy import ndarray
from pandas import DataFrame

from ufz_core.errors import NoData
from ufz_core.threads import on_all_cores
from ufz_core.vectors import as_matrix
from ufz_core.zoning.evaluation.folds import MIN_LABELS
from ufz_core.zoning.evaluation.scores import (
    class_measures,
    confusion,
    count_pairs,
    measures,
    representative,
)
from ufz_core.zoning.models.classify import label_codes
from ufz_core.zoning.models.forest import Forest, levelled

COLUMNS = ["case", "measure", "subject", "predicted", "mean", "deviation"]


def repeated_splits(
    case: str,
    embedding: DataFrame,
    parcel_labels: DataFrame,
    *,
    train_share: float,
    repeats: int,
    seed: int,
    parts: Sequence[str] = (),
    **forest_options: Any,
) -> DataFrame:
    """A forest on random splits of the labelled parcels that have a vector.

    `parts` names the origin of each dimension; Gini importance is summed by those.
    """
    logging.getLogger(__name__).info(case)
    vectors, codes, classes = _samples(embedding, parcel_labels)
    size = len(classes)

    def trial(repeat: int) -> dict[tuple[str, str | None, str | None], float]:
        order = np.random.default_rng([seed, repeat]).permutation(len(codes))
        train, test = np.split(order, [round(train_share * len(codes))])
        forest = Forest(seed=seed + repeat, **forest_options)
        votes, gini = forest.predict(vectors[train], codes[train], vectors[test], size)
        matrix = DataFrame(count_pairs(codes[test], votes.argmax(axis=1), size), classes, classes)
        shares = matrix.div(matrix.sum(axis=1), axis=0)
        importance = pd.Series(gini[: len(parts)], parts).groupby(level=0)
        return {
            ("parcels", None, None): len(codes),
            **{(name, None, None): value for name, value in measures(matrix.to_numpy()).items()},
            **{(m, c, None): value for (c, m), value in class_measures(matrix).stack().items()},
            **{("confusion", *pair): share for pair, share in shares.stack().items()},
            **{("importance", part, None): value for part, value in importance.sum().items()},
        }

    trials = on_all_cores(trial, range(repeats))
    values = DataFrame([list(trial.values()) for trial in trials], dtype=float)
    rows = zip(trials[0], values.mean(), values.std(), strict=True)
    return DataFrame([(case, *key, mean, spread) for key, mean, spread in rows], columns=COLUMNS)


def mapped_once(
    embedding: DataFrame, parcel_labels: DataFrame, forest: Forest, *, train_share: float
) -> DataFrame:
    """The function of every parcel with a vector, by a forest on one random share of the labels."""
    codes, classes = label_codes(pd.Index(embedding.parcel_id), parcel_labels)
    labelled = np.random.default_rng(forest.seed).permutation(np.flatnonzero(codes >= 0))
    train, vectors = labelled[: round(train_share * len(labelled))], levelled(as_matrix(embedding))
    votes, _ = forest.predict(vectors[train], codes[train], vectors, len(classes))
    return embedding[["parcel_id"]].assign(function=classes[votes.argmax(axis=1)])


def forest_grid(
    embedding: DataFrame, parcel_labels: DataFrame, *, seed: int, folds: int = 1
) -> DataFrame:
    """Out-of-bag accuracy by features a split (`case`) and trees (`subject`), on 70% of parcels.

    With several `folds` of those, it is the mean over the forests that each leave one fold out,
    and `cv_accuracy` is theirs on that fold. A smaller forest is the first trees of a larger one,
    so one forest serves a whole row.
    """
    vectors, codes, classes = _samples(embedding, parcel_labels)
    train = np.random.default_rng(seed).permutation(len(codes))[: round(0.7 * len(codes))]
    vectors, codes, sizes = vectors[train], codes[train], range(2, 201, 5)
    fold = np.arange(len(codes)) % folds

    def curves(job: tuple[int, int]) -> list[tuple[int, str, int, float]]:
        features, left_out = job
        taught = (fold != left_out) | (folds == 1)
        judged = {"oob_accuracy": taught} | ({"cv_accuracy": ~taught} if folds > 1 else {})
        votes, unseen, rows = np.zeros((len(codes), len(classes))), ~taught, []
        grown = Forest(sizes[-1], features, seed).grow(vectors[taught], codes[taught])
        for trees, (tree, bag) in enumerate(grown, 1):
            unseen[taught] = bag == 0
            votes[np.ix_(unseen, np.unique(codes[taught]))] += tree.predict(vectors[unseen])
            if trees in sizes:
                right, voted = votes.argmax(axis=1) == codes, votes.any(axis=1)
                rows += [(features, m, trees, right[at & voted].mean()) for m, at in judged.items()]
        return rows

    jobs = list(product(range(2, min(40, vectors.shape[1]) + 1, 2), np.unique(fold)))
    keys = ["case", "measure", "subject"]
    cells = DataFrame(list(chain(*on_all_cores(curves, jobs))), columns=[*keys, "accuracy"])
    table = cells.groupby(keys).accuracy.agg(mean="mean", deviation="std")
    return table.reset_index().assign(predicted=None)[COLUMNS]


def best_forest(grid: DataFrame) -> dict[str, int]:
    best = grid.loc[grid["mean"][grid.measure == "oob_accuracy"].idxmax()]
    return {"max_features": int(best.case), "trees": int(best.subject)}


def scored(predictions: Mapping[str, DataFrame], parcel_labels: DataFrame) -> DataFrame:
    """The overall measures of each case's predictions."""
    rows = []
    for case, table in predictions.items():
        both = table.merge(representative(parcel_labels)[1], on="parcel_id")
        figures = measures(confusion(both.label, both.predicted).to_numpy())
        rows += [(case, name, None, None, value, None) for name, value in figures.items()]
    return DataFrame(rows, columns=COLUMNS)


def _samples(embedding: DataFrame, parcel_labels: DataFrame) -> tuple[ndarray, ndarray, pd.Index]:
    labelled = embedding.merge(parcel_labels, on="parcel_id")
    if len(labelled) < MIN_LABELS:
        raise NoData(f"fewer than {MIN_LABELS} labelled parcels have a vector")
    codes, classes = pd.factorize(labelled.label, sort=True)
    return levelled(as_matrix(labelled)), codes, classes
