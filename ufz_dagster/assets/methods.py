"""The methods. Each function is an embedding; its clusters and predictions come with it."""

from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core import tables
from ufz_core.city import City
from ufz_core.embeddings import dmr as dmr_model
from ufz_core.embeddings import lda as lda_model
from ufz_core.embeddings import rang as rang_model
from ufz_core.embeddings import tfidf as tfidf_model
from ufz_core.embeddings.word2vec import parcel_means
from ufz_core.features.describe import standardised
from ufz_core.tables import Noted
from ufz_core.vectors import Features, named
from ufz_core.zoning.evaluation.protocols import RANG_FOREST
from ufz_core.zoning.models.classify import cross_predict
from ufz_core.zoning.models.forest import Forest
from ufz_core.zoning.predictions import pooled
from ufz_dagster.assets.corpora import TYPES
from ufz_dagster.engine.graph import city_asset
from ufz_dagster.engine.registry import method

DMR_KS = range(3, 20)


@city_asset(group="predictions", needs=["folds"])
def majority_predictions(parcels: DataFrame, parcel_labels: DataFrame, folds: DataFrame) -> Noted:
    """One row per parcel and split: the commonest class in training, as a baseline."""
    nothing = tables.empty("majority_embedding")
    table, notes = cross_predict(nothing, parcels, parcel_labels, folds, Forest())
    return Noted(table.assign(has_vector=True), notes)


@method(needs=["parcel_pois"], settings=["word2vec"])
def tfidf(city: City, parcel_pois: DataFrame) -> DataFrame:
    """One row per parcel with POIs: the TF-IDF weights of their types."""
    return tfidf_model.embed(parcel_pois, level=city.word2vec.level)


@method(needs=["parcel_pois"], settings=["lda", "word2vec", "seed"])
def lda(city: City, parcel_pois: DataFrame) -> Noted:
    """One row per parcel with POIs: the topics of their types."""
    level = city.word2vec.level
    return lda_model.embed(parcel_pois, topics=city.lda.topics, level=level, seed=city.seed)


@method(needs=["path_types"], settings=["word2vec"])
def word2vec(city: City, parcel_pois: DataFrame, path_types: DataFrame) -> DataFrame:
    """One row per parcel with POIs: the mean of their types' vectors from corpus A."""
    return parcel_means(parcel_pois, [path_types], settings=city.word2vec)


@method(needs=["parcel_pois"], parents=TYPES, settings=["word2vec"], trees=172, max_features=10)
def multi_pattern(city: City, parcel_pois: DataFrame, **types: DataFrame) -> Noted:
    """One row per parcel with POIs: the mean of their types' vectors from corpora P, A, B and C."""
    means = parcel_means(parcel_pois, list(types.values()), settings=city.word2vec)
    trained = [letter for letter, vectors in types.items() if len(vectors)]
    names = [f"{letter}{n}" for letter in trained for n in range(city.word2vec.dimensions)]
    return Noted(means, {"features": names})


@method(needs=["block_sequences"], settings=["block2vec", "seed"], ks=range(2, 17))
def block2vec(city: City, block_sequences: DataFrame) -> Noted:
    """One row per parcel with POIs: the final state of an LSTM that read them."""
    from ufz_core.embeddings.block2vec import embed

    return embed(block_sequences, settings=city.block2vec, seed=city.seed)


@method(needs=["bike_corpus"], settings=["dmr", "seed"], ks=DMR_KS, metric="euclidean")
def dmr(
    city: City, parcels: GeoDataFrame, parcel_pois: GeoDataFrame, bike_corpus: DataFrame
) -> Noted:
    """One row per parcel that a bike station serves: the topics of its rentals, given its POIs."""
    shares = dmr_model.poi_shares(parcels, parcel_pois, bike_corpus)
    return dmr_model.embed(bike_corpus, shares, settings=city.dmr, seed=city.seed)


@method(needs=["rang_indices"], metric="standardised", **RANG_FOREST)
def rang(rang_indices: DataFrame) -> Noted:
    """One row per parcel: the 32 indices of its land-cover graph."""
    return rang_model.embed(rang_indices)


@method(own_classifier=True)
def fused(plots: DataFrame, plot_features: Features) -> Noted:
    """One row per parcel: the mean of its plots' features, on one scale. It has seen no label."""
    return named(pooled(standardised(plot_features.dropna(axis=1, how="all")), plots))
