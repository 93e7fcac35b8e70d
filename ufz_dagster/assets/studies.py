"""The papers' long protocols. Each is an asset of its own, so that a study resumes."""

from functools import partial
from itertools import combinations
from typing import Any

import pandas as pd
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.city import City
from ufz_core.embeddings.rang import GRAPH_INDICES
from ufz_core.embeddings.vectors import as_embedding, as_features, as_matrix
from ufz_core.embeddings.word2vec import parcel_means, train
from ufz_core.geometry import centres_of
from ufz_core.zoning import fused, study
from ufz_core.zoning.classify import MayTrain, cross_predict
from ufz_core.zoning.folds import beyond
from ufz_core.zoning.forest import Forest
from ufz_dagster.assets.corpora import TYPES
from ufz_dagster.assets.methods import RANG_FOREST
from ufz_dagster.registry import METHODS
from ufz_dagster.steps import STUDY, city_asset

_MODES = {"single": 1, "pair": 2, "triple": 3, "quadruple": 4}
_DIMENSIONS = [10, 50, 100, 150, 200, 250, 300]
_BASELINES = {name: f"{name}_embedding" for name in ("tfidf", "lda", "word2vec", "block2vec")}
_EMBEDDINGS = {name: f"{name}_embedding" for name in METHODS}
_BUFFER_M = 500


@city_asset(group=STUDY, needs=["parcel_labels", "path_corpus"])
def sentence_labels(parcel_labels: DataFrame, path_corpus: DataFrame) -> DataFrame:
    """One row per labelled parcel that has a sentence, as the multi-pattern paper requires."""
    return parcel_labels[parcel_labels.parcel_id.isin(path_corpus.parcel_id)]


@city_asset(group=STUDY, needs=["sentence_labels", "multi_pattern_embedding"], settings=["seed"])
def forest_grid_study(
    city: City, multi_pattern_embedding: DataFrame, sentence_labels: DataFrame
) -> DataFrame:
    """One row per number of features a split and of trees: the out-of-bag accuracy."""
    return study.forest_grid(multi_pattern_embedding, sentence_labels, seed=city.seed)


def _combined(
    city: City, types: dict[str, DataFrame], pois: DataFrame, labels: DataFrame, grid: DataFrame
) -> DataFrame:
    means = parcel_means(pois, list(types.values()), settings=city.word2vec)
    parts = [name for name in types for _ in range(city.word2vec.dimensions)]
    options = study.best_forest(grid) | {"parts": parts}
    return _splits(city, "+".join(types), means, labels, 0.7, 100, **options)


def _splits(
    city: City,
    case: str,
    embedding: DataFrame,
    labels: DataFrame,
    train_share: float,
    repeats: int,
    **options: Any,
) -> DataFrame:
    protocol: dict[str, Any] = {
        "train_share": train_share,
        "repeats": city.study.repeats or repeats,
    }
    return study.repeated_splits(case, embedding, labels, seed=city.seed, **protocol | options)


def _declare_mode(mode: str, size: int) -> None:
    @city_asset(
        group=STUDY,
        name=f"corpus_{mode}_study",
        description=f"One row per {mode} of corpora and measure, over 100 splits of 70/30.",
        parents=TYPES,
        needs=["forest_grid_study", *["C"] * (size == len(TYPES))],
        settings=["word2vec", "study", "seed"],
    )
    def protocol(
        city: City,
        parcel_pois: DataFrame,
        sentence_labels: DataFrame,
        forest_grid_study: DataFrame,
        **types: DataFrame,
    ) -> DataFrame:
        trained = [(letter, vectors) for letter, vectors in types.items() if len(vectors)]
        return pd.concat(
            _combined(city, dict(chosen), parcel_pois, sentence_labels, forest_grid_study)
            for chosen in combinations(trained, size)
        )


for _mode, _size in _MODES.items():
    _declare_mode(_mode, _size)


@city_asset(group=STUDY, needs=["forest_grid_study"], settings=["word2vec", "study", "seed"])
def four_seeds_study(
    city: City,
    parcel_pois: DataFrame,
    path_corpus: DataFrame,
    sentence_labels: DataFrame,
    forest_grid_study: DataFrame,
) -> DataFrame:
    """One row per measure of corpus A trained four times: the control for extra dimensions."""
    types = {
        f"A{n}": train(path_corpus, settings=city.word2vec, seed=city.seed + n) for n in range(4)
    }
    return _combined(city, types, parcel_pois, sentence_labels, forest_grid_study)


