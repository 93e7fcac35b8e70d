"""Slivers: the scraps that are left wherever two sets of edges nearly agree."""

import numpy as np
import shapely
from numpy import ndarray
from pandas import Series

from ufz_core.geometry import in_threads, union_by, valid_polygons

_LEAST_M2, _LEAST_WIDTH_M = 150, 6


def is_sliver(shapes: ndarray) -> ndarray:
    area = shapely.area(shapes)
    return (area < _LEAST_M2) | (2 * area < _LEAST_WIDTH_M * shapely.length(shapes))


def absorb(shapes: ndarray, unwanted: ndarray, parcel: ndarray) -> tuple[ndarray, ndarray]:
    """The shapes with each unwanted one joined to the nearest other of its parcel, and the
    positions of those that are left."""
    slivers, sound, area = np.flatnonzero(unwanted), np.flatnonzero(~unwanted), shapely.area(shapes)
    sliver, other = shapely.STRtree(shapes[sound]).query(shapes[slivers])
    sliver, other = slivers[sliver], sound[other]
    sliver, other = (each[parcel[sliver] == parcel[other]] for each in (sliver, other))
    gap = in_threads(shapely.distance, shapely.point_on_surface(shapes[sliver]), shapes[other])
    # One that is near no other joins the largest in its parcel, a sound one first.
    rank = Series(np.where(unwanted, -1 / (area + 1), area))
    host = rank.groupby(parcel).transform("idxmax").to_numpy().copy()
    host[sound] = sound
    farthest_first = np.argsort(-gap, kind="stable")
    host[sliver[farthest_first]] = other[farthest_first]
    kept, group = np.unique(host, return_inverse=True)
    return valid_polygons(union_by(shapes, group, len(kept), robust=True)), kept
