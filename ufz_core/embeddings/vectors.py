"""Between matrices and the tables in which embeddings are stored."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy import ndarray
from pandas import DataFrame, Index
from scipy.sparse import csr_array

from ufz_core.corpora.words import words_of


def as_embedding(parcel_ids: Sequence[str] | Index, matrix: ndarray) -> DataFrame:
    return DataFrame({"parcel_id": parcel_ids, "vector": list(matrix.astype(np.float32))})


def as_matrix(embedding: DataFrame) -> ndarray:
    return np.stack(embedding.vector.to_numpy())


def word_counts(parcel_pois: DataFrame, level: int) -> tuple[csr_array, Index, Index]:
    """How often each word occurs in each parcel that has POIs, with the parcels and the words."""
    inside = parcel_pois.parcel_id.notna().to_numpy()
    row, parcel_ids = pd.factorize(parcel_pois.parcel_id[inside], sort=True)
    column, words = pd.factorize(words_of(parcel_pois, level)[inside], sort=True)
    cells = (row.astype(np.int32), column.astype(np.int32))
    return csr_array((np.ones(len(row)), cells)), Index(parcel_ids), Index(words)