@city_asset(
    group=STUDY,
    parents=_BASELINES,
    needs=["parcel_labels", *_BASELINES],
    settings=["study", "seed"],
)
def block2vec_study(city: City, parcel_labels: DataFrame, **embeddings: DataFrame) -> DataFrame:
    """One row per measure of Block2vec and its baselines, over 100 splits of 50/50."""
    return pd.concat(
        _splits(city, name, vectors, parcel_labels, 0.5, 100)
        for name, vectors in embeddings.items()
    )


@city_asset(
    group=STUDY, needs=["parcel_labels", "block_sequences"], settings=["block2vec", "study", "seed"]
)
def dimensions_study(city: City, block_sequences: DataFrame, parcel_labels: DataFrame) -> DataFrame:
    """One row per size of Block2vec's state and measure, over 20 splits of 50/50."""
    from ufz_core.embeddings.block2vec import embed

    cases = []
    for size in _DIMENSIONS:
        settings = city.block2vec.model_copy(update={"dimensions": size})
        vectors = embed(block_sequences, settings=settings, seed=city.seed).table
        cases.append(_splits(city, str(size), vectors, parcel_labels, 0.5, 20))
    return pd.concat(cases)


@city_asset(group=STUDY, needs=["parcel_labels", "rang_embedding"], settings=["study", "seed"])
def rang_study(
    city: City, notes: dict[str, Any], rang_embedding: DataFrame, parcel_labels: DataFrame
) -> DataFrame:
    """One row per set of RANG's indices and measure, over 30 splits of 30/70."""
    matrix, names = as_matrix(rang_embedding), notes["rang_embedding"]["features"]
    sets = {"graph": slice(GRAPH_INDICES), "morphology": slice(GRAPH_INDICES, None)}
    cases = []
    for case, chosen in (sets | {"both": slice(None)}).items():
        vectors = as_embedding(rang_embedding.parcel_id, matrix[:, chosen])
        options = RANG_FOREST | {"parts": names[chosen]}
        cases.append(_splits(city, case, vectors, parcel_labels, 0.3, 30, **options))
    return pd.concat(cases)


def _by_one_forest(
    city: City,
    embeddings: dict[str, DataFrame],
    parcels: DataFrame,
    labels: DataFrame,
    folds: DataFrame,
    may_train: MayTrain | None = None,
) -> dict[str, DataFrame]:
    spatial = folds[folds.split == "spatial"]
    return {
        name: cross_predict(
            vectors, parcels, labels, spatial, Forest(seed=city.seed), may_train
        ).table
        for name, vectors in embeddings.items()
        if len(vectors)
    }


@city_asset(group=STUDY, parents=_EMBEDDINGS, needs=["folds"], settings=["seed"])
def same_classifier_study(
    city: City, parcels: DataFrame, parcel_labels: DataFrame, folds: DataFrame, **vectors: DataFrame
) -> DataFrame:
    """One row per method and measure, with one and the same forest on every method's features."""
    return study.scored(_by_one_forest(city, vectors, parcels, parcel_labels, folds), parcel_labels)


@city_asset(group=STUDY, parents=_EMBEDDINGS, needs=["folds"], settings=["seed"])
def buffer_study(
    city: City,
    notes: dict[str, Any],
    parcels: GeoDataFrame,
    parcel_labels: DataFrame,
    label_shares: DataFrame,
    folds: DataFrame,
    **vectors: DataFrame,
) -> DataFrame:
    """One row per method and measure, with no training parcel within 500 m of a held-out one."""
    apart = partial(beyond, centres_of(parcels), buffer_m=_BUFFER_M)
    embedding = as_features(vectors.pop("fused"), notes["fused_embedding"])
    predictions = _by_one_forest(city, vectors, parcels, parcel_labels, folds, apart)
    spatial = folds[folds.split == "spatial"]
    predictions["fused"], _ = fused.cross_predict(
        embedding, parcel_labels, label_shares, spatial, seed=city.seed, may_train=apart
    )
    return study.scored(predictions, parcel_labels)
