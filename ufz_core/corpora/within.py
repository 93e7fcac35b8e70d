"""Corpora with one sentence a parcel, made of the POIs in it."""

import numpy as np
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import DataFrame, Index

from ufz_core.corpora.paths import shortest_path
from ufz_core.corpora.words import sentences, words_of
from ufz_core.geometry import coordinates
from ufz_core.projection import to_metric
from ufz_core.settings import Route


class Placed:
    """POIs as arrays: their words, their metric positions, and the position of their parcel."""

    def __init__(self, parcels: GeoDataFrame, parcel_pois: GeoDataFrame, level: int) -> None:
        self.parcels = to_metric(parcels)
        self.ids = parcels.parcel_id.to_numpy()
        self.centres = coordinates(self.parcels)
        self.words = words_of(parcel_pois, level)
        self.points = coordinates(parcel_pois.to_crs(self.parcels.crs))
        self.parcel = Index(self.ids).get_indexer(parcel_pois.parcel_id)  # -1 outside the area
        self.counts = np.bincount(self.parcel[self.parcel >= 0], minlength=len(parcels))

    def along_paths(self, route: Route) -> list[ndarray]:
        """For each parcel, its POIs in the order of their shortest path."""
        members = self._split(np.argsort(self.parcel, kind="stable"))
        return [
            pois[shortest_path(self.points[pois], route)] if len(pois) > 1 else pois
            for pois in members
        ]

    def from_centres(self) -> list[ndarray]:
        """For each parcel, its POIs by distance from its centroid."""
        distance = np.hypot(*(self.points - self.centres[self.parcel]).T)
        return self._split(np.lexsort((distance, self.parcel)))

    def _split(self, order: ndarray) -> list[ndarray]:
        return np.split(order[self.parcel[order] >= 0], np.cumsum(self.counts)[:-1])


def path_corpus(
    parcels: GeoDataFrame, parcel_pois: GeoDataFrame, *, level: int = 2, route: Route = "nearest"
) -> DataFrame:
    """Corpus A: each parcel's POIs along their greedy shortest path."""
    pois = Placed(parcels, parcel_pois, level)
    return sentences(pois.ids, pois.words[np.concatenate(pois.along_paths(route))], pois.counts)


def centre_corpus(parcels: GeoDataFrame, parcel_pois: GeoDataFrame, *, level: int = 2) -> DataFrame:
    """Corpus B: each parcel's POIs by distance from its centroid."""
    pois = Placed(parcels, parcel_pois, level)
    return sentences(pois.ids, pois.words[np.concatenate(pois.from_centres())], pois.counts)
