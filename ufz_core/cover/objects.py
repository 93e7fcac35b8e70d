"""Each parcel's ground, divided into objects of the six cover classes."""

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame
from numpy import ndarray

from ufz_core.geometry import (
    POLYGON,
    in_threads,
    overlay,
    parts_of,
    shape_measures,
    subdivide,
    subtract,
    uncovered,
    union_by,
)
from ufz_core.projection import near_extent, to_metric

# Where polygons overlap, the earlier class lies on top.
COVERS = ["building", "water", "trees", "grass", "bare", "impervious"]
_BUILDING, _IMPERVIOUS = COVERS.index("building"), COVERS.index("impervious")
_MIN_AREA_M2 = 1.0


def cover_objects(
    parcels: GeoDataFrame, land_cover: GeoDataFrame, *, tolerance_m: float, shore_m: float = 0
) -> GeoDataFrame:
    """One row for each building and each connected patch of another class, cut to its parcel.

    Ground that nothing covers is impervious, but for gaps narrower than the tolerance. Built-up
    ground stands in for buildings where there are no footprints, and is impervious otherwise.
    Open water is cut out of parcels, so each takes back that within `shore_m` of its bank.
    """
    parcels = to_metric(parcels)
    has_footprints = (land_cover.cover == "building").any()
    covers = land_cover.cover.replace("built_up", "impervious" if has_footprints else "building")
    mapped = near_extent(land_cover.assign(cover=covers)[covers != "impervious"], parcels)
    blocks = parcels.geometry.to_numpy()
    pieces, parcel, source = overlay(blocks, mapped.geometry.to_numpy())
    cover = pd.Index(COVERS).get_indexer(mapped.cover)[source]

    # Buildings that share a wall stay apart; touching patches of one class are one object.
    own = np.where((cover == _BUILDING) & has_footprints, source, 0)
    keys = pd.DataFrame({"parcel": parcel, "cover": cover, "own": own})
    group = keys.groupby(list(keys), sort=False).ngroup().to_numpy()
    parcel, cover, _ = keys.drop_duplicates().to_numpy().T
    shapes, owner = parts_of(union_by(pieces, group, len(parcel)), POLYGON)
    parcel, cover = parcel[owner], cover[owner]

    covered = union_by(shapes, parcel, len(blocks))
    covered[shapely.is_missing(covered)] = shapely.Polygon()
    shapes = np.r_[uncovered(shapes, cover, cover), in_threads(shapely.difference, blocks, covered)]
    shapes, owner = parts_of(shapes, POLYGON)
    parcel = np.r_[parcel, np.arange(len(blocks))][owner]
    cover = np.r_[cover, np.full(len(blocks), _IMPERVIOUS)][owner]

    water = mapped.geometry.to_numpy()[mapped.cover == "water"]
    shores, ashore = _shore_water(blocks, water, tolerance_m, shore_m)
    shapes, parcel = np.r_[shapes, shores], np.r_[parcel, ashore]
    cover = np.r_[cover, np.full(len(shores), COVERS.index("water"))]

    area = shapely.area(shapes)
    is_gap = (cover == _IMPERVIOUS) & (2 * area / shapely.length(shapes) < tolerance_m)
    kept = np.flatnonzero((area >= _MIN_AREA_M2) & ~is_gap)
    kept = kept[np.argsort(parcel[kept], kind="stable")]
    columns = {
        "object_id": np.arange(len(kept)),
        "parcel_id": parcels.parcel_id.array[parcel[kept]],
        "cover": np.array(COVERS)[cover[kept]],
    }
    return GeoDataFrame(
        columns | shape_measures(shapes[kept]), geometry=shapes[kept], crs=parcels.crs
    )


def _shore_water(
    blocks: ndarray, water: ndarray, tolerance_m: float, shore_m: float
) -> tuple[ndarray, ndarray]:
    """The water in no block that touches one and lies near it, and the position of that block."""
    tiles, _ = subdivide(water)
    banks = np.unique(shapely.STRtree(tiles).query(blocks, "dwithin", tolerance_m)[0])
    if not (shore_m and len(banks)):
        return blocks[:0], banks[:0]
    reach = shapely.buffer(shapely.simplify(blocks[banks], tolerance_m), shore_m, quad_segs=4)
    pieces, bank, _ = overlay(reach, tiles)
    near, bank = parts_of(union_by(pieces, bank, len(banks)), POLYGON)
    shores, piece = parts_of(subtract(near, blocks), POLYGON)
    block = banks[bank[piece]]
    # A pond on a parcel's edge leaves a sliver outside it, from rounding alone.
    is_wide = 2 * shapely.area(shores) / shapely.length(shores) >= tolerance_m
    kept = is_wide & shapely.dwithin(shores, blocks[block], tolerance_m)
    return shores[kept], block[kept]
