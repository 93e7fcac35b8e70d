"""Each method's embedding, clusters and predictions."""

from collections.abc import Callable, Sequence
from typing import Any

from pandas import DataFrame

from ufz_core import tables
from ufz_core.city import City
from ufz_core.embeddings import tfidf as tfidf_model
from ufz_core.embeddings import word2vec as word2vec_model
from ufz_core.tables import Noted
from ufz_core.zoning.classify import cross_predict, forest
from ufz_core.zoning.clusters import cluster
from ufz_dagster.steps import F, city_asset

METHODS: list[str] = []


def method(
    *,
    needs: Sequence[str],
    settings: Sequence[str] = (),
    version: int = 1,
    ks: range = range(4, 17),
    cosine: bool = True,
    **forest_options: Any,
) -> Callable[[F], F]:
    """Register a function as a method's embedding; its clusters and predictions come with it."""

    def register(embed: F) -> F:
        name = embed.__name__
        METHODS.append(name)
        embedding = {"embedding": f"{name}_embedding"}
        city_asset(
            group="embeddings",
            name=f"{name}_embedding",
            needs=needs,
            settings=settings,
            version=version,
        )(embed)

        @city_asset(
            group="clusters",
            name=f"{name}_clusters",
            parents=embedding,
            needs=["embedding"],
            settings=["seed", "clusters"],
            version=version,
        )
        def clusters(city: City, embedding: DataFrame) -> Noted:
            """One row per parcel that has a vector: its k-means cluster."""
            return cluster(embedding, ks=ks, k=city.clusters.k, cosine=cosine, seed=city.seed)

        @city_asset(
            group="predictions",
            name=f"{name}_predictions",
            parents=embedding,
            needs=["embedding", "folds"],
            settings=["seed"],
            version=version,
        )
        def predictions(
            city: City,
            embedding: DataFrame,
            parcels: DataFrame,
            parcel_labels: DataFrame,
            folds: DataFrame,
        ) -> DataFrame:
            """One row per parcel and split: what a forest that never saw its label predicts."""
            model = forest(seed=city.seed, **forest_options)
            return cross_predict(embedding, parcels, parcel_labels, folds, model)

        return embed

    return register


@city_asset(group="predictions", needs=["folds"])
def majority_predictions(
    parcels: DataFrame, parcel_labels: DataFrame, folds: DataFrame
) -> DataFrame:
    """One row per parcel and split: the commonest class in training, as a baseline."""
    nothing = tables.empty("majority_embedding")
    return cross_predict(nothing, parcels, parcel_labels, folds, model=None).assign(has_vector=True)


@method(needs=["parcel_pois"], settings=["word2vec"])
def tfidf(city: City, parcel_pois: DataFrame) -> DataFrame:
    """One row per parcel with POIs: the TF-IDF weights of their types."""
    return tfidf_model.embed(parcel_pois, level=city.word2vec.level)


@method(needs=["path_corpus"], settings=["word2vec", "seed"])
def word2vec(city: City, parcel_pois: DataFrame, path_corpus: DataFrame) -> DataFrame:
    """One row per parcel with POIs: the mean of their types' vectors from corpus A."""
    types = word2vec_model.train(path_corpus, settings=city.word2vec, seed=city.seed)
    return word2vec_model.parcel_means(parcel_pois, [types], level=city.word2vec.level)
