"""Parcels: the land that roads enclose (Qin et al. 2022, section 3.1), a grid, or a user's own."""

import hashlib
from typing import NamedTuple

import numpy as np
import shapely
from geopandas import GeoDataFrame
from numpy import ndarray

from ufz_core import limits
from ufz_core.errors import UfzError
from ufz_core.geometry import LINE, POLYGON, in_threads, overlay, parts_of, subtract, union_by
from ufz_core.parcels.network import (
    close_gaps,
    enclose,
    is_underpass,
    lying_on,
    merged,
    railway_land,
)
from ufz_core.projection import METRES_PER_DEGREE, near_extent, to_metric
from ufz_core.settings import ParcelSettings


class Scale(NamedTuple):
    buffers_m: dict[str, float]  # to each side of the centre line
    gap_m: float
    min_width_m: float  # anything narrower is a sliver between carriageways
    underpass_m: float = 0  # a tunnel no longer than this cuts as if it lay in the open
    railways: bool = False  # whether they bound parcels


SCALES = {
    "street": Scale(
        dict(
            motorway=10, trunk=9, primary=8, secondary=7, tertiary=6,
            link=5, unclassified=5, residential=5, pedestrian=5, river=5,
        ),
        gap_m=10,
        min_width_m=12,
        underpass_m=150,
        railways=True,
    ),
    "arterial": Scale(
        dict(motorway=40, trunk=40, primary=40, secondary=20, tertiary=10),
        gap_m=100,
        min_width_m=30,
    ),
}  # fmt: skip
_MIN_AREA_M2 = 300
_OPEN_WATER_M2 = 10_000  # smaller ponds stay part of their parcel
_GRID_M = 200  # for a city with no roads
_GRID_BLOCK = 64  # cells a side


def delineate(
    roads: GeoDataFrame,
    boundary: GeoDataFrame,
    land_cover: GeoDataFrame,
    *,
    settings: ParcelSettings,
) -> GeoDataFrame:
    """The parcels inside the boundary, in a local metric CRS. No roads means a grid."""
    require_city_extent(boundary)
    boundary = to_metric(boundary)
    area = boundary.union_all()
    water = near_extent(land_cover[land_cover.cover == "water"], boundary).geometry.to_numpy()
    water, _ = parts_of(np.array([shapely.union_all(water)]), POLYGON)
    open_water = water[shapely.area(water) >= _OPEN_WATER_M2]

    scale = SCALES[settings.scale]
    if settings.grid_m or roads.empty:
        size_m = settings.grid_m or _GRID_M
        land = subtract(_grid(area, size_m), open_water)
        land = land[shapely.area(land) >= size_m**2 / 10]
    else:
        roads = near_extent(roads, boundary)
        land, _ = parts_of(subtract(_blocks(roads, area, scale, settings), open_water), POLYGON)
        if scale.railways and len(corridors := railway_land(roads)):
            land, _ = parts_of(np.r_[subtract(land, corridors), _within(land, corridors)], POLYGON)
        land = land[shapely.area(land) >= _MIN_AREA_M2]
        land = land[_is_wide(land, scale.min_width_m)]
    land = land[shapely.area(subtract(land, water)) > shapely.area(land) / 5]
    if not len(land):
        raise UfzError("No land is left for parcels. Check the boundary, the roads and the water.")
    return identify(GeoDataFrame({"parcel_id": None, "geometry": land}, crs=boundary.crs))


def identify(parcels: GeoDataFrame) -> GeoDataFrame:
    """Add `area_m2`, and give each parcel with no id one that lasts as long as its shape."""
    require_city_extent(parcels)
    metric = to_metric(parcels)
    marks = np.column_stack([metric.centroid.x, metric.centroid.y, metric.area]).round()
    derived = ["p" + hashlib.blake2b(mark.tobytes(), digest_size=6).hexdigest() for mark in marks]
    ids = parcels.parcel_id.astype("str").where(parcels.parcel_id.notna(), derived)
    parcels = parcels.assign(parcel_id=ids, area_m2=metric.area)
    return parcels.sort_values("parcel_id", ignore_index=True)


