"""The points from which plots grow. Land goes to the nearest seed of its own piece."""

from typing import NamedTuple

import numpy as np
import shapely
from numpy import ndarray
from scipy.spatial import cKDTree

from ufz_core.geometry import holder_of, in_threads, point_keys

LARGE_BUILDING_M2 = 800  # it has a plot of its own
_LEAST_BUILDING_M2 = 25
_GROUP_M = 50  # smaller buildings share a plot with those in the same cell
_WALL_STEP_M = 30
_JITTER_M = 2  # seeds on one circle would make the Voronoi diagram degenerate
_CLEARANCE_M = 35  # open ground begins this far from a building's seed
# The spacing of seeds on open ground: in town, and farther than `_TOWN_M` from any sign of it.
_TOWN_STEP_M, _COUNTRY_STEP_M, _TOWN_M = 60, 180, 150


class Seeds(NamedTuple):
    points: ndarray  # (x, y)
    piece: ndarray
    plot: ndarray  # seeds of one piece with the same number make one plot


def sow(pieces: ndarray, buildings: ndarray, streets: ndarray) -> Seeds:
    """Seeds on buildings and on open ground. With no buildings, `streets` show the town."""
    built = _on_buildings(pieces, buildings[shapely.area(buildings) >= _LEAST_BUILDING_M2])
    town = (
        built.points
        if len(buildings)
        else shapely.get_coordinates(shapely.segmentize(streets, _TOWN_STEP_M))
    )
    points, piece = _lattice(pieces, town)
    free = cKDTree(built.points).query(points, distance_upper_bound=_CLEARANCE_M)[0] > _CLEARANCE_M
    halls = buildings[shapely.area(buildings) >= LARGE_BUILDING_M2]
    free[free] = holder_of(shapely.points(points[free]), halls) < 0
    plot = np.r_[built.plot, built.plot.max(initial=0) + 1 + np.arange(free.sum())]
    points, piece = np.r_[built.points, points[free]], np.r_[built.piece, piece[free]]
    # By piece, and none twice in one spot, as a Voronoi diagram requires.
    _, first = np.unique(point_keys(points.round(1)), return_index=True)
    order = first[np.argsort(piece[first], kind="stable")]
    return Seeds(points[order], piece[order], plot[order])


def _on_buildings(pieces: ndarray, buildings: ndarray) -> Seeds:
    """A large building has seeds along its walls, so that its plot holds all of it."""
    centres = shapely.centroid(buildings)
    piece = holder_of(centres, pieces)
    buildings, centres, piece = buildings[piece >= 0], centres[piece >= 0], piece[piece >= 0]
    is_large = shapely.area(buildings) >= LARGE_BUILDING_M2
    small = shapely.get_coordinates(centres[~is_large])
    _, cell = np.unique(point_keys(np.floor(small / _GROUP_M)), return_inverse=True)

    cores = in_threads(shapely.buffer, buildings[is_large], distance=-5, join_style="bevel")
    cores = np.where(shapely.is_empty(cores), centres[is_large], shapely.simplify(cores, 4))
    walls, owner = shapely.get_coordinates(
        shapely.segmentize(cores, _WALL_STEP_M), return_index=True
    )
    return Seeds(
        np.r_[small, walls],
        np.r_[piece[~is_large], piece[is_large][owner]],
        np.r_[cell, len(small) + owner],
    )


def _lattice(pieces: ndarray, town: ndarray) -> tuple[ndarray, ndarray]:
    """The points of one fixed triangular lattice in each piece. Open country keeps one in nine."""
    step = _TOWN_STEP_M * np.array([1, np.sqrt(3) / 2])
    low, high = np.floor(shapely.bounds(pieces).reshape(-1, 2, 2) / step).astype(int).swapaxes(0, 1)
    width, height = (high - low + 1).T
    piece = np.repeat(np.arange(len(pieces)), width * height)
    place = np.arange(len(piece)) - np.repeat(
        np.cumsum(width * height) - width * height, width * height
    )
    row, column = np.divmod(place, width[piece])
    row, column = row + low[piece, 1], column + low[piece, 0]
    points = np.c_[column + row % 2 / 2, row] * step
    points += _JITTER_M * np.sin(np.c_[column * 12.99 + row * 78.23, column * 39.35 + row * 11.14])

    shapely.prepare(pieces)
    keep = shapely.contains_xy(pieces[piece], *points.T)
    if len(town):
        every = _COUNTRY_STEP_M // _TOWN_STEP_M
        is_coarse = (row % every == 0) & ((column - row // 2) % every == 0)
        doubtful = np.flatnonzero(keep & ~is_coarse)
        keep[doubtful] = (
            cKDTree(town).query(points[doubtful], distance_upper_bound=_TOWN_M)[0] < np.inf
        )
    return points[keep], piece[keep]
