"""RANG: a parcel as 32 indices of its land-cover graph (Zhang et al. 2019, Table 1)."""

import numpy as np
import pandas as pd
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.cover.objects import COVERS
from ufz_core.geometry import shape_measures
from ufz_core.projection import to_metric
from ufz_core.tables import Noted
from ufz_core.vectors import named

GRAPH_INDICES = 16  # L1 to L16; the rest are morphology


def indices(
    parcels: GeoDataFrame, objects: DataFrame, nodes: DataFrame, edges: DataFrame
) -> DataFrame:
    """One row a parcel. A mean or share over nothing is zero."""
    objects = DataFrame(objects).merge(nodes, on="object_id")
    blocks = to_metric(parcels).set_index("parcel_id")
    block = DataFrame(shape_measures(blocks.geometry.to_numpy()), blocks.index).drop(
        columns="width_m"
    )
    block["perimeter_m"] = blocks.length
    measures = {
        **_edge_shares(objects, edges),
        **_building_surroundings(objects, edges),
        **_morphology(objects, block.area_m2),
        **block.add_prefix("block_"),
    }
    table = DataFrame(measures, blocks.index).astype(float).fillna(0)
    return table.assign(**_central_covers(objects)).reset_index()


def embed(rang_indices: DataFrame) -> Noted:
    """The indices as numbers; a cover class counts as its place in `COVERS`."""
    table = rang_indices.set_index("parcel_id")
    codes = {
        name: pd.Index(COVERS).get_indexer(table[name]) for name in table.filter(like="_cover")
    }
    return named(table.assign(**codes))


def _central_covers(objects: DataFrame) -> dict[str, pd.Series]:
    """L1 to L4. A tie goes to the larger object."""
    covers = {}
    for centrality in ("degree", "betweenness"):
        ranked = objects.round({centrality: 6}).sort_values(
            [centrality, "area_m2"], ascending=False
        )
        by_parcel = ranked.set_index("parcel_id").cover.groupby(level=0)
        covers[f"top_{centrality}_cover"] = by_parcel.nth(0)
        covers[f"second_{centrality}_cover"] = by_parcel.nth(1)
    return covers


def _edge_shares(objects: DataFrame, edges: DataFrame) -> DataFrame:
    """L6 to L10, and L16."""

    def touches(cover: str) -> np.ndarray:
        is_cover = (objects.cover == cover).to_numpy()
        return is_cover[edges.source] | is_cover[edges.target]

    kinds = {cover: touches(cover) for cover in ("water", "trees", "grass")}
    kinds |= {f"building_{c}": touches("building") & kinds[c] for c in ("trees", "grass")}
    by_parcel = DataFrame(kinds).groupby(edges.parcel_id.array)
    beta = by_parcel.size() / objects.groupby("parcel_id").size()
    return by_parcel.mean().add_suffix("_edge_share").assign(edges_per_object=beta)


def _building_surroundings(objects: DataFrame, edges: DataFrame) -> DataFrame:
    """L5, and L11 to L15. A building is amid a class when all its neighbours are of it; diversity
    is the number of classes among them."""
    neighbours = np.zeros((len(objects), len(COVERS)))
    cover = pd.Index(COVERS).get_indexer(objects.cover)
    for one, other in [(edges.source, edges.target), (edges.target, edges.source)]:
        np.add.at(neighbours, (one, cover[other]), 1)
    each = {"building_mean_degree": objects.degree}
    for name in ("trees", "grass"):
        count = neighbours[:, COVERS.index(name)]
        each[f"buildings_beside_{name}"] = count > 0
        each[f"buildings_amid_{name}"] = (count > 0) & (count == objects.degree)
    each["building_neighbour_diversity"] = (neighbours > 0).sum(axis=1)
    return DataFrame(each)[objects.cover == "building"].groupby(objects.parcel_id).mean()


def _morphology(objects: DataFrame, block_area: pd.Series) -> DataFrame:
    """L17 to L27, and for the L29 that the table skips, the median building."""
    areas = objects.pivot_table("area_m2", "parcel_id", "cover", "sum").reindex(columns=COVERS[:-1])
    buildings = (
        objects[objects.cover == "building"]
        .groupby("parcel_id")
        .agg(
            building_mean_compactness=("compactness", "mean"),
            building_mean_rectangularity=("rectangularity", "mean"),
            building_max_area_m2=("area_m2", "max"),
            building_mean_area_m2=("area_m2", "mean"),
            building_median_area_m2=("area_m2", "median"),
            buildings=("area_m2", "size"),
        )
    )
    with_shores = objects.groupby("parcel_id").area_m2.sum().clip(lower=block_area)
    shares = areas.div(with_shores, axis=0).add_suffix("_share")
    return shares.join(buildings).assign(buildings_per_ha=buildings.buildings / block_area * 1e4)
