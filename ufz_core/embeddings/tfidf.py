"""TF-IDF: a parcel as the weighted frequencies of its POI types (Yuan et al. 2012)."""

import numpy as np
from pandas import DataFrame

from ufz_core.corpora.words import word_counts
from ufz_core.vectors import as_embedding


def embed(parcel_pois: DataFrame, *, level: int = 2) -> DataFrame:
    """A type's share of the parcel's POIs × (1 + log(parcels ÷ parcels that have the type))."""
    counts, parcel_ids, _ = word_counts(parcel_pois, level)
    rarity = 1 + np.log(len(parcel_ids) / (counts > 0).sum(axis=0))
    return as_embedding(parcel_ids, (counts / counts.sum(axis=1)[:, None] * rarity).toarray())
