"""Registering a method: its embedding brings clusters and predictions with it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pandas import DataFrame

from ufz_core.city import City
from ufz_core.tables import Noted
from ufz_core.zoning.clusters import Metric, cluster
from ufz_core.zoning.models.classify import cross_predict
from ufz_core.zoning.models.forest import Forest
from ufz_dagster.engine.graph import F, city_asset

METHODS: list[str] = []


def each_method(kind: str) -> dict[str, str]:
    """The table of one kind, such as `clusters`, that each method has."""
    return {name: f"{name}_{kind}" for name in METHODS}


def method(
    function: Any = None,
    *,
    needs: Sequence[str] = (),
    settings: Sequence[str] = (),
    parents: Mapping[str, str] | None = None,
    version: int = 1,
    ks: range = range(4, 17),
    metric: Metric = "cosine",
    own_classifier: bool = False,
    **forest_options: Any,
) -> Callable[[F], F]:
    """Register a function as a method's embedding; its clusters and predictions come with it.

    A method with its `own_classifier` declares `<method>_predictions` itself.
    """

    grown = Forest(**forest_options)

    def register(embed: F) -> F:
        name = embed.__name__
        embedding = {"embedding": f"{name}_embedding"}
        city_asset(
            group="embeddings",
            name=f"{name}_embedding",
            parents=parents,
            needs=needs,
            settings=settings,
            version=version,
        )(embed)
        METHODS.append(name)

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
            return cluster(embedding, ks=ks, k=city.clusters.k, metric=metric, seed=city.seed)

        if own_classifier:
            return embed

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
        ) -> Noted:
            """One row per parcel and split: what a forest that never saw its label predicts."""
            forest = replace(grown, seed=city.seed)
            return cross_predict(embedding, parcels, parcel_labels, folds, forest)

        return embed

    return register(function) if function else register
