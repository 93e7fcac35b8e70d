"""The answer: one function for every parcel."""

import numpy as np
from geopandas import GeoDataFrame
from pandas import DataFrame, Series

from ufz_core.corpora.words import words_of

UNKNOWN = "unknown"


def make_zones(
    parcels: GeoDataFrame, parcel_labels: DataFrame, predictions: DataFrame
) -> GeoDataFrame:
    """The label where there is one, else the prediction, else `unknown`."""
    zones = parcels.merge(parcel_labels[["parcel_id", "label"]], how="left")
    zones = zones.merge(predictions[["parcel_id", "predicted", "confidence", "basis"]], how="left")
    zones["predicted"] = zones.predicted.fillna(UNKNOWN)
    zones["basis"] = zones.basis.fillna("none").mask(zones.label.notna(), "label")
    return zones.assign(function=zones.label.fillna(zones.predicted))


def name_clusters(clusters: DataFrame, parcel_pois: DataFrame) -> DataFrame:
    """Each cluster under the POI types that set it apart."""
    pois = parcel_pois[["parcel_id"]].assign(word=words_of(parcel_pois, 2)).merge(clusters)
    shares = pois.groupby("cluster").word.value_counts(normalize=True)
    lift = shares * np.log(shares.div(pois.word.value_counts(normalize=True), level="word"))
    names = Series(
        {
            c: ", ".join(s.nlargest(3).index.get_level_values("word"))
            for c, s in lift.groupby("cluster")
        }
    )
    return clusters.assign(
        predicted=clusters.cluster.map(names), confidence=np.nan, basis="cluster"
    )
