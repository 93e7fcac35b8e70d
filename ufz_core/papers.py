"""Each paper's embedding in one call, by the assets' own steps and default settings."""

from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core import settings as s
from ufz_core.corpora import blocks, neighbourhoods, rentals, types, within
from ufz_core.cover import graph, objects
from ufz_core.embeddings import dmr as dmr_model
from ufz_core.embeddings import rang as rang_model
from ufz_core.embeddings.word2vec import parcel_means, train
from ufz_core.tables import conform

__all__ = ["block2vec", "dmr", "multi_pattern", "rang"]


def multi_pattern(
    parcels: GeoDataFrame, parcel_pois: GeoDataFrame, roads: GeoDataFrame, *, seed: int = 0
) -> DataFrame:
    """Qin et al. 2022: the mean Word2Vec vector of a parcel's POI types, in four corpora."""
    words, pois = s.Word2VecSettings(), parcel_pois
    options: dict = {"settings": s.MultiPatternSettings(), "level": words.level, "seed": seed}
    influence = types.influence_distances(pois, None, level=words.level)
    corpora = [
        neighbourhoods.influence_corpus(parcels, pois, influence, route=words.route, **options),
        within.path_corpus(parcels, pois, level=words.level, route=words.route),
        within.centre_corpus(parcels, pois, level=words.level),
    ]
    if len(roads):
        corpora.append(neighbourhoods.road_corpus(parcels, pois, roads, **options))
    vectors = [train(corpus, settings=words, seed=seed) for corpus in corpora if len(corpus)]
    return parcel_means(pois, vectors, settings=words)


def block2vec(parcels: GeoDataFrame, parcel_pois: GeoDataFrame, *, seed: int = 0) -> DataFrame:
    """Sun et al. 2021: the final state of an LSTM that has read a parcel's POIs."""
    from ufz_core.embeddings.block2vec import embed

    settings = s.Block2vecSettings()
    sequences = blocks.block_sequences(parcels, parcel_pois, settings=settings)
    return embed(sequences, settings=settings, seed=seed).table


def dmr(
    parcels: GeoDataFrame,
    parcel_pois: GeoDataFrame,
    bikes: GeoDataFrame,
    boundary: GeoDataFrame,
    *,
    seed: int = 0,
) -> DataFrame:
    """Zhang et al. 2018: the topics of a parcel's bike rentals, given its POIs."""
    service, _ = rentals.serve_parcels(parcels, bikes, boundary, service_m=None)
    corpus, _ = rentals.rental_corpus(bikes, service)
    shares = dmr_model.poi_shares(parcels, parcel_pois, corpus)
    return dmr_model.embed(corpus, shares, settings=s.DmrSettings(), seed=seed).table


def rang(parcels: GeoDataFrame, land_cover: GeoDataFrame, *, seed: int = 0) -> DataFrame:
    """Zhang et al. 2019: 32 indices of the graph of a parcel's land cover."""
    near = s.RangSettings()
    things = objects.cover_objects(
        parcels, land_cover, tolerance_m=near.tolerance_m, shore_m=near.shore_m
    )
    edges = graph.adjacency(things, tolerance_m=near.tolerance_m)
    nodes = graph.centralities(things, edges, seed=seed)
    indices = rang_model.indices(parcels, things, nodes, edges)
    return rang_model.embed(conform(indices, "rang_indices")).table
