"""Features of POIs and of bike rentals: what people do at a place."""

import numpy as np
import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame, Index, Series

from ufz_core.corpora.words import words_of
from ufz_core.features.built import Buildings
from ufz_core.features.catalogue import ACTIVITIES, DAY_PARTS, GROUNDS, HULLS_M2, SIGMAS_M, TENANTS
from ufz_core.features.survey import Columns, Survey, band_of, named, one_hot, tally
from ufz_core.projection import METRES_PER_DEGREE, WGS84, project
from ufz_core.vectors import as_matrix

_DOORSTEP_M = 8  # a POI this near a building is in it
_SHOP_M2, _POI_LAND_M2 = 400, 1_500
_TYPES = 250
_YARD_M = 40  # a place this far from a building has a third to do with its POIs


def poi_features(survey: Survey, pois: GeoDataFrame) -> Columns:
    pois = pois[pois.activity.isin(ACTIVITIES)]
    points, activity = pois.geometry.to_numpy(), Index(ACTIVITIES).get_indexer(pois.activity)
    xy, parcel = (
        shapely.get_coordinates(points),
        Index(survey.parcels.parcel_id).get_indexer(pois.parcel_id),
    )
    columns = {}
    for code, name in enumerate(ACTIVITIES):
        own = activity == code
        columns[f"to_{name}"] = survey.distance_to(xy[own])
        if name in GROUNDS:
            columns[f"to_{name}_in_parcel"] = survey.distance_to(xy[own], parcel[own])
    columns["to_poi"] = np.min([columns[f"to_{name}"] for name in ACTIVITIES], axis=0)

    for scale in ("parcel", *SIGMAS_M):
        per_ha = survey.per_m2(scale, xy, one_hot(activity, len(ACTIVITIES)), parcel) * 1e4
        total = columns[f"pois_{scale}"] = per_ha.sum(axis=1)
        if scale in ("parcel", "near"):
            columns |= named(f"{{}}_pois_{scale}", ACTIVITIES, per_ha)
        if scale in ("near", "around"):
            half_a_poi = 0.5e4 / (2 * np.pi * SIGMAS_M[scale] ** 2)
            columns |= named(
                f"{{}}_mix_{scale}", ACTIVITIES, per_ha / (total + half_a_poi)[:, None]
            )
    return columns


def tenant_features(survey: Survey, pois: GeoDataFrame, built: Buildings) -> Columns:
    """Each building goes to the POIs in it or at its door."""
    building, gap = built.closest_to(pois.geometry.to_numpy())
    building[gap > _DOORSTEP_M] = -1
    activity = Index(ACTIVITIES).get_indexer(pois.activity)
    tenants = tally(building, activity, (len(built.area), len(ACTIVITIES))).toarray()
    count = tenants.sum(axis=1, keepdims=True)
    nearest = (tenants / (count + 0.5))[built.nearest] * np.exp(-built.gap / _YARD_M)[:, None]
    # One dentist does not make a tower a clinic: a POI fills about a shop's area.
    filled = 1 - np.exp(-tenants * _SHOP_M2 / built.area[:, None])
    kind = band_of(built.area, HULLS_M2) * len(TENANTS) + band_of(count[:, 0], TENANTS)
    kinds = [f"{size}_with_{load}" for size in HULLS_M2 for load in TENANTS]
    return (
        named("building_for_{}", ACTIVITIES, nearest)
        | named(
            "footprint_for_{}",
            ACTIVITIES,
            (built.by_parcel @ (tenants / count.clip(1)))[survey.parcel],
        )
        | named("floor_for_{}", ACTIVITIES, (built.by_parcel @ filled)[survey.parcel])
        | named("{}", kinds, (built.by_parcel @ one_hot(kind, len(kinds))).toarray()[survey.parcel])
    )


def type_features(parcels: GeoDataFrame, pois: GeoDataFrame, buildings: GeoDataFrame) -> DataFrame:
    """For each parcel, how much each of the city's own most widespread types of POI marks it.

    These are no part of the catalogue, since they differ from city to city.
    """
    words, parcel = words_of(pois, 3), Index(parcels.parcel_id).get_indexer(pois.parcel_id)
    types = Series(parcel).groupby(words).nunique().nlargest(_TYPES).index
    # A POI counts for more where it has its building to itself, or its parcel is small.
    share = _POI_LAND_M2 / parcels.area_m2.to_numpy()[parcel]
    if len(buildings):
        # In degrees, which is near enough for a doorstep and spares projecting every building.
        tree = shapely.STRtree(project(buildings, WGS84).geometry.to_numpy())
        spots = project(pois, WGS84).geometry.to_numpy()
        poi, building = tree.query_nearest(
            spots, _DOORSTEP_M / METRES_PER_DEGREE, all_matches=False
        )
        footprint = buildings.area_m2 / buildings.groupby("parcel_id").area_m2.transform("sum")
        share[poi] += footprint.fillna(0).to_numpy()[building] / np.bincount(building)[building]
    marks = tally(parcel, types.get_indexer(words), (len(parcels), len(types)), share).toarray()
    return DataFrame(np.sqrt(1 - np.exp(-marks)), Index(parcels.parcel_id), types)


def bike_features(survey: Survey, bike_rhythms: DataFrame) -> Columns:
    """How a served parcel's rental ratio departs from its own mean at some times of the week."""
    week = DataFrame(as_matrix(bike_rhythms), Index(bike_rhythms.parcel_id))
    hour, weekday = week.columns % 24, week.columns < 5 * 24
    times = {name: weekday & (hour >= a) & (hour < b) for name, (a, b) in DAY_PARTS.items()}
    swings = DataFrame(
        {
            name: week.loc[:, at].mean(axis=1) - week.mean(axis=1)
            for name, at in (times | {"weekend": ~weekday}).items()
        }
    )
    return named(
        "rentals_{}", swings, swings.reindex(survey.parcels.parcel_id).to_numpy()[survey.parcel]
    )
