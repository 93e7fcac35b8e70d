"""What POIs say about a parcel: their mix, their density, and the land and buildings they take."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import DataFrame, Index
from scipy.sparse import csr_array
from scipy.spatial import cKDTree

from ufz_core.activities import activity_names
from ufz_core.corpora.words import words_of
from ufz_core.features.form import footprint_weights
from ufz_core.features.nearby import Land, bands, gaussian_sums, tally
from ufz_core.geometry import coordinates, point_keys, project, to_metric

OF_TYPE = "POIs of type "  # in the names of the features that depend on a city's own taxonomy
_TYPES = 250
_SIGMAS_M = (60, 200)
_DOORSTEP_M = 8
_SHOP_M2 = 400


def place_features(
    parcels: GeoDataFrame,
    parcel_pois: GeoDataFrame,
    buildings: GeoDataFrame,
) -> DataFrame:
    """One row a parcel. Every city and dump has the same columns, but for those `OF_TYPE`."""
    places = _Places(parcels, parcel_pois)
    parts = [*places.mix(), *places.land(), *places.surroundings()]
    if len(buildings):
        parts += places.floor(project(buildings, places.parcels.crs))
    return pd.concat(parts, axis=1)


class _Places:
    def __init__(self, parcels: GeoDataFrame, pois: GeoDataFrame) -> None:
        self.parcels = to_metric(parcels).set_index("parcel_id")
        self.pois = project(pois, self.parcels.crs)
        self.points = coordinates(self.pois)
        self.parcel = self.parcels.index.get_indexer(pois.parcel_id)
        self.activities = Index(activity_names())
        self.activity = self.activities.get_indexer(pois.activity)
        words = words_of(pois, 3)
        self.types = pd.Series(self.parcel).groupby(words).nunique().nlargest(_TYPES).index
        self.type = self.types.get_indexer(words)

    def columns(self, values: ndarray, phrase: str, names: Sequence[str] | Index) -> DataFrame:
        return DataFrame(values, self.parcels.index, [phrase.format(name) for name in names])

    def mix(self) -> list[DataFrame]:
        shape, hectares = (len(self.parcels), len(self.activities)), self.parcels.area / 1e4
        counts = tally(self.parcel, self.activity, shape).toarray()
        total = counts.sum(axis=1)
        shares = counts / total.clip(1)[:, None]
        spots = pd.Series(point_keys(self.points)).groupby(self.parcel).nunique()
        overall = {
            "POI count": total,
            "POIs per hectare": total / hectares,
            "addresses per hectare": spots.reindex(range(len(total))).fillna(0).to_numpy()
            / hectares,
            "POIs per 100 m of frontage": total / self.parcels.length * 100,
            "variety of POIs": -(shares * np.log(shares + (shares == 0))).sum(axis=1),
        }
        return [
            DataFrame(overall),
            self.columns(
                counts / hectares.to_numpy()[:, None], "POIs per hectare for {}", self.activities
            ),
            self.columns(shares, "share of {} among POIs", self.activities),
        ]

    def land(self) -> list[DataFrame]:
        """Land goes with the nearest POI of its parcel, so a school outweighs a row of shops."""
        land = Land(self.parcels.geometry.to_numpy())
        distance, poi = land.nearest(self.points, self.parcel)
        band, distances = bands(distance, [12, 25, 50, 100], " m")

        def within(metres: float, kind: ndarray, names: Index, phrase: str) -> DataFrame:
            shares = land.shares(np.where(distance < metres, kind[poi], -1), len(names))
            return self.columns(shares, phrase, names)

        return [
            self.columns(
                land.shares(band, len(distances)), "share of land {} from a POI", distances
            ),
            within(25, self.activity, self.activities, "share of land next to {}"),
            within(80, self.activity, self.activities, "share of land near {}"),
            within(80, self.type, self.types, f"land near {OF_TYPE}{{}}"),
        ]

    def surroundings(self) -> list[DataFrame]:
        centres, kinds = coordinates(self.parcels), np.eye(len(self.activities))[self.activity]
        distances = [
            cKDTree(self.points[self.activity == kind]).query(centres)[0].clip(20, 2_000)
            for kind in range(len(self.activities))
        ]
        parts = [self.columns(np.transpose(distances), "distance to {}", self.activities)]
        for sigma in _SIGMAS_M:
            near = gaussian_sums(centres, self.points, kinds, sigma)
            total = near.sum(axis=1, keepdims=True)
            within = f"within {2 * sigma} m"
            parts.append(
                self.columns(near / (total + 1), f"share of {{}} {within}", self.activities)
            )
            parts.append(self.columns(total, "POIs {}", [within]))
        return parts

    def floor(self, buildings: GeoDataFrame) -> list[DataFrame]:
        """Each building's footprint goes to the POIs in it or at its door."""
        poi, building = buildings.sindex.nearest(
            self.pois.geometry, max_distance=_DOORSTEP_M, return_all=False
        )
        weights, area = (
            footprint_weights(buildings, self.parcels.index),
            buildings.area_m2.to_numpy(),
        )
        tenants = np.bincount(building, minlength=len(buildings))

        def tenancy(kind: ndarray, names: Index, weight: ndarray) -> csr_array:
            return tally(building, kind[poi], (len(buildings), len(names)), weight[building])

        # One dentist does not make a tower a clinic: a POI fills about a shop's area.
        filled = tenancy(self.activity, self.activities, _SHOP_M2 / area)
        filled.data = 1 - np.exp(-filled.data)
        equal_parts = 1 / tenants.clip(1)
        shared = tenancy(self.activity, self.activities, equal_parts)
        by_type = tenancy(self.type, self.types, equal_parts)
        size, sizes = bands(area, [250, 700, 2000], " m²")
        load, loads = (
            np.digitize(tenants, [1, 2, 5]),
            ["no POI", "one POI", "few POIs", "many POIs"],
        )
        kinds = [f"{size} with {load}" for size in sizes for load in loads]
        crossed = tally(np.arange(len(area)), size * len(loads) + load, (len(area), len(kinds)))
        return [
            self.columns((weights @ matrix).toarray(), phrase, names)
            for matrix, phrase, names in [
                (shared, "share of buildings used for {}", self.activities),
                (filled, "share of floor filled by {}", self.activities),
                (crossed, "share of buildings of {}", kinds),
                (by_type, f"buildings with {OF_TYPE}{{}}", self.types),
            ]
        ]
