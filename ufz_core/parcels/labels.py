"""What the labels say about each parcel."""

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.geometry import (
    POINT,
    near_extent,
    overlay,
    to_metric,
    uncovered,
    union_by,
)
from ufz_core.parcels.contents import inside, parcel_of
from ufz_core.tables import HARD, RANDOM


def label_shares(parcels: GeoDataFrame, labels: GeoDataFrame, boundary: GeoDataFrame) -> DataFrame:
    """The share of each parcel's area under each label.

    Where polygons overlap the smaller one counts, as a school does inside a residential district.
    Points speak for their whole parcel, in equal parts, and overrule polygons. The latest
    answer to a suggestion overrules all.
    """
    parcels = to_metric(parcels)
    labels = near_extent(labels, parcels)
    is_point = shapely.get_dimensions(labels.geometry.to_numpy()) == POINT
    points = _point_shares(parcels, labels[is_point].explode(), boundary)
    areas = _area_shares(parcels, labels[~is_point])
    shares = pd.concat([points, areas[~areas.parcel.isin(points.parcel)]])
    shares = shares[shares.share > 1e-6].sort_values(["parcel", "label"], ignore_index=True)
    return shares.assign(parcel_id=parcels.parcel_id.array.take(shares.pop("parcel").astype(int)))


def dominant_labels(shares: DataFrame) -> DataFrame:
    """Each parcel's label with most area, unless unlabelled ground has more."""
    unlabelled = 1 - shares.groupby("parcel_id").share.transform("sum")
    leading = shares[shares.share >= unlabelled - 1e-9]
    leading = leading.sort_values(["parcel_id", "share", "label"], ascending=[True, False, True])
    return leading.drop_duplicates("parcel_id", ignore_index=True)


def _point_shares(parcels: GeoDataFrame, points: GeoDataFrame, boundary: GeoDataFrame) -> DataFrame:
    spots = points.geometry.to_numpy()
    parcel = parcel_of(spots, parcels, may_snap=inside(spots, boundary, parcels.crs))
    votes = points.assign(parcel=parcel)[parcel >= 0]
    answers = votes[votes["sample"].isin([RANDOM, HARD])].drop_duplicates("parcel", keep="last")
    votes = pd.concat([votes[~votes.parcel.isin(answers.parcel)], answers])
    shares = votes.groupby(["parcel", "label"], as_index=False).agg(
        share=("label", "size"), fold=("fold", "first"), sample=("sample", "first")
    )
    return shares.assign(share=shares.share / shares.groupby("parcel").share.transform("sum"))


def _area_shares(parcels: GeoDataFrame, labels: GeoDataFrame) -> DataFrame:
    labels = labels.iloc[np.argsort(labels.area.to_numpy(), kind="stable")]
    shapes, parcel, source = overlay(parcels.geometry.to_numpy(), labels.geometry.to_numpy())
    shapes = uncovered(shapes, source, pd.factorize(labels.label)[0][source])

    pieces = (
        labels[["label", "fold", "sample"]]
        .iloc[source]
        .assign(parcel=parcel, size=shapely.area(shapes))
    )
    group = pieces.groupby(["parcel", "label"]).ngroup().to_numpy()
    shares = pieces.sort_values("size", ascending=False, kind="stable")
    shares = shares.groupby(["parcel", "label"], as_index=False)[["fold", "sample"]].first()
    covered = shapely.area(union_by(shapes, group, len(shares)))
    return shares.assign(share=np.minimum(covered / parcels.area.to_numpy()[shares.parcel], 1))
