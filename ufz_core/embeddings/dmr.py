"""DMR: topics of bike rentals, with the POIs around a parcel as their prior (Zhang et al. 2018)."""

import numpy as np
from geopandas import GeoDataFrame
from pandas import DataFrame, crosstab

from ufz_core.embeddings.lda import fit_topics
from ufz_core.projection import project, to_metric
from ufz_core.settings import DmrSettings
from ufz_core.tables import Noted
from ufz_core.vectors import as_embedding

_REACH_M = 100
_CATEGORIES = 30  # a taxonomy with one level may have hundreds


def poi_shares(parcels: GeoDataFrame, parcel_pois: GeoDataFrame, corpus: DataFrame) -> DataFrame:
    """For each document, the share of each first-level category within 100 m of its parcel."""
    served = to_metric(parcels).set_index("parcel_id").loc[corpus.parcel_id]
    pois = project(parcel_pois, served.crs)
    parcel, poi = pois.sindex.query(served.geometry, "dwithin", distance=_REACH_M)
    shares = crosstab(parcel, pois.category_1.array[poi])
    shares = shares.div(shares.sum(axis=1), axis=0)
    commonest = shares.sum().nlargest(_CATEGORIES).index
    return shares[commonest].reindex(range(len(served)), fill_value=0.0)


def embed(
    corpus: DataFrame, shares: DataFrame | None, *, settings: DmrSettings, seed: int
) -> Noted:
    """The topics of each served parcel. Without `shares`, this is plain LDA."""
    topics, perplexity = fit_topics(
        corpus.words,
        topics=settings.topics,
        iterations=settings.iterations,
        seed=seed,
        metadata=None if shares is None else threshold_labels(shares),
    )
    return Noted(as_embedding(corpus.parcel_id, topics), {"perplexity": perplexity})


def controls(
    corpus: DataFrame, shares: DataFrame, *, settings: DmrSettings, seed: int
) -> dict[str, DataFrame]:
    """Embeddings that each lack something that DMR has."""
    shuffled = shares.sample(frac=1, random_state=seed)
    return {
        "lda": embed(corpus, None, settings=settings, seed=seed).table,
        "poi_shares": as_embedding(corpus.parcel_id, shares.to_numpy()),
        "dmr_shuffled": embed(corpus, shuffled, settings=settings, seed=seed).table,
    }


def threshold_labels(shares: DataFrame) -> list[list[str]]:
    """tomotopy takes labels, not numbers, so a share becomes the quartiles that it exceeds."""
    quartiles = shares.quantile([0.25, 0.5, 0.75])
    exceeds = {
        f"{category}>{limit:.4f}": shares[category] > limit
        for category in shares
        for limit in quartiles[category].unique()
    }
    labels = np.array(list(exceeds), dtype=str)
    return [labels[row].tolist() for row in DataFrame(exceeds, shares.index).to_numpy(bool)]
