"""Features of buildings: their sizes and shapes, and what their tags say."""

import numpy as np
import shapely
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import Index
from scipy.spatial import cKDTree

from ufz_core.features.catalogue import CORNERS, ELONGATIONS, SIGMAS_M, SIZES_M2, WIDTHS_M
from ufz_core.features.survey import FAR_M, Columns, Survey, band_of, named, one_hot, tally
from ufz_core.geometry import in_threads, shape_measures
from ufz_core.parcels.contents import parcel_of
from ufz_core.projection import near_extent, to_metric
from ufz_core.uses import FUNCTIONS

_BUILT_AS = {
    "residential": "apartments house detached semidetached_house terrace residential dormitory "
    "bungalow",
    "commercial": "commercial retail office hotel supermarket",
    "industrial": "industrial warehouse factory manufacture storage_tank",
    "public": "school university college hospital kindergarten church chapel cathedral mosque "
    "temple synagogue public civic government fire_station education medical religious museum",
    "green": "barn farm_auxiliary greenhouse stable allotment_house agricultural",
    "transport": "train_station transportation hangar terminal",
}
_LEAST_M2 = 1.0  # a sliver has no shape to measure
_WALL_STEP_M = 20


def place_buildings(parcels: GeoDataFrame, land_cover: GeoDataFrame) -> GeoDataFrame:
    """Each building, whole, with its measures and the parcel that holds its centre, if any."""
    parcels = to_metric(parcels)
    footprints = land_cover[land_cover.cover == "building"].reset_index(drop=True)
    buildings = near_extent(footprints, parcels, margin_m=0)
    buildings = buildings[buildings.area >= _LEAST_M2]
    shapes = buildings.geometry.to_numpy()
    parcel = parcel_of(shapely.centroid(shapes), parcels, may_snap=False)
    function = {kind: name for name, kinds in _BUILT_AS.items() for kind in kinds.split()}
    return footprints.loc[buildings.index].assign(
        parcel_id=parcels.parcel_id.array.take(parcel, allow_fill=True),
        built_as=buildings.kind.map(function),
        **shape_measures(shapes),
    )


class Buildings:
    """Footprints as points, in which a large one stands along all its walls."""

    def __init__(self, survey: Survey, buildings: GeoDataFrame) -> None:
        self.table, self.shapes = buildings, buildings.geometry.to_numpy()
        self.area = buildings.area_m2.to_numpy()
        self.size = band_of(self.area, SIZES_M2)
        self.centres = shapely.get_coordinates(shapely.centroid(self.shapes))
        large = np.flatnonzero(self.area >= SIZES_M2["large"])
        outlines = shapely.segmentize(shapely.simplify(self.shapes[large], 3), _WALL_STEP_M)
        walls, owner = shapely.get_coordinates(outlines, return_index=True)
        self.xy, self.owner = (
            np.r_[self.centres, walls],
            np.r_[np.arange(len(self.area)), large[owner]],
        )
        self.parcel = Index(survey.parcels.parcel_id).get_indexer(buildings.parcel_id)[self.owner]
        self.footprint = (self.area / np.bincount(self.owner))[self.owner]  # of each point
        parcel = self.parcel[: len(self.area)]
        share = self.area / np.bincount(parcel + 1, self.area)[parcel + 1]
        # Parcels by buildings: each building's share of its parcel's footprint.
        self.by_parcel = tally(
            parcel, np.arange(len(share)), (len(survey.parcels), len(share)), share
        )
        self._tree = cKDTree(self.xy, balanced_tree=False)
        self.nearest, self.gap = self.closest_to(survey.points)

    def closest_to(self, points: ndarray) -> tuple[ndarray, ndarray]:
        """The building nearest to each point, and the distance to its footprint."""
        nearest = self.owner[self._tree.query(shapely.get_coordinates(points), workers=-1)[1]]
        return nearest, in_threads(shapely.distance, points, self.shapes[nearest])


def building_features(survey: Survey, built: Buildings) -> Columns:
    table = built.table
    measures = {
        "compactness": table.compactness,
        "rectangularity": table.rectangularity,
        "width": table.width_m,
    }
    columns = {"to_building": built.gap.clip(max=FAR_M), "building_area": built.area[built.nearest]}
    columns |= {f"building_{name}": m.to_numpy()[built.nearest] for name, m in measures.items()}
    size = built.size[built.owner]
    for code, name in enumerate(SIZES_M2):
        if name in ("house", "large", "hall", "vast"):
            chosen = np.isin(size, [code - 1, code]) if name == "house" else size >= code
            columns[f"to_{name}_building"] = survey.distance_to(built.xy[chosen])

    length = built.area / table.rectangularity / table.width_m
    corners = shapely.get_num_coordinates(built.shapes)
    for bands, values in [
        (WIDTHS_M, table.width_m),
        (ELONGATIONS, length / table.width_m),
        (CORNERS, corners),
    ]:
        shares = built.by_parcel @ one_hot(band_of(values, bands), len(bands))
        columns |= named("footprint_{}", bands, shares.toarray()[survey.parcel])

    amounts = np.c_[
        one_hot(size, len(SIZES_M2), built.footprint).toarray(),
        built.footprint / built.area[built.owner],
        np.column_stack(list(measures.values()))[built.owner] * built.footprint[:, None],
    ]
    for scale in ("parcel", *SIGMAS_M):
        sums = survey.per_m2(scale, built.xy, amounts, built.parcel)
        by_size, count, weighted = np.hsplit(sums, [len(SIZES_M2), len(SIZES_M2) + 1])
        coverage = by_size.sum(axis=1)
        columns |= {
            f"coverage_{scale}": coverage.clip(max=1),
            f"buildings_{scale}": count[:, 0] * 1e4,
        }
        if scale != "district":
            columns |= named(f"{{}}_coverage_{scale}", SIZES_M2, by_size.clip(max=1))
        if scale in ("parcel", "near"):
            columns |= named(f"{{}}_{scale}", measures, weighted / coverage.clip(1e-3)[:, None])
    return columns


def tag_features(survey: Survey, built: Buildings) -> Columns:
    """Shares of the footprint nearby. They fade where there is next to none."""
    function = Index(FUNCTIONS).get_indexer(built.table.built_as)[built.owner]
    height = built.table.height_m.to_numpy(float)[built.owner]
    kinds = np.c_[one_hot(function, len(FUNCTIONS)).toarray(), np.ones(len(height))]
    amounts = np.c_[kinds, np.nan_to_num(height), ~np.isnan(height)] * built.footprint[:, None]
    columns: Columns = {}
    for scale in ("parcel", "here", "near"):
        *tagged, footprint, volume, measured = survey.per_m2(
            scale, built.xy, amounts, built.parcel
        ).T
        shares = np.transpose(tagged / footprint.clip(0.08))
        columns |= named(f"tagged_{{}}_{scale}", FUNCTIONS, shares)
        if scale != "here":
            columns[f"height_{scale}"] = np.where(
                measured > 0, volume / measured.clip(1e-12), np.nan
            )
    return columns
