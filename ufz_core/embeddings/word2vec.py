"""Word2Vec: a vector for each POI type, and a parcel as the mean of its POIs (Yao et al. 2017)."""

import math

import numpy as np
import pandas as pd
from pandas import DataFrame

from ufz_core.corpora.words import word_counts
from ufz_core.errors import NoData
from ufz_core.settings import Word2VecSettings
from ufz_core.vectors import as_embedding, as_matrix

PAPER_EPOCHS = 500
_TRAINING_WORDS = 5_000_000
_MAX_SENTENCE = 10_000  # gensim ignores what follows


def train(corpus: DataFrame, *, settings: Word2VecSettings, seed: int) -> DataFrame:
    """A CBOW vector for each word of a corpus, as `word` and `vector`.

    A few hundred words converge after some millions of examples, however large the corpus, so
    unless `epochs` is set, training sees about that many.
    """
    from gensim.models import Word2Vec

    sentences = corpus.words.to_numpy()
    if settings.shuffle:  # in their spatial order, a single pass ends up knowing one district best
        sentences = np.random.default_rng(seed).permutation(sentences)
    lines = [
        words[start : start + _MAX_SENTENCE].tolist()
        for words in sentences
        for start in range(0, len(words), _MAX_SENTENCE)
    ]
    needed = min(math.ceil(_TRAINING_WORDS / sum(map(len, lines))), PAPER_EPOCHS)
    model = Word2Vec(
        lines,
        vector_size=settings.dimensions,
        window=settings.window,
        epochs=settings.epochs or needed,
        min_count=1,
        workers=1,  # with more, gensim does not repeat itself
        seed=seed,
    )
    return DataFrame({"word": model.wv.index_to_key, "vector": list(model.wv.vectors)})


def parcel_means(
    parcel_pois: DataFrame, type_vectors: list[DataFrame], *, settings: Word2VecSettings
) -> DataFrame:
    """The mean over each parcel's POIs of their types' vectors, those of several corpora side by
    side. A type that a corpus lacks is zero there."""
    counts, parcel_ids, words = word_counts(parcel_pois, settings.level)
    vectors = side_by_side(type_vectors).reindex(words).to_numpy()
    known = counts @ ~np.isnan(vectors).all(axis=1)
    enough = (known > 0) & (counts.sum(axis=1) >= settings.min_pois)
    means = (counts @ np.nan_to_num(vectors))[enough] / known[enough, None]
    return as_embedding(parcel_ids[enough], means)


def side_by_side(type_vectors: list[DataFrame]) -> DataFrame:
    """One row a word, with its vectors from each corpus that has any."""
    blocks = [DataFrame(as_matrix(types), types.word) for types in type_vectors if len(types)]
    if not blocks:
        raise NoData("POIs are too sparse to form a sentence")
    return pd.concat(blocks, axis=1, sort=True)
