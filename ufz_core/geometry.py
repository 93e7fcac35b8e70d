"""Array-at-a-time geometry that several stages share."""

from collections.abc import Callable
from typing import Any

import numpy as np
import shapely
from geopandas import GeoDataFrame
from numpy import ndarray

from ufz_core.threads import on_all_cores

POINT, LINE, POLYGON = 0, 1, 2  # dimensions
_CHUNKS = 32
_MAX_VERTICES = 500


def widened(bounds: ndarray, margin: float) -> ndarray:
    return bounds + margin * np.array([-1, -1, 1, 1])


def meets_box(bounds: ndarray, box: ndarray, *, turn: float = 360) -> ndarray:
    """Which rows of bounds meet a box, where an x and the same a `turn` further are one."""
    x0, y0, x1, y1 = bounds.T
    west, south, east, north = box
    across = [(x1 + shift >= west) & (x0 + shift <= east) for shift in {-turn, 0, turn}]
    return np.any(across, axis=0) & (y1 >= south) & (y0 <= north)


def coordinates(frame: GeoDataFrame) -> ndarray:
    """One (x, y) a row: a point's own, or a shape's centroid."""
    shapes = frame.geometry.to_numpy()
    points = shapes if (shapely.get_type_id(shapes) == 0).all() else shapely.centroid(shapes)
    return shapely.get_coordinates(points)


def point_keys(points: ndarray) -> ndarray:
    """Each (x, y) as one complex number, which sorts and hashes far faster than a row."""
    return points @ [1, 1j]


def shape_measures(polygons: ndarray) -> dict[str, ndarray]:
    """Area, compactness (4π area ÷ perimeter²), rectangularity (area ÷ that of the smallest
    enclosing rectangle) and width (that rectangle's shorter side)."""
    area, box = shapely.area(polygons), in_threads(shapely.oriented_envelope, polygons)
    box_area, two_sides = np.maximum(shapely.area(box), area), shapely.length(box) / 2
    return {
        "area_m2": area,
        "compactness": 4 * np.pi * area / shapely.length(polygons) ** 2,
        "rectangularity": area / box_area,
        "width_m": (two_sides - np.sqrt(np.maximum(two_sides**2 - 4 * box_area, 0))) / 2,
    }


def in_threads(function: Callable[..., ndarray], *arrays: ndarray, **options: Any) -> ndarray:
    """Apply an element-wise function on every core; shapely and NumPy release the GIL."""
    if len(arrays[0]) < _CHUNKS:
        return function(*arrays, **options)
    chunks = zip(*(np.array_split(array, _CHUNKS) for array in arrays), strict=True)
    return np.concatenate(on_all_cores(lambda chunk: function(*chunk, **options), chunks))


def parts_of(shapes: ndarray, dimension: int) -> tuple[ndarray, ndarray]:
    """The single, non-empty parts of one dimension, and the position of the shape each is from."""
    parts, owner = np.asarray(shapes, dtype=object), np.arange(len(shapes))
    while (several := shapely.get_type_id(parts) >= shapely.GeometryType.MULTIPOINT).any():
        pieces, index = shapely.get_parts(parts[several], return_index=True)
        parts, owner = np.r_[parts[~several], pieces], np.r_[owner[~several], owner[several][index]]
    keep = np.flatnonzero((shapely.get_dimensions(parts) == dimension) & ~shapely.is_empty(parts))
    keep = keep[np.argsort(owner[keep], kind="stable")]
    return parts[keep], owner[keep]


def valid_polygons(shapes: ndarray) -> ndarray:
    """Each shape as a valid (multi)polygon, or None. Lines and points left by a repair go."""
    shapes = repaired(shapes)
    other = np.flatnonzero(~np.isin(shapely.get_type_id(shapes), (3, 6)))
    parts, owner = parts_of(shapes[other], POLYGON)
    shapes[other] = union_by(parts, owner, len(other))
    shapes[shapely.is_empty(shapes)] = None
    return shapes


def repaired(shapes: ndarray) -> ndarray:
    """Each polygon as a valid one, which may be empty."""
    shapes = np.array(shapes, dtype=object)
    broken = ~in_threads(shapely.is_valid, shapes)
    shapes[broken] = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=False)
    return shapes


def union_by(shapes: ndarray, group: ndarray, groups: int, *, robust: bool = False) -> ndarray:
    """The union of each group's polygons; None for a group that has none.

    A `robust` union takes four times as long, and copes with slivers and nearly equal edges.
    """
    unions = np.full(groups, None, dtype=object)
    unions[group] = shapes
    shared = np.flatnonzero(np.bincount(group, minlength=groups)[group] > 1)
    if len(shared):
        shared = shared[np.argsort(group[shared], kind="stable")]
        ids, rank = np.unique(group[shared], return_inverse=True)
        collections = shapely.geometrycollections(shapes[shared], indices=rank)
        unions[ids] = (
            in_threads(shapely.union_all, collections[:, None], axis=1)
            if robust
            else in_threads(shapely.buffer, collections, distance=0)
        )
    return unions


