"""The study area: given, or derived from where roads (or, lacking them, POIs) are dense."""

import numpy as np
import shapely
from geopandas import GeoDataFrame
from numpy import ndarray
from scipy.spatial import cKDTree

from ufz_core.geometry import POLYGON, parts_of, point_keys
from ufz_core.parcels.delineate import require_city_extent
from ufz_core.projection import METRES_PER_DEGREE, WGS84
from ufz_core.settings import ParcelSettings, PoiSource, Source
from ufz_core.sources.account import Account, Layer
from ufz_core.sources.locate import require_overlap
from ufz_core.sources.osm import layers as osm
from ufz_core.sources.outlines import read_outline
from ufz_core.sources.paths import is_osm
from ufz_core.sources.pois import read_pois
from ufz_core.sources.roads import BARRIERS

_CELL_M = 100
_REACH_M = 500  # over which density is taken, and half the widest gap that is bridged
_DENSE = 0.4  # of the median density
_SPUR_M = 150  # half the width of a spur that is trimmed off
_IN_BOX = 0.95  # of the streets
_STRAY = 0.02  # of the largest patch's area


def study_area(
    outline: Source | None, roads: GeoDataFrame, origin: Source | None = None
) -> GeoDataFrame:
    """The area that `outline` gives (see `City.outline`), or else that of the dense roads, as far
    as the extract that is their `origin` reaches."""
    if outline is None:
        streets = roads[~roads.tunnel & ~roads.road_class.isin(BARRIERS)]
        lines = streets.geometry.to_numpy()
        return _frame("roads", _within_extract(from_roads(lines), lines, origin))
    if isinstance(outline, PoiSource):
        area = _frame("pois", from_points(read_pois(outline).table.geometry.to_numpy()))
    elif isinstance(outline, ParcelSettings):
        shapes = read_outline(outline).table.geometry.to_numpy()
        area = _frame("parcels", shapely.convex_hull(shapely.geometrycollections(shapes)))
    else:
        area = _frame("file", read_outline(outline).table.union_all())
    if len(roads):
        require_overlap(Layer(roads, Account(files=["The road layer"])), area)
    return area


def from_roads(lines: ndarray) -> shapely.Geometry:
    """Where streets are dense, with the parks among them. Roads that trail away are left out."""
    _require_one_city(lines)
    scale = _metres_per_degree(lines)
    points = shapely.get_coordinates(shapely.segmentize(lines, _CELL_M / 2 / METRES_PER_DEGREE))
    cells = _cells(points * scale)
    # Where only main roads are mapped, density has to be taken over whole blocks.
    for reach in (_REACH_M, 3 * _REACH_M):
        density = cKDTree(cells).query_ball_point(cells, reach, return_length=True)
        if np.median(density) > np.pi * (reach / _CELL_M) ** 2 / 3:
            break
    patch = _patch(cells[density >= _DENSE * np.median(density)], reach)
    trimmed = patch.buffer(-_SPUR_M, join_style="mitre").buffer(_SPUR_M, join_style="mitre")
    inside = shapely.convex_hull(shapely.multipoints(points * scale))
    area = _without_strays(patch if trimmed.is_empty else trimmed) & inside.buffer(1)
    return shapely.transform(area, lambda xy: xy / scale)


def from_points(points: ndarray) -> shapely.Geometry:
    """The ground among and around points. Lone points far from the rest are left out."""
    _require_one_city(points)
    scale = _metres_per_degree(points)
    cells = _cells(shapely.get_coordinates(points) * scale)
    company = cKDTree(cells).query_ball_point(cells, 10 * _REACH_M, return_length=True)
    patch = _patch(cells[company >= _STRAY * np.median(company)], _REACH_M)
    return shapely.transform(_without_strays(patch), lambda xy: xy / scale)


def _within_extract(
    area: shapely.Geometry, lines: ndarray, origin: Source | None
) -> shapely.Geometry:
    """A box that many streets miss is that of a part of the file, and is not believed."""
    box = osm.coverage(origin) if origin and is_osm(origin.path) else None
    if box is None or area.bounds[2] > 180 or shapely.intersects(box, lines).mean() < _IN_BOX:
        return area
    return shapely.union_all(parts_of(np.array([area & box]), POLYGON)[0])


def _require_one_city(shapes: ndarray) -> None:
    """Refuses a country before its outline is worked out. Strays do not count."""
    low, high = np.quantile(shapely.bounds(shapes)[:, :2], [0.1, 0.9], axis=0)
    require_city_extent(_frame("most", shapely.box(*low, *high)))


def _metres_per_degree(shapes: ndarray) -> ndarray:
    """A plain scaling rather than a projection, since strays may lie anywhere on the globe."""
    latitude = np.round(np.median(shapely.bounds(shapes)[:, 1]))
    return METRES_PER_DEGREE * np.array([np.cos(np.radians(latitude)), 1])


def _cells(points: ndarray) -> ndarray:
    cells = np.unique(point_keys(np.floor(points / _CELL_M)))
    return (np.column_stack([cells.real, cells.imag]) + 0.5) * _CELL_M


def _patch(cells: ndarray, reach: float) -> shapely.Geometry:
    """The cells as one shape, closed over gaps of twice `reach` and without holes."""
    squares = shapely.box(*(cells - _CELL_M / 2).T, *(cells + _CELL_M / 2).T)
    parts = shapely.get_parts(shapely.coverage_union_all(squares))
    grown = shapely.union_all(shapely.buffer(_filled(parts), reach, quad_segs=4))
    closed = shapely.union_all(_filled(shapely.get_parts(grown))).buffer(1 - reach, quad_segs=4)
    return closed.simplify(_CELL_M / 4)


def _filled(polygons: ndarray) -> ndarray:
    return shapely.polygons(shapely.get_exterior_ring(polygons))


def _without_strays(area: shapely.Geometry) -> shapely.Geometry:
    parts, _ = parts_of(np.array([area]), POLYGON)
    return shapely.union_all(parts[shapely.area(parts) >= _STRAY * shapely.area(parts).max()])


def _frame(origin: str, area: shapely.Geometry) -> GeoDataFrame:
    return GeoDataFrame({"origin": [origin]}, geometry=[area], crs=WGS84)
