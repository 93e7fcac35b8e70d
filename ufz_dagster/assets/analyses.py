"""What the papers show beside their maps."""

import pandas as pd
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.city import City
from ufz_core.corpora import types
from ufz_core.embeddings import dmr
from ufz_core.embeddings.word2vec import side_by_side
from ufz_core.errors import NoData
from ufz_core.tables import Noted
from ufz_core.vectors import most_similar
from ufz_core.zoning import annotate
from ufz_core.zoning.clusters import Metric, cluster, cuts
from ufz_dagster.assets.corpora import TYPES
from ufz_dagster.engine.graph import city_asset
from ufz_dagster.engine.registry import each_method

# The numbers of clusters that the papers map side by side.
_MAPPED: dict[str, tuple[list[int], Metric]] = {
    "block2vec": ([2, 3, 4], "cosine"),
    "dmr": ([5, 8], "euclidean"),
}


@city_asset(group="analyses", needs=["parcel_pois"])
def type_ranks(parcel_pois: DataFrame) -> Noted:
    """One row per finest POI type, by frequency."""
    return types.rank_types(parcel_pois)


@city_asset(
    group="analyses",
    parents=TYPES,
    needs=["parcel_pois"],
    settings=["word2vec", "multi_pattern", "seed"],
)
def type_map(city: City, parcel_pois: DataFrame, **vectors: DataFrame) -> DataFrame:
    """One row per POI type: its place in a 3-D t-SNE of the multi-pattern vectors."""
    return types.map_types(
        parcel_pois,
        side_by_side(list(vectors.values())),
        level=city.word2vec.level,
        iterations=city.multi_pattern.tsne_iterations,
        seed=city.seed,
    )


@city_asset(group="analyses", needs=["multi_pattern_embedding"])
def multi_pattern_similar(multi_pattern_embedding: DataFrame) -> DataFrame:
    """One row per parcel and each of the five whose POIs are most like its own."""
    return most_similar(multi_pattern_embedding)


@city_asset(group="analyses", parents=lambda: each_method("clusters"), needs=["parcel_pois"])
def cluster_words(parcel_pois: DataFrame, **clusters: DataFrame) -> DataFrame:
    """One row per method, cluster and word of its word cloud."""
    found = {method: table for method, table in clusters.items() if len(table)}
    if not found:
        raise NoData("no method formed clusters")
    return annotate.cluster_words(found, parcel_pois)


@city_asset(
    group="analyses",
    parents={f"{m}_{kind}": f"{m}_{kind}" for m in _MAPPED for kind in ("embedding", "clusters")},
    settings=["seed"],
)
def cluster_cuts(city: City, **tables: DataFrame) -> DataFrame:
    """One row per parcel and k: its cluster by Block2vec or DMR, at their papers' k and ours."""
    found = []
    for method, (ks, metric) in _MAPPED.items():
        if chosen := tables[f"{method}_clusters"].cluster.nunique():
            vectors = tables[f"{method}_embedding"]
            table = cuts(vectors, ks=[*ks, chosen], metric=metric, seed=city.seed)
            found.append(table.assign(method=method))
    if not found:
        raise NoData("neither Block2vec nor DMR formed clusters")
    return pd.concat(found)


@city_asset(group="analyses", needs=["dmr_clusters"])
def cluster_rhythms(dmr_clusters: DataFrame, bike_rhythms: DataFrame) -> DataFrame:
    """One row per DMR cluster (0 is the whole city), kind of day and hour."""
    return annotate.cluster_rhythms(dmr_clusters, bike_rhythms)


@city_asset(group="analyses", needs=["dmr_clusters", "label_shares"])
def cluster_coverage(
    dmr_clusters: DataFrame, label_shares: DataFrame, parcels: DataFrame
) -> DataFrame:
    """One row per DMR cluster and label: their share of each other's area."""
    return annotate.coverage(dmr_clusters, label_shares, parcels)


@city_asset(group="analyses", needs=["cluster_coverage"])
def label_coverage(
    cluster_coverage: DataFrame,
    cluster_cuts: DataFrame,
    label_shares: DataFrame,
    parcels: DataFrame,
) -> DataFrame:
    """One row per k and label: DMR's clusters that stand for it, and how much of it they cover."""
    of_dmr = cluster_cuts[cluster_cuts.method == "dmr"]
    return annotate.label_coverage(of_dmr, label_shares, parcels)


@city_asset(
    group="analyses",
    needs=["dmr_clusters", "parcel_labels", "parcel_pois"],
    settings=["dmr", "seed"],
)
def cluster_agreement(
    city: City,
    parcels: GeoDataFrame,
    parcel_pois: GeoDataFrame,
    parcel_labels: DataFrame,
    bike_corpus: DataFrame,
    dmr_clusters: DataFrame,
) -> DataFrame:
    """One row for DMR and each of its controls: how their clusters, as many each, match labels."""
    shares = dmr.poi_shares(parcels, parcel_pois, bike_corpus)
    controls = dmr.controls(bike_corpus, shares, settings=city.dmr, seed=city.seed)
    k = dmr_clusters.cluster.nunique()
    clusterings = {
        name: cluster(vectors, ks=range(k, k + 1), metric="euclidean", seed=city.seed).table
        for name, vectors in controls.items()
    }
    return annotate.agreement({"dmr": dmr_clusters} | clusterings, parcel_labels)
