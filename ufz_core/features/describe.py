"""All the features of plots, or of any points, and the one scale on which models read them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import DataFrame, Index

from ufz_core import tables
from ufz_core.features import built, ground, places
from ufz_core.features.catalogue import CATALOGUE
from ufz_core.features.survey import Survey
from ufz_core.geometry import in_threads, middles
from ufz_core.parcels.contents import parcel_of

# An extract's polygons give no POI and no cover where they may be scored against. Here they do.
_ACTIVITY_OF_USE = dict(
    school="education",
    campus="education",
    hospital="hospital",
    civic="civic",
    park="park",
    cemetery="park",
)
_COVER_OF_USE = dict(forest="trees", farm="grass", park="grass", allotments="grass")
LEAST_SPREAD = 0.12  # a rare feature is not blown up to the size of the others
_SCALES = {  # by unit: what brings values to about the range from 0 to 1
    "share": lambda share: np.sqrt(share.clip(0, 1)),
    "m": lambda metres: np.log1p(metres / 10) / 5,
    "m²": lambda area: np.log1p(area / 50) / 10,
    "per ha": lambda density: np.log1p(density * 3) / 4,
    "m per ha": lambda density: np.log1p(density / 20) / 3,
    "number": lambda number: number * 3,
}


class Layers(NamedTuple):
    """The tables of those names. One that the city lacks is empty."""

    parcel_pois: GeoDataFrame = tables.empty("parcel_pois")
    roads: GeoDataFrame = tables.empty("roads")
    buildings: GeoDataFrame = tables.empty("buildings")
    land_cover: GeoDataFrame = tables.empty("land_cover")
    land_use: GeoDataFrame = tables.empty("land_use")
    bike_rhythms: DataFrame = tables.empty("bike_rhythms")


def describe(
    parcels: GeoDataFrame, plots: GeoDataFrame, layers: Layers, points: GeoDataFrame | None = None
) -> DataFrame:
    """A row for each plot, or for each of the `points`, and a column for each key of the catalogue.

    The columns of a layer that the city lacks are missing values.
    """
    survey = Survey(parcels, plots, points)
    pois, roads, buildings, use = map(
        survey.local, (layers.parcel_pois, layers.roads, layers.buildings, layers.land_use)
    )
    cover = survey.local(layers.land_cover[layers.land_cover.cover != "building"])
    cover = pd.concat([cover, use.assign(cover=use.use.map(_COVER_OF_USE)).dropna(subset="cover")])
    footprints = built.Buildings(survey, buildings) if len(buildings) else None

    columns = ground.parcel_features(survey)
    if len(use):
        columns |= ground.land_use_features(survey, use, footprints)
    if len(cover):
        columns |= ground.cover_features(survey, cover)
    if len(roads):
        columns |= ground.road_features(survey, roads)
    if footprints:
        columns |= built.building_features(survey, footprints)
    if buildings[["built_as", "height_m"]].notna().any(axis=None) and footprints:
        columns |= built.tag_features(survey, footprints)
    if len(pois):
        pois = pd.concat([pois, _as_pois(use, pois, survey)])
        columns |= places.poi_features(survey, pois)
        columns |= places.tenant_features(survey, pois, footprints) if footprints else {}
    if len(layers.bike_rhythms):
        columns |= places.bike_features(survey, layers.bike_rhythms)

    matrix = np.full((len(CATALOGUE), len(survey.points)), np.nan, np.float32)
    keys = Index(CATALOGUE)
    for key, values in columns.items():
        matrix[keys.get_loc(key)] = values
    return DataFrame(
        matrix.T, Index(plots.plot_id) if points is None else points.index, keys, copy=False
    )


def scaled(features: DataFrame) -> DataFrame:
    """Each column on the scale of its unit, the same in every city. Missing values stay so."""
    return DataFrame(
        in_threads(_scaler(features), features.to_numpy("f4")), *features.axes, copy=False
    )


def standardised(features: DataFrame, *, like: DataFrame | None = None) -> DataFrame:
    """Scaled, then by their own mean and spread or those of `like`. What is missing is the mean."""
    norm, scale = features if like is None else like[features.columns], _scaler(features)
    sample = scaled(norm.iloc[:: len(norm) // 20_000 + 1])
    mean, spread = sample.mean().to_numpy(), sample.std(ddof=0).clip(LEAST_SPREAD).to_numpy()

    def standardise(rows: ndarray) -> ndarray:
        rows = ((scale(rows) - mean) / spread).clip(-4, 4)
        return np.where(np.isnan(rows), 0, rows)

    return DataFrame(in_threads(standardise, features.to_numpy("f4")), *features.axes, copy=False)


def _scaler(features: DataFrame) -> Callable[[ndarray], ndarray]:
    units = np.array([CATALOGUE[key].unit for key in features])

    def scale(rows: ndarray) -> ndarray:
        columns = rows.T.copy()
        for unit, function in _SCALES.items():
            columns[units == unit] = function(columns[units == unit])
        return columns.T.copy()

    return scale


def _as_pois(land_use: GeoDataFrame, pois: GeoDataFrame, survey: Survey) -> GeoDataFrame:
    """A POI in each mapped school, hospital or park that holds none of its kind."""
    sites = land_use.assign(activity=land_use.use.map(_ACTIVITY_OF_USE)).dropna(subset="activity")
    site, poi = pois.sindex.query(sites.geometry, predicate="intersects")
    has_one = site[sites.activity.to_numpy()[site] == pois.activity.to_numpy()[poi]]
    sites = sites[~np.isin(np.arange(len(sites)), has_one)]
    points = middles(sites.geometry.to_numpy())
    ids = survey.parcels.parcel_id.array.take(parcel_of(points, survey.parcels), allow_fill=True)
    return sites.set_geometry(points, crs=sites.crs).assign(parcel_id=ids)
