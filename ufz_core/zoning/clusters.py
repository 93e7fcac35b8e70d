"""K-means on an embedding, with the number of clusters chosen by silhouette."""

from typing import Literal

import numpy as np
from numpy import ndarray
from pandas import DataFrame, Series

from ufz_core.errors import NoData
from ufz_core.tables import Noted
from ufz_core.threads import on_all_cores, one_thread
from ufz_core.vectors import as_matrix, standardise

Metric = Literal["cosine", "euclidean", "standardised"]
_SWEEP_SAMPLE = 3_000  # the silhouette is quadratic in parcels


@one_thread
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
    from sklearn.cluster import KMeans
    from sklearn.metrics import pairwise_distances, silhouette_score
    from sklearn.preprocessing import normalize

    vectors = as_matrix(embedding)
    vectors = {"cosine": normalize, "standardised": standardise}.get(metric, np.asarray)(vectors)
    sample = vectors[np.random.default_rng(seed).permutation(len(vectors))[:_SWEEP_SAMPLE]]
    distinct = len(np.unique(sample.round(4), axis=0))
    candidates = [n for n in sorted({*ks, k or ks[0]}) if n < distinct]
    if not candidates or (k and k not in candidates):
        raise NoData("too few parcels differ to form clusters")

    distances = pairwise_distances(sample, metric=metric if metric == "cosine" else "euclidean")

    @one_thread
    def trial(count: int) -> tuple[KMeans, float]:
        model = KMeans(count, n_init=2, random_state=seed).fit(sample)
        return model, float(silhouette_score(distances, model.labels_, metric="precomputed"))

    trials = dict(zip(candidates, on_all_cores(trial, candidates), strict=True))
    silhouettes = {count: round(score, 4) for count, (_, score) in trials.items()}
    best = k or max(silhouettes, key=silhouettes.__getitem__)
    clusters = KMeans(best, init=trials[best][0].cluster_centers_, n_init=1).fit_predict(vectors)
    table = DataFrame({"parcel_id": embedding.parcel_id, "cluster": _by_size(clusters)})
    means = DataFrame(normalize(vectors)).groupby(table.cluster.to_numpy()).mean().to_numpy(float)
    notes = {
        "k": best,
        "silhouettes": {str(n): score for n, score in silhouettes.items()},
        "mean_similarity": (means @ means.T).round(3).tolist(),  # of parcels, cluster by cluster
    }
    return Noted(table, notes)


def _by_size(clusters: ndarray) -> ndarray:
    return Series(clusters).value_counts().index.get_indexer(clusters) + 1
