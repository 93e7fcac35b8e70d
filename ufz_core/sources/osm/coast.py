"""The sea, from OSM coastlines: lines that have land on their left and water on their right."""

import numpy as np
import shapely
from numpy import ndarray

from ufz_core.sources.osm.extract import Box

_MARGIN_DEGREES = 0.02
_SIDESTEP_DEGREES = 1e-7


def sea(coastlines: ndarray, data: shapely.Geometry, box: Box | None = None) -> ndarray:
    """Polygons of sea in and around the extent of `data`, and all over `box`, in degrees.

    An extract cuts the coast short of its edge, so each loose end is first led to another loose
    end or out of the extract, whichever is nearer.
    """
    lines = shapely.get_parts(
        shapely.line_merge(shapely.multilinestrings(coastlines), directed=True)
    )
    hull = shapely.convex_hull(shapely.geometrycollections([data, *lines]))
    frame = hull.buffer(_MARGIN_DEGREES).exterior
    edge = (frame.convex_hull | shapely.box(*box)).convex_hull.exterior if box else frame
    open_lines = lines[~shapely.is_closed(lines)]
    starts, ends = shapely.get_point(open_lines, 0), shapely.get_point(open_lines, -1)
    links = [_link(end, starts, hull, frame, edge.length) for end in ends]
    links += [_link(start, ends, hull, frame, edge.length) for start in starts]
    noded = shapely.union_all([edge, *lines, *links])
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(noded)))

    points, line = shapely.get_coordinates(lines, return_index=True)
    same = line[:-1] == line[1:]
    step, middle = np.diff(points, axis=0)[same], ((points[:-1] + points[1:]) / 2)[same]
    length = np.hypot(*step.T)
    right = step[:, ::-1] * [1, -1] * _SIDESTEP_DEGREES / np.maximum(length, 1e-12)[:, None]
    wetness = np.zeros(len(faces))
    for side in (1, -1):
        probes = shapely.STRtree(shapely.points(middle + side * right))
        face, segment = probes.query(faces, predicate="contains")
        np.add.at(wetness, face, side * length[segment])
    return faces[wetness > 0]


def _link(
    end: shapely.Point, others: ndarray, hull: shapely.Geometry, frame: shapely.Geometry, far: float
) -> shapely.LineString:
    other = others[shapely.distance(end, others).argmin()]
    if end.distance(other) < end.distance(hull.boundary):
        return shapely.LineString([end, other])
    inner, outer = shapely.get_coordinates(shapely.shortest_line(end, frame))
    return shapely.LineString([inner, inner + far * (outer - inner) / end.distance(frame)])
