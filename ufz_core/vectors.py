"""Between matrices and the tables in which embeddings are stored."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from numpy import ndarray
from pandas import DataFrame, Index, Series

from ufz_core.errors import NoData, UfzError
from ufz_core.tables import Noted
from ufz_core.threads import one_thread

_COMPARED = 6_000


def as_embedding(parcel_ids: Sequence[str] | Index, matrix: ndarray) -> DataFrame:
    return DataFrame({"parcel_id": parcel_ids, "vector": list(matrix.astype(np.float32))})


def as_matrix(embedding: DataFrame) -> ndarray:
    return np.stack(embedding.vector.to_numpy())


def named(features: DataFrame) -> Noted:
    """Features by parcel or plot as an id and a vector, with their names as a note."""
    vectors = list(np.ascontiguousarray(features, np.float32))
    return Noted(
        DataFrame({str(features.index.name): features.index, "vector": vectors}),
        {"features": list(features)},
    )


def as_features(table: DataFrame, notes: dict[str, Any]) -> DataFrame:
    """The reverse of `named`."""
    ids = Index(table.iloc[:, 0])
    return (
        DataFrame(as_matrix(table), ids, notes["features"], copy=False)
        if len(ids)
        else DataFrame(index=ids)
    )


def require_ids(found: Index, expected: Series) -> None:
    """Rows that are joined by position must have the same ids in the same order."""
    if not found.equals(Index(expected)):
        raise UfzError(f"The features do not have one row for each {expected.name}, in order.")


# As a step's parameter: a row for each id, and a named column for each feature.
Features = Annotated[DataFrame, as_features]


def standardise(matrix: ndarray) -> ndarray:
    """Measures in mixed units, made comparable: long tails are drawn in, and a gap is the mean."""
    table = DataFrame(np.arcsinh(matrix))
    return ((table - table.mean()) / table.std()).fillna(0).clip(-4, 4).to_numpy(np.float32)


@one_thread
def most_similar(embedding: DataFrame, *, count: int = 5) -> DataFrame:
    """For each parcel, the others whose vectors have the highest cosine similarity to its own.

    In a city of over 6,000 parcels, it is compared only with a few thousand that resemble it.
    """
    if len(embedding) < 2:
        raise NoData("there is only one parcel to compare")
    vectors, count = as_matrix(embedding), min(count, len(embedding) - 1)
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    others, similarity = np.empty((len(vectors), count), int), np.empty((len(vectors), count))
    for rows in _leaves(vectors, np.arange(len(vectors))):
        cosines = vectors[rows] @ vectors[rows].T
        np.fill_diagonal(cosines, -np.inf)
        best = np.argpartition(cosines, -count)[:, -count:]
        best = np.take_along_axis(
            best, np.argsort(-np.take_along_axis(cosines, best, 1), kind="stable"), 1
        )
        others[rows], similarity[rows] = rows[best], np.take_along_axis(cosines, best, 1)
    ids = embedding.parcel_id.to_numpy()
    return DataFrame(
        {
            "parcel_id": ids.repeat(count),
            "other_id": ids[others.ravel()],
            "similarity": similarity.ravel(),
        }
    )


def _leaves(vectors: ndarray, rows: ndarray) -> list[ndarray]:
    """The rows, halved along their principal axis until each part can be compared pair by pair."""
    if len(rows) <= _COMPARED:
        return [rows]
    sample = vectors[rows[:: len(rows) // 500]]
    axis = np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False)[2][0]
    halves = np.array_split(rows[np.argsort(vectors[rows] @ axis, kind="stable")], 2)
    return [leaf for half in halves for leaf in _leaves(vectors, half)]
