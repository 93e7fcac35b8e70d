"""Features of the ground: the parcel, mapped land use, land cover and roads."""

import numpy as np
import shapely
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import Index

from ufz_core.features.built import Buildings
from ufz_core.features.catalogue import COVERS, ROADS, SIGMAS_M
from ufz_core.features.survey import Columns, Survey, named, one_hot
from ufz_core.geometry import holder_of
from ufz_core.uses import FUNCTIONS, USES

_STEP_M = 15  # between the points that stand for a line


def parcel_features(survey: Survey) -> Columns:
    shapes, area = survey.parcels.geometry.to_numpy(), survey.parcel_area
    edges, owner = shapely.get_coordinates(shapely.segmentize(shapes, _STEP_M), return_index=True)
    depth = survey.distance_to(edges, owner)
    shapely.prepare(shapes)
    inside = shapely.intersects_xy(shapes[survey.parcel], *survey.xy.T)
    columns = {
        "parcel_area": area[survey.parcel],
        "parcel_width": (2 * area / shapely.length(shapes))[survey.parcel],
        "depth_in_parcel": np.where(inside, depth, 0),
        "to_parcel": np.where(inside, 0, depth),
    }
    land = (
        survey.plot_area[:, None]
        * np.c_[np.ones(len(survey.plots)), np.log(area[survey.plot_parcel])]
    )
    for scale in ("near", "around", "district"):
        share, log_area = survey.per_m2(scale, shapely.get_coordinates(survey.plots), land).T
        columns[f"land_{scale}"] = share
        if scale != "near":
            columns[f"parcel_area_{scale}"] = np.exp(log_area / share.clip(1e-6))
    return columns


def land_use_features(survey: Survey, land_use: GeoDataFrame, built: Buildings | None) -> Columns:
    """Where polygons overlap, a place is `in` the smallest and `within` the largest."""
    use = land_use.iloc[np.argsort(land_use.area.to_numpy(), kind="stable")]
    shapes = use.geometry.to_numpy()
    kind, function = _codes(USES, use.use), _codes(FUNCTIONS, use.function)
    inner, outer = holder_of(survey.points, shapes), holder_of(survey.points, shapes[::-1])
    outer = np.where(outer < 0, -1, len(shapes) - 1 - outer)
    footprint: ndarray = np.zeros(len(shapes))
    if built:
        site = holder_of(shapely.points(built.centres), shapes)
        footprint = np.bincount(site + 1, built.area, len(shapes) + 1)[1:]
    columns = (
        named("in_{}", USES, one_hot(kind[inner], len(USES)).toarray())
        | named("within_{}", FUNCTIONS, one_hot(function[outer], len(FUNCTIONS)).toarray())
        | {"site_area": np.append(shapely.area(shapes), 0)[inner]}
        | {"site_coverage": np.append(footprint / shapely.area(shapes), 0)[inner]}
    )
    of_plot = function[holder_of(survey.plots, shapes)]
    for scale in ("parcel", "near", "around", "district"):
        shares = survey.land_shares(scale, of_plot, len(FUNCTIONS))
        columns |= named(f"{{}}_land_{scale}", FUNCTIONS, shares)
    for code, name in enumerate(FUNCTIONS):
        columns[f"to_{name}_land"] = survey.distance_to(
            shapely.get_coordinates(survey.plots[of_plot == code])
        )
    return columns


def cover_features(survey: Survey, cover: GeoDataFrame) -> Columns:
    cover = cover.iloc[np.argsort(cover.area.to_numpy(), kind="stable")]
    shapes, kind = cover.geometry.to_numpy(), _codes(COVERS, cover.cover)
    columns = named(
        "on_{}", COVERS, one_hot(kind[holder_of(survey.points, shapes)], len(COVERS)).toarray()
    )
    of_plot = kind[holder_of(survey.plots, shapes)]
    for scale in ("parcel", "near", "around"):
        shares = survey.land_shares(scale, of_plot, len(COVERS))
        columns |= named(f"{{}}_cover_{scale}", COVERS[:-1], shares[:, :-1])
    shores = shapely.segmentize(shapes[cover.cover == "water"], 2 * _STEP_M)
    return columns | {"to_water": survey.distance_to(shapely.get_coordinates(shores))}


def road_features(survey: Survey, roads: GeoDataFrame) -> Columns:
    group = {
        road_class: code for code, classes in enumerate(ROADS.values()) for road_class in classes
    }
    roads = roads[~roads.tunnel & roads.road_class.isin(group)]
    points, line = shapely.get_coordinates(roads.segmentize(_STEP_M).to_numpy(), return_index=True)
    step = line[1:] == line[:-1]
    xy, metres = ((points[1:] + points[:-1]) / 2)[step], np.hypot(*np.diff(points, axis=0)[step].T)
    kind = roads.road_class.map(group).to_numpy(int)[line[1:][step]]
    columns = {}
    lengths = {s: survey.per_m2(s, xy, one_hot(kind, len(ROADS), metres)) * 1e4 for s in SIGMAS_M}
    # Many files leave out paths or railways, so a class that a city lacks is unknown, not absent.
    for code in np.unique(kind):
        name = list(ROADS)[code]
        columns[f"to_{name}"] = survey.distance_to(xy[kind == code])
        columns |= {f"{name}_length_{scale}": per_ha[:, code] for scale, per_ha in lengths.items()}
    return columns


def _codes(names: list[str], values: object) -> ndarray:
    """Each value's place among the names, and a last -1 for what lies in no polygon."""
    return np.append(Index(names).get_indexer(values), -1)
