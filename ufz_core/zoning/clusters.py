"""K-means on an embedding, with the number of clusters chosen by silhouette."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
import pandas as pd
from numpy import ndarray
from pandas import DataFrame, Series

from ufz_core.errors import NoData
from ufz_core.tables import Noted
from ufz_core.threads import on_all_cores, one_sklearn_thread
from ufz_core.vectors import as_matrix, standardise

Metric = Literal["cosine", "euclidean", "standardised"]
_SWEEP_SAMPLE = 3_000  # the silhouette is quadratic in parcels


@one_sklearn_thread
def cluster(
    embedding: DataFrame,
    *,
    ks: range,
    k: int | None = None,
    metric: Metric = "cosine",
    seed: int = 0,
) -> Noted:
    """Each parcel's cluster, numbered from the largest, and the silhouette of every k in `ks`.

    The best k is taken unless `k` is given. K-means on unit vectors ranks by cosine distance.
    """
    from sklearn.metrics import pairwise_distances, silhouette_score
    from sklearn.preprocessing import normalize

    vectors, sample, distinct = _prepared(embedding, metric, seed)
    candidates = [n for n in sorted({*ks, k or ks[0]}) if n < distinct]
    if not candidates or (k and k not in candidates):
        raise NoData("too few parcels differ to form clusters")

    distances = pairwise_distances(sample, metric=metric if metric == "cosine" else "euclidean")

    @one_sklearn_thread
    def trial(count: int) -> tuple[ndarray, float]:
        centres, members = _started(sample, count, seed)
        return centres, float(silhouette_score(distances, members, metric="precomputed"))

    trials = dict(zip(candidates, on_all_cores(trial, candidates), strict=True))
    silhouettes = {count: round(score, 4) for count, (_, score) in trials.items()}
    best = k or max(silhouettes, key=silhouettes.__getitem__)
    table = embedding[["parcel_id"]].assign(cluster=_settled(vectors, trials[best][0]))
    means = DataFrame(normalize(vectors)).groupby(table.cluster.to_numpy()).mean().to_numpy(float)
    notes = {
        "k": best,
        "silhouettes": {str(n): score for n, score in silhouettes.items()},
        "mean_similarity": (means @ means.T).round(3).tolist(),  # of parcels, cluster by cluster
    }
    return Noted(table, notes)


@one_sklearn_thread
def cuts(
    embedding: DataFrame, *, ks: Iterable[int], metric: Metric = "cosine", seed: int = 0
) -> DataFrame:
    """Each parcel's cluster at each `k` that the parcels allow, as `cluster` would give it."""
    vectors, sample, distinct = _prepared(embedding, metric, seed)
    return pd.concat(
        embedding[["parcel_id"]].assign(
            k=k, cluster=_settled(vectors, _started(sample, k, seed)[0])
        )
        for k in sorted(set(ks))
        if k < distinct
    )


def _prepared(embedding: DataFrame, metric: Metric, seed: int) -> tuple[ndarray, ndarray, int]:
    """The vectors on the metric's scale, a sample of them, and how many in that differ."""
    from sklearn.preprocessing import normalize

    scale = {"cosine": normalize, "standardised": standardise}.get(metric, np.asarray)
    vectors = scale(as_matrix(embedding))
    sample = vectors[np.random.default_rng(seed).permutation(len(vectors))[:_SWEEP_SAMPLE]]
    return vectors, sample, len(np.unique(sample.round(4), axis=0))


def _started(sample: ndarray, k: int, seed: int) -> tuple[ndarray, ndarray]:
    from sklearn.cluster import KMeans

    model = KMeans(k, n_init=2, random_state=seed).fit(sample)
    return model.cluster_centers_, model.labels_


def _settled(vectors: ndarray, centres: ndarray) -> ndarray:
    """All vectors' clusters, from the sample's centres on, numbered from the largest."""
    from sklearn.cluster import KMeans

    clusters = KMeans(len(centres), init=centres, n_init=1).fit_predict(vectors)
    return Series(clusters).value_counts().index.get_indexer(clusters) + 1
