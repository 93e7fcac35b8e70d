"""What Sun et al. 2021 compare Block2vec with."""

from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.corpora.within import path_corpus
from ufz_core.corpora.words import capped_words
from ufz_core.embeddings import lda, tfidf
from ufz_core.embeddings.word2vec import parcel_means, train
from ufz_core.errors import NoData
from ufz_core.settings import Block2vecSettings, Word2VecSettings


def baselines_of(
    parcels: GeoDataFrame,
    parcel_pois: GeoDataFrame,
    block2vec: Block2vecSettings,
    word2vec: Word2VecSettings,
    *,
    topics: int,
    seed: int,
) -> dict[str, DataFrame]:
    """TF-IDF, LDA and Word2Vec of the very words that Block2vec reads, for the same parcels."""
    words = capped_words(parcel_pois, block2vec.level, block2vec.max_types)
    pois = parcel_pois.assign(category_1=words)
    settings = word2vec.model_copy(update={"level": 1, "min_pois": 1})
    if (corpus := path_corpus(parcels, pois, level=1, route=settings.route)).empty:
        raise NoData("POIs are too sparse to form a sentence")
    types = train(corpus, settings=settings, seed=seed)
    return {
        "tfidf": tfidf.embed(pois, level=1),
        "lda": lda.embed(pois, topics=topics, level=1, seed=seed).table,
        "word2vec": parcel_means(pois, [types], settings=settings),
    }
