"""The greedy shortest path through points (Yao et al. 2017)."""

import numpy as np
import shapely
from numpy import ndarray
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from ufz_core.geometry import point_keys
from ufz_core.settings import Route

_NEIGHBOURS = 12


def shortest_path(points: ndarray, route: Route = "nearest") -> ndarray:
    """An order of the points from one end of the farthest pair to the other. Points that coincide
    stay together.

    The path walks on to the `nearest` unvisited point, or grows by the `insertion` of each point
    where it adds least length, which gives a shorter path in quadratic time.
    """
    places, place = np.unique(point_keys(points), return_inverse=True)
    if len(places) <= 2:
        return np.argsort(place, kind="stable")
    find = _walk if route == "nearest" else _insert
    rank = np.argsort(find(np.column_stack([places.real, places.imag])))
    return np.argsort(rank[place], kind="stable")


def _insert(points: ndarray) -> list[int]:
    places, path = points @ [1, 1j], np.array(_farthest_pair(points))
    # Taken from west to east, points would be added to a comb; mixed, they sketch the whole first.
    waiting = np.random.default_rng(0).permutation(len(points))
    for point in waiting[~np.isin(waiting, path)]:
        stops = places[path]
        away = abs(stops - places[point])
        at = (away[:-1] + away[1:] - abs(np.diff(stops))).argmin() + 1
        path = np.concatenate([path[:at], [point], path[at:]])
    return path.tolist()


def _walk(points: ndarray) -> list[int]:
    count = len(points)
    first, last = _farthest_pair(points)
    tree, members = cKDTree(points), np.arange(count)
    neighbours = tree.query(points, min(_NEIGHBOURS, count))[1].tolist()
    free = np.ones(count, dtype=bool)
    free[[first, last]] = False
    path = [first]
    for left in range(count - 2, 0, -1):
        step = next((point for point in neighbours[path[-1]] if free[point]), None)
        reach = _NEIGHBOURS
        while step is None:  # boxed in: search ever wider, among ever fewer points
            if 2 * left < len(members):
                members = np.flatnonzero(free)
                tree = cKDTree(points[members])
            reach = min(4 * reach, len(members))
            near = members[np.atleast_1d(tree.query(points[path[-1]], reach)[1])]
            step = next(iter(near[free[near]]), None)
        free[step] = False
        path.append(step)
    return [*path, last]


def _farthest_pair(points: ndarray) -> tuple[int, int]:
    """Of points sorted from west to east, the more western end comes first."""
    corners = np.arange(len(points))
    if len(points) > 200:
        hull = shapely.get_coordinates(shapely.convex_hull(shapely.linestrings(points)))
        corners = np.flatnonzero(np.isin(point_keys(points), point_keys(hull)))
    first, last = divmod(cdist(points[corners], points[corners]).argmax(), len(corners))
    return corners[first], corners[last]
