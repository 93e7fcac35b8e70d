"""What clusters mean: their words, their rhythms, and how they match labels (Zhang et al. 2018)."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
from pandas import DataFrame

from ufz_core.errors import NoData
from ufz_core.vectors import as_matrix

WHOLE_CITY = 0  # clusters are numbered from 1
THEMES = {
    "daily life": "housing food retail services trades",
    "leisure": "sport culture",
    "public": "health hospital education training civic worship",
    "business": "office industry automotive",
    "travel": "lodging park",
}
_TRADITIONAL = "a and or of the to for in on related parts comprehensive other 其他 相关 综合"
_SPATIAL = "building buildings house center centre place places area name 场所 地点 中心"
_CLOUD_WORDS = 30
_LEADING_WORDS = 10


def cluster_words(clusterings: Mapping[str, DataFrame], parcel_pois: DataFrame) -> DataFrame:
    """Each cluster's words of second-level categories, with their weight and their theme.

    A weight is the word's count in the cluster × log(parcels ÷ parcels that have the word), over
    the clustered parcels (equations 3 and 4). Transport and what has no activity, such as place
    names and road furniture, are left out. Besides traditional and spatial stop words, those go
    that lead in over half of the clusters.
    """
    theme = {activity: name for name, listed in THEMES.items() for activity in listed.split()}
    pois = parcel_pois[parcel_pois.parcel_id.notna() & parcel_pois.activity.isin(theme)]
    terms = {category: _terms(category) for category in pois.category_2.unique()}
    words = pois[["parcel_id"]].assign(
        word=pois.category_2.astype(object).map(terms.get),
        theme=pois.activity.map(theme),
    )
    words = words.explode("word").dropna().astype("str")
    if words.empty:
        raise NoData("no POI's category has a word that tells of land use")
    themes = words.value_counts(["word", "theme"]).reset_index().groupby("word").theme.first()

    clouds = []
    for method, clusters in clusterings.items():
        own = words.merge(clusters)
        rarity = np.log(len(clusters) / own.groupby("word").parcel_id.nunique())
        table = own.groupby(["cluster", "word"]).size().reset_index(name="pois")
        table = table.assign(weight=table.pois * table.word.map(rarity)).query("weight > 0")
        table = table.sort_values(["cluster", "weight"], ascending=[True, False])
        leads = table.groupby("cluster").head(_LEADING_WORDS).word.value_counts()
        everywhere = leads.index[leads > clusters.cluster.nunique() / 2][: len(rarity) // 4]
        cloud = table[~table.word.isin(everywhere)].groupby("cluster").head(_CLOUD_WORDS)
        clouds.append(cloud.assign(method=method))
    return pd.concat(clouds).join(themes, on="word")


def cluster_rhythms(clusters: DataFrame, bike_rhythms: DataFrame) -> DataFrame:
    """The mean rhythm of each cluster and of the whole city, on weekdays and at weekends."""
    members = bike_rhythms.merge(clusters)
    week = DataFrame(as_matrix(members), members.cluster).groupby(level=0).mean()
    week.loc[WHOLE_CITY] = DataFrame(as_matrix(members)).mean()
    long = week.melt(var_name="at", ignore_index=False).reset_index()
    long = long.assign(
        days=np.where(long["at"] < 5 * 24, "weekday", "weekend"), hour=long["at"] % 24
    )
    return long.groupby(["cluster", "days", "hour"]).value.mean().dropna().reset_index()


def coverage(clusters: DataFrame, label_shares: DataFrame, parcels: DataFrame) -> DataFrame:
    """How labelled land divides among clusters and labels, by area."""
    land = label_shares.merge(clusters).merge(parcels[["parcel_id", "area_m2"]])
    area = (land.share * land.area_m2).groupby([land.cluster, land.label]).sum()
    shares = {f"share_of_{by}": area / area.groupby(by).transform("sum") for by in area.index.names}
    return DataFrame(shares).reset_index()


def label_coverage(cuts: DataFrame, label_shares: DataFrame, parcels: DataFrame) -> DataFrame:
    """For each k and label: the clusters that stand for it, and the share of its land that they
    cover (Tables 2 and 3).

    A cluster stands for the label of which it covers the largest share. The `overall` coverage is
    the mean over the labels that have a cluster.
    """
    tables = []
    for k, clusters in cuts.groupby("k"):
        shares = coverage(clusters, label_shares, parcels)
        mapped = shares.loc[shares.groupby("cluster").share_of_label.idxmax()]
        found = mapped.groupby("label").agg(
            clusters=("cluster", lambda numbers: ", ".join(map(str, numbers))),
            coverage=("share_of_label", "sum"),
        )
        table = found.reindex(sorted(set(shares.label))).fillna({"coverage": 0})
        tables.append(table.reset_index().assign(k=k, overall=found.coverage.mean()))
    return pd.concat(tables)


def agreement(clusterings: Mapping[str, DataFrame], parcel_labels: DataFrame) -> DataFrame:
    """Homogeneity, completeness and V-measure of each clustering, on its labelled parcels."""
    from sklearn.metrics import homogeneity_completeness_v_measure

    rows = []
    for name, clusters in clusterings.items():
        both = clusters.merge(parcel_labels)
        if both.empty:
            raise NoData("no bike station serves a labelled parcel")
        measures = homogeneity_completeness_v_measure(both.label, both.cluster)
        rows.append((name, clusters.cluster.nunique(), *measures, len(both)))
    names = ["features", "k", "homogeneity", "completeness", "v_measure", "parcels"]
    return pd.DataFrame(rows, columns=names)


def _terms(category: str) -> list[str]:
    stop = f"{_TRADITIONAL} {_SPATIAL}".split()
    # Chinese has no gaps between words, so its stop words are cut off where they stand.
    chinese = "|".join(word for word in stop if not word.isascii())
    terms = re.split(r"[\W_]+", re.sub(chinese, " ", category))
    return [term for term in terms if len(term) > 1 and term not in stop]
