"""What no POI dump changes: a parcel's shape, buildings, ground, frontage and bike rhythm."""

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import DataFrame, Index
from scipy.sparse import csr_array

from ufz_core.corpora.neighbourhoods import points_along
from ufz_core.features.nearby import Land, bands, tally
from ufz_core.geometry import (
    coordinates,
    in_threads,
    near_extent,
    overlay,
    project,
    shape_measures,
    to_metric,
)
from ufz_core.parcels.contents import parcel_of
from ufz_core.vectors import as_matrix

SIZES_M2 = [40, 100, 160, 250, 400, 700, 1500, 4000]
_MIN_BUILDING_M2 = 1.0  # a sliver has no shape to measure
_BUILT_AS = {
    "homes": "apartments house detached semidetached_house terrace residential dormitory bungalow",
    "business": "commercial retail office hotel supermarket kiosk",
    "works": "industrial warehouse factory manufacture hangar storage_tank",
    "institutions": "school university college hospital kindergarten church chapel cathedral "
    "mosque temple synagogue public civic government fire_station sports_hall "
    "education medical religious",
    "outbuildings": "garage garages shed hut carport roof outbuilding",
}
_ROADS = {
    "motorways": ["motorway", "link"],
    "main roads": ["trunk", "primary"],
    "secondary roads": ["secondary", "tertiary"],
    "residential streets": ["residential"],
    "other streets": ["unclassified", "pedestrian"],
    "service roads": ["service"],
    "paths": ["path"],
}
_ROAD_STEP_M, _FRONTAGE_M = 15, 16
_DAY_PARTS = {"at night": (0, 6), "in the morning": (7, 10), "at midday": (10, 16)}


def place_buildings(parcels: GeoDataFrame, land_cover: GeoDataFrame) -> GeoDataFrame:
    """Each building, whole, with the parcel that holds its centre."""
    parcels = to_metric(parcels)
    buildings = near_extent(land_cover[land_cover.cover == "building"], parcels)
    buildings = buildings[buildings.area >= _MIN_BUILDING_M2]
    shapes = buildings.geometry.to_numpy()
    parcel = parcel_of(shapely.centroid(shapes), parcels, may_snap=False)
    use = {kind: name for name, kinds in _BUILT_AS.items() for kind in kinds.split()}
    return buildings.assign(
        parcel_id=parcels.parcel_id.array.take(parcel, allow_fill=True),
        built_as=buildings.kind.map(use),
        **shape_measures(shapes),
    )[parcel >= 0]


def form_features(
    parcels: GeoDataFrame, buildings: GeoDataFrame, land_cover: GeoDataFrame, roads: GeoDataFrame
) -> DataFrame:
    """One row a parcel. A layer that the city lacks adds no column."""
    parcels = to_metric(parcels).set_index("parcel_id")
    shape = DataFrame(shape_measures(parcels.geometry.to_numpy()), parcels.index)
    parts = [shape.rename(columns=lambda name: "parcel " + name.split("_")[0])]
    if len(buildings):
        parts.append(_built_form(project(buildings, parcels.crs), parcels))
    if (land_cover.cover != "building").any():
        parts.append(_ground(parcels, land_cover).add_prefix("share of land under "))
    if len(roads):
        parts.append(_frontage(parcels, roads).add_prefix("frontage on "))
    table = pd.concat(parts, axis=1)
    if buildings.empty and "share of land under built_up" in table:
        table["building coverage"] = table["share of land under built_up"]
    return table


def rhythm_features(bike_rhythms: DataFrame) -> DataFrame:
    """How a served parcel's rental ratio departs from its own mean at some times of the week."""
    week = DataFrame(as_matrix(bike_rhythms), Index(bike_rhythms.parcel_id))
    hour, weekday = week.columns % 24, week.columns < 5 * 24
    times = {name: weekday & (hour >= a) & (hour < b) for name, (a, b) in _DAY_PARTS.items()}
    times["at weekends"] = ~weekday
    swings = {name: week.loc[:, at].mean(axis=1) - week.mean(axis=1) for name, at in times.items()}
    return DataFrame(swings).add_prefix("bike use ")


def footprint_weights(buildings: DataFrame, parcel_ids: Index) -> csr_array:
    """Parcels by buildings: each building's share of all the footprint in its parcel."""
    share = buildings.area_m2 / buildings.groupby("parcel_id").area_m2.transform("sum")
    parcel, shape = parcel_ids.get_indexer(buildings.parcel_id), (len(parcel_ids), len(buildings))
    return tally(parcel, np.arange(len(buildings)), shape, share.to_numpy())


