"""A road network made ready to cut land: gaps closed, dead ends dropped."""

import numpy as np
import shapely
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import Series
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ufz_core.geometry import POLYGON, in_threads, parts_of, point_keys

_TOUCH_M = 0.01
_BEAM_M = 2.0  # how far to either side an extension may find a road
_TRACK_M = 4.0  # to each side of a railway
_YARD_GAP_M = 40.0  # tracks closer than this make one yard


def close_gaps(lines: ndarray, barriers: ndarray, gap_m: float) -> tuple[ndarray, ndarray]:
    """Extend each dangling end straight on, to the first line or barrier within `gap_m`.

    Returns the extensions and the position of the line that each continues.
    """
    points = np.r_[shapely.get_point(lines, 0), shapely.get_point(lines, -1)]
    tips, line = shapely.get_coordinates(points), np.tile(np.arange(len(lines)), 2)
    _, place, ends_there = np.unique(point_keys(tips), return_inverse=True, return_counts=True)
    alone = np.flatnonzero(ends_there[place] == 1)

    # An end that lies on another line without sharing a vertex may still fall a hair short of
    # it, so it is extended like any other: by next to nothing.
    back = np.minimum(shapely.length(lines[line[alone]]), 5.0) * np.where(alone < len(lines), 1, -1)
    behind = shapely.get_coordinates(shapely.line_interpolate_point(lines[line[alone]], back))
    heading = tips[alone] - behind
    heading /= np.maximum(np.hypot(*heading.T), 1e-9)[:, None]
    beams = shapely.linestrings(
        np.stack([tips[alone] - heading * _TOUCH_M, tips[alone] + heading * gap_m], axis=1)
    )
    beams = shapely.buffer(beams, _BEAM_M, cap_style="flat")

    targets = np.r_[lines, barriers]
    beam, target = shapely.STRtree(targets).query(beams, predicate="intersects")
    beam, target = beam[target != line[alone[beam]]], target[target != line[alone[beam]]]
    hits = in_threads(shapely.intersection, beams[beam], targets[target])
    links = shapely.shortest_line(points[alone[beam]], hits)
    first = Series(shapely.length(links)).dropna().sort_values(kind="stable").index.to_numpy()
    first = first[np.unique(beam[first], return_index=True)[1]]
    first = first[shapely.length(links[first]) > 0]

    path = shapely.get_coordinates(links[first]).reshape(-1, 2, 2)
    overshoot = path[:, 1:] + heading[beam[first], None] * _TOUCH_M
    return shapely.linestrings(np.concatenate([path, overshoot], axis=1)), line[alone[beam[first]]]


def enclose(lines: ndarray) -> tuple[ndarray, ndarray]:
    """The faces that lines enclose, and the stretches of line that border one."""
    edges = shapely.get_parts(shapely.node(shapely.multilinestrings(lines)))
    faces, cuts, dangles, _ = shapely.polygonize_full(edges)
    loose = shapely.to_wkb(shapely.get_parts([cuts, dangles]))
    return shapely.get_parts(faces), edges[~Series(shapely.to_wkb(edges)).isin(loose)]


def lying_on(edges: ndarray, lines: ndarray) -> ndarray:
    """The edges that are stretches of the given lines."""
    middles = shapely.line_interpolate_point(edges, 0.5, normalized=True)
    _, edge = shapely.STRtree(middles).query(lines, predicate="dwithin", distance=_TOUCH_M)
    return edges[np.unique(edge)]


def merged(lines: ndarray) -> ndarray:
    """The lines, joined end to end wherever only two meet."""
    if not len(lines):
        return lines
    return shapely.get_parts(shapely.line_merge(shapely.multilinestrings(lines)))


def is_underpass(roads: GeoDataFrame, longest_m: float) -> ndarray:
    """Which roads are a short tunnel, such as a city gate, and no stretch of a long one."""
    tunnels = np.flatnonzero(roads.tunnel)
    lines = roads.geometry.to_numpy()[tunnels]
    touching = shapely.STRtree(lines).query(lines, predicate="intersects")
    _, system = connected_components(
        csr_array((np.ones(touching.shape[1]), touching), (len(lines), len(lines)))
    )
    short = np.zeros(len(roads), dtype=bool)
    short[tunnels] = np.bincount(system, shapely.length(lines))[system] <= longest_m
    return short


def railway_land(roads: GeoDataFrame) -> ndarray:
    """Polygons of the land under and between tracks that lie in the open."""
    rails = roads.geometry[(roads.road_class == "rail") & ~roads.tunnel].to_numpy()
    reach = _YARD_GAP_M / 2
    lines = shapely.simplify(merged(rails), 1)
    grown = in_threads(shapely.buffer, lines, distance=reach, quad_segs=2)
    yards = shapely.buffer(
        shapely.get_parts(shapely.union_all(grown)), _TRACK_M - reach, quad_segs=2
    )
    return parts_of(shapely.simplify(yards, 1), POLYGON)[0]
