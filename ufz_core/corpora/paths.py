"""The greedy shortest path through points (Yao et al. 2017)."""

import numpy as np
import shapely
from numpy import ndarray
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from ufz_core.geometry import point_keys

_NEIGHBOURS = 12


def shortest_path(points: ndarray) -> ndarray:
    """An order of the points: from one end of the farthest pair, always on to the nearest
    unvisited point, with the other end last. Points that coincide stay together."""
    places, place = np.unique(point_keys(points), return_inverse=True)
    rank = np.argsort(_walk(np.column_stack([places.real, places.imag])))
    return np.argsort(rank[place], kind="stable")


def _walk(points: ndarray) -> list[int]:
    count = len(points)
    if count <= 2:
        return list(range(count))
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
