"""Plots: the pieces that tile each parcel, fine among buildings and coarse in open country.

Mapped edges cut a parcel first. Each piece is then shared out among its seeds. Neither labels nor
POIs take part, so plots stay as they are when either changes.
"""

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import DataFrame

from ufz_core.geometry import POLYGON, holder_of, in_threads, parts_of, union_by, valid_polygons
from ufz_core.parcels.network import railway_land
from ufz_core.parcels.seeds import Seeds, sow
from ufz_core.parcels.slivers import absorb, is_sliver
from ufz_core.projection import near_extent, to_metric

ORDINARY_BLOCK_M2 = 60_000
_LEAST_USE_M2, _LEAST_COVER_M2 = 600, 5_000  # smaller polygons cut nothing
_STRETCH = 16  # vertices
_STREETS = ["residential", "unclassified", "pedestrian", "tertiary", "service"]


def make_plots(
    parcels: GeoDataFrame, land_use: GeoDataFrame, land_cover: GeoDataFrame, roads: GeoDataFrame
) -> GeoDataFrame:
    """One row a plot, with the `site_id` of the ground that a label point on it speaks for.

    A plot `is_plain` where nothing is mapped in its parcel, so that its edges follow no feature.
    """
    parcels = to_metric(parcels)
    use, cover, roads = (near_extent(layer, parcels) for layer in (land_use, land_cover, roads))
    use = use[use.area >= _LEAST_USE_M2]
    use = use.iloc[np.argsort(use.area.to_numpy(), kind="stable")]
    is_building = cover.cover == "building"
    ground = cover[~is_building & (cover.area >= _LEAST_COVER_M2)]
    if (cover.cover == "built_up").any():  # from a raster, whose cells would make stairs
        ground = ground[:0]
    mapped = np.r_[use.geometry.to_numpy(), ground.geometry.to_numpy(), railway_land(roads)]
    pieces, parcel = _cut(parcels.geometry.to_numpy(), mapped)

    streets = roads.geometry[roads.road_class.isin(_STREETS)].to_numpy()
    buildings = cover.geometry[is_building].to_numpy()
    shapes, piece = _share_out(pieces, sow(pieces, buildings, streets))
    shapes, kept = absorb(shapes, is_sliver(shapes), parcel[piece])
    piece = piece[kept]

    polygon = holder_of(shapely.point_on_surface(pieces), use.geometry.to_numpy())
    plots = DataFrame(
        {
            "parcel_id": parcels.parcel_id.array[parcel[piece]],
            "piece": piece,
            "function": use.function.array.take(polygon[piece], allow_fill=True),
            "is_built": np.isin(
                np.arange(len(shapes)), holder_of(shapely.centroid(buildings), shapes)
            ),
            "area_m2": shapely.area(shapes),
        }
    )
    by_parcel = plots.groupby("parcel_id")
    plots["is_plain"] = ~by_parcel.is_built.transform("any") & (
        by_parcel.piece.transform("nunique") == 1
    )
    number = by_parcel.cumcount() + 1
    plots["plot_id"] = plots.parcel_id + "-" + number.astype("str")
    return GeoDataFrame(plots.assign(site_id=_sites(plots)), geometry=shapes, crs=parcels.crs)


def _sites(plots: DataFrame) -> pd.Series:
    """An ordinary block is one site. In a larger parcel, so is a small piece, mapped grounds such
    as a hospital's, or the open part of mapped green. Any other plot stands alone."""
    is_block = plots.groupby("parcel_id").area_m2.transform("sum") <= ORDINARY_BLOCK_M2
    is_whole = plots.groupby("piece").area_m2.transform("sum") <= ORDINARY_BLOCK_M2
    is_whole |= plots.function.notna() & ~plots.function.isin(["residential", "green"])
    is_whole |= (plots.function == "green") & ~plots.is_built
    first = plots.plot_id.where(is_whole).groupby(plots.piece).transform("first")
    return plots.parcel_id.where(is_block, first.where(is_whole, plots.plot_id))


