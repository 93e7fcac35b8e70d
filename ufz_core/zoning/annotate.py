"""What clusters mean: their words, their rhythms, and how they match labels (Zhang et al. 2018)."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
from pandas import DataFrame, Series

from ufz_core.errors import NoData
from ufz_core.vectors import as_matrix

WHOLE_CITY = 0  # clusters are numbered from 1
THEMES = {
    "daily life": "housing food retail services trades other",
    "leisure": "sport culture",
    "public": "health hospital education training civic worship",
    "business": "office industry automotive",
    "travel": "lodging park transport",
}
_TRADITIONAL = "a and or of the to for in on related parts comprehensive other 其他 相关 综合"
_SPATIAL = "building buildings house center centre place places area name 场所 地点 中心"
_CLOUD_WORDS = 30
_LEADING_WORDS = 10


def cluster_words(clusterings: Mapping[str, DataFrame], parcel_pois: DataFrame) -> DataFrame:
    """Each cluster's category words with their TF-IDF weight and their theme.

    Besides traditional and spatial stop words, those go that lead in over half of the clusters.
    """
    pois = parcel_pois.dropna(subset="parcel_id")
    theme = {activity: name for name, listed in THEMES.items() for activity in listed.split()}
    terms = {category: _terms(category) for category in pois.category_3.unique()}
    words = pois[["parcel_id"]].assign(
        word=pois.category_3.astype(object).map(terms.get),
        theme=pois.activity.map(theme),
    )
    words = words.explode("word").dropna().astype("str")
    rarity = 1 + np.log(words.parcel_id.nunique() / words.groupby("word").parcel_id.nunique())
    themes = words.value_counts(["word", "theme"]).reset_index().groupby("word").theme.first()

    def heaviest(counts: Series, number: int) -> DataFrame:
        weight = (counts / counts.groupby("cluster").transform("sum")).mul(rarity, level="word")
        table = weight.reset_index(name="weight").sort_values(
            "weight", ascending=False, kind="stable"
        )
        return table.groupby("cluster").head(number)

    clouds = []
    for method, clusters in clusterings.items():
        counts = words.merge(clusters).groupby(["cluster", "word"]).size()
        leads = heaviest(counts, _LEADING_WORDS).word.value_counts()
        everywhere = leads.index[leads > clusters.cluster.nunique() / 2][: len(rarity) // 4]
        cloud = heaviest(counts.drop(everywhere, level="word"), _CLOUD_WORDS)
        clouds.append(cloud.assign(method=method).sort_values("cluster", kind="stable"))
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
