"""Parcels as sentences and documents, and the type vectors that each POI corpus teaches."""

from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.city import City
from ufz_core.corpora import blocks, neighbourhoods, rentals, types, within
from ufz_core.embeddings.word2vec import train
from ufz_core.tables import Noted
from ufz_dagster.engine.graph import city_asset

CORPORA = {"P": "influence", "A": "path", "B": "centre", "C": "road"}
TYPES = {letter: f"{name}_types" for letter, name in CORPORA.items()}


@city_asset(group="corpora", needs=["parcel_pois"], settings=["word2vec"])
def path_corpus(city: City, parcels: GeoDataFrame, parcel_pois: GeoDataFrame) -> DataFrame:
    """Corpus A. One row per parcel: its POI types along their shortest path."""
    return within.path_corpus(
        parcels, parcel_pois, level=city.word2vec.level, route=city.word2vec.route
    )


@city_asset(group="corpora", needs=["parcel_pois"], settings=["word2vec"])
def centre_corpus(city: City, parcels: GeoDataFrame, parcel_pois: GeoDataFrame) -> DataFrame:
    """Corpus B. One row per parcel: its POI types by distance from its centroid."""
    return within.centre_corpus(parcels, parcel_pois, level=city.word2vec.level)


@city_asset(
    group="corpora", needs=["parcel_pois", "roads"], settings=["word2vec", "multi_pattern", "seed"]
)
def road_corpus(
    city: City, parcels: GeoDataFrame, parcel_pois: GeoDataFrame, roads: GeoDataFrame
) -> DataFrame:
    """Corpus C. One row per sampling point on a road: the POI types around it."""
    return neighbourhoods.road_corpus(
        parcels,
        parcel_pois,
        roads,
        settings=city.multi_pattern,
        level=city.word2vec.level,
        seed=city.seed,
    )


@city_asset(group="corpora", needs=["parcel_pois"], settings=["word2vec", "multi_pattern"])
def type_influence(city: City, parcel_pois: DataFrame) -> DataFrame:
    """One row per POI type: how far its influence reaches."""
    given = city.multi_pattern.influence
    return types.influence_distances(parcel_pois, given, level=city.word2vec.level)


@city_asset(group="corpora", needs=["parcel_pois"], settings=["word2vec", "multi_pattern", "seed"])
def influence_corpus(
    city: City, parcels: GeoDataFrame, parcel_pois: GeoDataFrame, type_influence: DataFrame
) -> DataFrame:
    """Corpus P. One row per POI: the POI types within its influence."""
    return neighbourhoods.influence_corpus(
        parcels,
        parcel_pois,
        type_influence,
        settings=city.multi_pattern,
        level=city.word2vec.level,
        route=city.word2vec.route,
        seed=city.seed,
    )


for _letter, _name in CORPORA.items():

    @city_asset(
        group="embeddings",
        name=TYPES[_letter],
        description=f"One row per POI type: its Word2Vec vector from corpus {_letter}.",
        parents={"corpus": f"{_name}_corpus"},
        needs=["corpus"],
        settings=["word2vec", "seed"],
    )
    def _types(city: City, corpus: DataFrame) -> DataFrame:
        return train(corpus, settings=city.word2vec, seed=city.seed)


@city_asset(group="corpora", needs=["parcel_pois"], settings=["block2vec"])
def block_sequences(city: City, parcels: GeoDataFrame, parcel_pois: GeoDataFrame) -> DataFrame:
    """One row per parcel with POIs: their types from its centre outwards, and its context."""
    return blocks.block_sequences(parcels, parcel_pois, settings=city.block2vec)


@city_asset(group="corpora", needs=["bikes"], settings=["dmr"])
def station_service(
    city: City, parcels: GeoDataFrame, bikes: GeoDataFrame, boundary: GeoDataFrame
) -> Noted:
    """One row per parcel and bike station that serves it."""
    return rentals.serve_parcels(parcels, bikes, boundary, service_m=city.dmr.service_m)


@city_asset(group="corpora", needs=["station_service"])
def bike_rhythms(bikes: DataFrame, station_service: DataFrame) -> Noted:
    """One row per served parcel: its rental ratio in each hour of the week."""
    return rentals.weekly_rhythms(bikes, station_service)


@city_asset(group="corpora", needs=["station_service"])
def bike_corpus(bikes: DataFrame, station_service: DataFrame) -> Noted:
    """One row per served parcel: a word such as `Mon08empty` for each observed hour."""
    return rentals.rental_corpus(bikes, station_service)
