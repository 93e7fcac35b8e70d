"""Parcels as sentences."""

from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.city import City
from ufz_core.corpora import within
from ufz_dagster.steps import city_asset


@city_asset(group="corpora", needs=["parcel_pois"], settings=["word2vec"])
def path_corpus(city: City, parcels: GeoDataFrame, parcel_pois: GeoDataFrame) -> DataFrame:
    """Corpus A. One row per parcel: its POI types along their shortest path."""
    return within.path_corpus(parcels, parcel_pois, level=city.word2vec.level)