def _built_form(buildings: GeoDataFrame, parcels: GeoDataFrame) -> DataFrame:
    by_parcel, land = buildings.groupby("parcel_id"), parcels.area
    footprints, area = by_parcel.area_m2, buildings.area_m2.to_numpy()
    weights = footprint_weights(buildings, parcels.index)
    table = DataFrame(
        {
            "building count": footprints.size(),
            "buildings per hectare": footprints.size() / land * 1e4,
            "building coverage": (footprints.sum() / land).clip(upper=1),
            "largest building": footprints.max(),
            "median building size": footprints.median(),
            "mean building size": footprints.mean(),
            "variety of building sizes": np.log(buildings.area_m2)
            .groupby(buildings.parcel_id)
            .std(),
            "share of the largest building": footprints.max() / footprints.sum(),
            "mean building compactness": by_parcel.compactness.mean(),
            "mean building rectangularity": by_parcel.rectangularity.mean(),
        },
        parcels.index,
    ).fillna(0)
    columns = {
        "building height": by_parcel.height_m.mean(),
        "typical building size": np.exp(weights @ np.log(area)),
        "building compactness": weights @ buildings.compactness.to_numpy(),
        "building rectangularity": weights @ buildings.rectangularity.to_numpy(),
    }
    length = area / buildings.rectangularity / buildings.width_m**2
    corners = shapely.get_num_coordinates(buildings.geometry.to_numpy())
    kinds = {
        "of {}": bands(area, SIZES_M2, " m²"),
        "{} wide": bands(buildings.width_m, [6, 9, 13, 20, 30, 50], " m"),
        "{} times as long as wide": bands(length, [1.3, 2, 3]),
        "with {} corners": bands(corners, [6, 10, 20]),
        "mapped as {}": pd.factorize(buildings.built_as, sort=True),
    }
    for phrase, (kind, names) in kinds.items():
        shares = weights @ tally(np.arange(len(kind)), kind, (len(kind), len(names)))
        names = [f"share of buildings {phrase.format(name)}" for name in names]
        columns |= zip(names, shares.toarray().T, strict=True)
    return table.assign(**columns, **_open_ground(buildings, parcels))


def _open_ground(buildings: GeoDataFrame, parcels: GeoDataFrame) -> dict[str, ndarray]:
    """How far a parcel's land lies from its buildings, and which size of building it goes with."""
    land, shapes = Land(parcels.geometry.to_numpy()), buildings.geometry.to_numpy()
    reach, own = land.nearest(
        coordinates(buildings), parcels.index.get_indexer(buildings.parcel_id)
    )
    gap = in_threads(shapely.distance, shapely.points(land.points), shapes[own])
    gap[np.isinf(reach)] = np.inf
    far, distances = bands(gap, [1, 5, 15, 40], " m")
    size, sizes = bands(buildings.area_m2.to_numpy()[own], [100, 250, 700, 2000], " m²")
    shares = np.c_[
        land.shares(far, len(distances)), land.shares(np.where(gap < 20, size, -1), len(sizes))
    ]
    names = [f"{name} from a building" for name in distances]
    names += [f"around buildings of {name}" for name in sizes]
    return {f"share of land {name}": share for name, share in zip(names, shares.T, strict=True)}


def _ground(parcels: GeoDataFrame, land_cover: GeoDataFrame) -> DataFrame:
    ground = near_extent(land_cover[land_cover.cover != "building"], parcels)
    pieces, parcel, source = overlay(parcels.geometry.to_numpy(), ground.geometry.to_numpy())
    areas = pd.crosstab(parcel, ground.cover.array[source], shapely.area(pieces), aggfunc="sum")
    areas = areas.reindex(range(len(parcels))).fillna(0).set_axis(parcels.index)
    return areas.div(parcels.area, axis=0).clip(upper=1)


def _frontage(parcels: GeoDataFrame, roads: GeoDataFrame) -> DataFrame:
    """Metres of each kind of road in or beside a parcel, by metre of its outline."""
    roads = near_extent(roads[~roads.tunnel], parcels)
    zones = in_threads(
        shapely.buffer, parcels.geometry.to_numpy(), distance=_FRONTAGE_M, quad_segs=1
    )
    shapely.prepare(zones)
    metres = {}
    for name, classes in _ROADS.items():
        lines = roads.geometry[roads.road_class.isin(classes)].to_numpy()
        parcel, _ = shapely.STRtree(points_along(lines, _ROAD_STEP_M)).query(zones, "intersects")
        metres[name] = np.bincount(parcel, minlength=len(zones)) * _ROAD_STEP_M
    return DataFrame(metres, parcels.index).div(parcels.length, axis=0)
