"""LDA: a parcel as a mixture of topics over its words (Gao et al. 2017)."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy import ndarray
from pandas import DataFrame, Series

from ufz_core.corpora.words import words_of
from ufz_core.tables import Noted
from ufz_core.vectors import as_embedding

_ITERATIONS = 200
_CURVE_STEP = 10


def embed(parcel_pois: DataFrame, *, topics: int, level: int = 2, seed: int = 0) -> Noted:
    """The topics of each parcel's POI types."""
    documents = Series(words_of(parcel_pois, level)).groupby(parcel_pois.parcel_id.array).agg(list)
    shares, perplexity = fit_topics(documents, topics=topics, iterations=_ITERATIONS, seed=seed)
    return Noted(as_embedding(documents.index, shares), {"perplexity": perplexity})


def fit_topics(
    documents: Iterable[Sequence[str]],
    *,
    topics: int,
    iterations: int,
    seed: int,
    metadata: Sequence[Sequence[str]] | None = None,
) -> tuple[ndarray, dict[str, float]]:
    """Each document's topic shares, and the perplexity by iteration.

    With `metadata` labels for each document this is DMR, in which they shape its prior.
    """
    import tomotopy

    kind = tomotopy.LDAModel if metadata is None else tomotopy.DMRModel
    model = kind(k=topics, seed=seed)
    for at, words in enumerate(documents):
        model.add_doc(list(words), **({} if metadata is None else {"multi_metadata": metadata[at]}))
    perplexity = {}
    for done in range(0, iterations, _CURVE_STEP):
        model.train(min(_CURVE_STEP, iterations - done), workers=1)  # more do not repeat
        perplexity[str(model.global_step)] = round(float(model.perplexity), 2)
    return np.array([document.get_topic_dist() for document in model.docs]), perplexity