def require_city_extent(frame: GeoDataFrame) -> None:
    if frame.crs.is_projected:
        return
    west, south, east, north = frame.total_bounds
    degrees = max((east - west) * np.cos(np.radians((south + north) / 2)), north - south)
    if (extent_km := degrees * METRES_PER_DEGREE / 1_000) > limits.EXTENT_KM:
        raise UfzError(
            f"The study area spans {extent_km:,.0f} km or more, over the limit of "
            f"{limits.EXTENT_KM} km. Give the city a boundary in city.toml, or cut its files to "
            "one city."
        )


def _blocks(
    roads: GeoDataFrame, area: shapely.Geometry, scale: Scale, settings: ParcelSettings
) -> ndarray:
    buffers_m = settings.buffers_m or scale.buffers_m
    cutting = roads[roads.road_class.isin(buffers_m)]
    cutting = cutting[~cutting.tunnel | is_underpass(cutting, scale.underpass_m)]
    if cutting.empty:
        raise UfzError(
            f"No road is of a class that cuts parcels ({', '.join(buffers_m)}). Map the classes "
            "under [roads.classes], or set scale, buffers_m or grid_m under [parcels]."
        )
    lines, widths = cutting.geometry.to_numpy(), cutting.road_class.map(buffers_m).to_numpy(float)

    # Shrinking each face by the narrowest buffer is far cheaper than buffering every road. The
    # frame lies that far outside the area, so that no land is lost along the boundary.
    narrowest = widths.min()
    frame = area.buffer(narrowest, join_style="mitre")
    rings, _ = parts_of(np.array([frame.boundary]), LINE)
    gap_m = scale.gap_m if settings.gap_m is None else settings.gap_m
    extensions, extended = close_gaps(lines, rings, gap_m)
    lines, widths = np.r_[lines, extensions], np.r_[widths, widths[extended]]
    faces, edges = enclose(np.r_[lines, rings])
    shapely.prepare([frame, area])
    faces = faces[shapely.contains(frame, shapely.point_on_surface(faces))]
    blocks = in_threads(shapely.buffer, faces, distance=-narrowest, quad_segs=2)

    wider = [
        in_threads(
            shapely.buffer, merged(lying_on(edges, lines[widths == w])), distance=w, quad_segs=2
        )
        for w in np.unique(widths)[1:]
    ]
    return _clip(subtract(blocks, np.concatenate(wider)) if wider else blocks, area)


def _within(land: ndarray, shapes: ndarray) -> ndarray:
    pieces, owner, _ = overlay(land, shapes)
    return union_by(pieces, owner, len(land))


def _grid(area: shapely.Geometry, size_m: float) -> ndarray:
    """Cells on multiples of their size, so that they stay put when the area changes."""
    if area.area / size_m**2 > limits.GRID_CELLS:
        raise UfzError(
            f"A grid of {size_m:g} m has over {limits.GRID_CELLS:,} cells here. Raise grid_m."
        )
    shapely.prepare(area)
    step = size_m * _GRID_BLOCK
    low, high = np.floor(np.reshape(area.bounds, (2, 2)) / step).astype(int)
    blocks = (np.indices(high - low + 1).reshape(2, -1).T + low) * step
    blocks = blocks[shapely.intersects(area, shapely.box(*blocks.T, *(blocks + step).T))]
    corners = (blocks[:, None] + np.indices([_GRID_BLOCK] * 2).reshape(2, -1).T * size_m).reshape(
        -1, 2
    )
    cells = shapely.box(*corners.T, *(corners + size_m).T)
    return _clip(cells[shapely.intersects(area, cells)], area)


def _clip(shapes: ndarray, area: shapely.Geometry) -> ndarray:
    crossing = ~shapely.contains(area, shapes)
    parts, owner = parts_of(shapely.intersection(shapes[crossing], area), POLYGON)
    clipped = union_by(parts, owner, crossing.sum())
    return np.r_[shapes[~crossing], clipped[shapely.is_geometry(clipped)]]


def _is_wide(polygons: ndarray, width_m: float) -> ndarray:
    """Whether a circle of that diameter fits. It does wherever area ÷ perimeter is its radius."""
    wide = shapely.area(polygons) / shapely.length(polygons) >= width_m / 2
    wide[~wide] = ~shapely.is_empty(shapely.buffer(polygons[~wide], -width_m / 2, quad_segs=2))
    return wide