def _cut(parcels: ndarray, mapped: ndarray) -> tuple[ndarray, ndarray]:
    """The pieces into which the outlines of polygons cut parcels, and the parcel of each."""
    stretches = _stretches(shapely.get_rings(parts_of(mapped, POLYGON)[0]))
    parcel, stretch = shapely.STRtree(stretches).query(parcels, predicate="intersects")
    crossed, rank = np.unique(parcel, return_inverse=True)
    if not len(crossed):
        return parts_of(parcels, POLYGON)
    order = np.argsort(owner := np.r_[rank, np.arange(len(crossed))], kind="stable")
    lines = np.r_[stretches[stretch], shapely.boundary(parcels[crossed])]
    bundles = shapely.geometrycollections(lines[order], indices=owner[order])
    faces, face_of = parts_of(in_threads(_faces, bundles), POLYGON)
    shapely.prepare(parcels)
    inside = shapely.contains(parcels[crossed[face_of]], shapely.point_on_surface(faces))

    whole = np.setdiff1d(np.arange(len(parcels)), crossed)
    parts, part_of = parts_of(parcels[whole], POLYGON)
    owner = np.r_[crossed[face_of[inside]], whole[part_of]]
    order = np.argsort(owner, kind="stable")
    return np.r_[faces[inside], parts][order], owner[order]


def _faces(bundles: ndarray) -> ndarray:
    return shapely.polygonize(shapely.union_all(bundles[:, None], axis=1)[:, None])


def _stretches(rings: ndarray) -> ndarray:
    """Rings as short lines, so that a parcel pays only for the part of a forest's edge near it."""
    points, ring = shapely.get_coordinates(rings, return_index=True)
    if not len(points):
        return rings
    place = np.arange(len(ring)) - np.searchsorted(ring, ring)
    is_joint = (place > 0) & (place % _STRETCH == 0) & (np.diff(ring, append=-1) == 0)
    vertex = np.repeat(np.arange(len(ring)), np.where(is_joint, 2, 1))
    starts = (place[vertex] == 0) | (np.diff(vertex, prepend=-1) == 0)
    return shapely.linestrings(points[vertex], indices=np.cumsum(starts) - 1)


def _share_out(pieces: ndarray, seeds: Seeds) -> tuple[ndarray, ndarray]:
    """The Voronoi cells of each plot's seeds, joined and cut to their piece; and that piece."""
    plots_in = pd.Series(seeds.plot).groupby(seeds.piece).nunique()
    shared = plots_in.index[plots_in > 1].to_numpy()
    if not len(shared):
        return pieces, np.arange(len(pieces))
    points, piece, plot = (column[np.isin(seeds.piece, shared)] for column in seeds)
    groups = shapely.multipoints(points, indices=np.searchsorted(shared, piece))
    cells = valid_polygons(shapely.get_parts(in_threads(_voronoi, groups, pieces[shared])))

    keys, plot = np.unique(piece * (plot.max() + 1) + plot, return_inverse=True)
    shapes, owner = union_by(cells, plot, len(keys)), np.empty(len(keys), int)
    owner[plot] = piece
    crossing = ~shapely.contains_properly(pieces[owner], shapes)
    shapes[crossing] = in_threads(shapely.intersection, shapes[crossing], pieces[owner[crossing]])
    shapes, part_of = parts_of(shapes, POLYGON)

    whole = np.setdiff1d(np.arange(len(pieces)), shared)
    order = np.argsort(owner := np.r_[owner[part_of], whole], kind="stable")
    return np.r_[shapes, pieces[whole]][order], owner[order]


def _voronoi(seeds: ndarray, pieces: ndarray) -> ndarray:
    return shapely.voronoi_polygons(seeds, extend_to=pieces, ordered=True)