def subtract(shapes: ndarray, cutters: ndarray) -> ndarray:
    """Each polygon less all the cutters that meet it."""
    tiles, _ = subdivide(cutters)
    shape, tile = shapely.STRtree(tiles).query(shapes, predicate="intersects")
    cut = np.unique(shape)
    result = np.array(shapes, dtype=object)
    knives = union_by(tiles[tile], shape, len(shapes))
    result[cut] = in_threads(shapely.difference, shapes[cut], knives[cut])
    return result


def uncovered(shapes: ndarray, rank: ndarray, group: ndarray) -> ndarray:
    """Each polygon less those of another group that rank before it."""
    below, above = shapely.STRtree(shapes).query(shapes)
    rivals = (group[below] != group[above]) & (rank[above] < rank[below])
    below, above = below[rivals], above[rivals]
    hidden = np.unique(below)
    cover = union_by(shapes[above], below, len(shapes))
    shapes = shapes.copy()
    shapes[hidden] = in_threads(shapely.difference, shapes[hidden], cover[hidden])
    return shapes


def overlaps(shapes: ndarray, *, least: float = 0.5) -> tuple[ndarray, ndarray, ndarray]:
    """The pairs of polygons that share more than the `least` area, by position, and that area."""
    one, other = shapely.STRtree(shapes).query(shapes, predicate="intersects")
    one, other = one[one < other], other[one < other]
    shared = shapely.area(in_threads(shapely.intersection, shapes[one], shapes[other]))
    return one[shared > least], other[shared > least], shared[shared > least]


def holder_of(points: ndarray, shapes: ndarray) -> ndarray:
    """The position of the first polygon that holds each point, or -1."""
    found = np.full(len(points), len(shapes))
    shape, point = shapely.STRtree(points).query(shapes, predicate="intersects")
    np.minimum.at(found, point, shape)
    return np.where(found == len(shapes), -1, found)


def middles(polygons: ndarray) -> ndarray:
    """A point in each polygon: its centroid, unless that lies outside it."""
    points = shapely.centroid(polygons)
    outside = ~in_threads(shapely.intersects, polygons, points)
    points[outside] = shapely.point_on_surface(polygons[outside])
    return points


def subdivide(shapes: ndarray) -> tuple[ndarray, ndarray]:
    """Polygons halved until each tile is simple, and the position of the shape each is from.

    Overlays cost time by the vertex, so a sea or a forest would otherwise be paid for in full by
    every parcel that it touches.
    """
    tiles, owner = np.asarray(shapes, dtype=object), np.arange(len(shapes))
    for _ in range(24):
        large = shapely.get_num_coordinates(tiles) > _MAX_VERTICES
        if not large.any():
            break
        x0, y0, x1, y1 = shapely.bounds(tiles[large]).T
        wide, x, y = x1 - x0 > y1 - y0, (x0 + x1) / 2, (y0 + y1) / 2
        first = shapely.box(x0 - 1, y0 - 1, np.where(wide, x, x1 + 1), np.where(wide, y1 + 1, y))
        second = shapely.box(np.where(wide, x, x0 - 1), np.where(wide, y0 - 1, y), x1 + 1, y1 + 1)
        halves = in_threads(shapely.intersection, np.tile(tiles[large], 2), np.r_[first, second])
        parts, half = parts_of(halves, POLYGON)
        tiles = np.r_[tiles[~large], parts]
        owner = np.r_[owner[~large], np.tile(owner[large], 2)[half]]
    return tiles, owner


def overlay(parcels: ndarray, shapes: ndarray) -> tuple[ndarray, ndarray, ndarray]:
    """The polygons in which parcels and shapes meet, with the positions of both.

    A shape may come back as several touching pieces of one parcel; `union_by` joins them.
    """
    tiles, owner = subdivide(shapes)
    parcel, tile = shapely.STRtree(tiles).query(parcels, predicate="intersects")
    pieces = tiles[tile]
    shapely.prepare(parcels)
    crossing = ~shapely.contains_properly(parcels[parcel], pieces)
    pieces[crossing] = in_threads(shapely.intersection, parcels[parcel[crossing]], pieces[crossing])
    parts, pair = parts_of(pieces, POLYGON)
    return parts, parcel[pair], owner[tile[pair]]
