"""The ground that labels speak for, and what that makes of each parcel."""

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame, Index
from scipy.spatial import cKDTree

from ufz_core.geometry import POINT, coordinates, overlay, subtract, uncovered, union_by
from ufz_core.parcels.contents import inside, parcel_of
from ufz_core.projection import near_extent, project, to_metric
from ufz_core.tables import HARD, RANDOM, Noted
from ufz_core.uses import AMENITY

_LEAST_M2 = 1.0
_SITE_GAP_M = 1e6  # an extra coordinate that keeps sites' points away from each other


def labelled_ground(
    parcels: GeoDataFrame, plots: GeoDataFrame, labels: GeoDataFrame, boundary: GeoDataFrame
) -> Noted:
    """One row for each parcel and label, with the ground that the label sets in it.

    A polygon sets the ground that it covers. Where polygons overlap, a correction counts first and
    then the smaller one, as a school does inside a residential district. A point sets its site,
    and overrules polygons.
    """
    parcels = to_metric(parcels)
    near = near_extent(labels, parcels)
    is_point = shapely.get_dimensions(near.geometry.to_numpy()) == POINT
    pieces = _polygon_pieces(parcels, near[~is_point])
    if is_point.any():
        sites = _point_pieces(project(plots, parcels.crs), near[is_point].explode(), boundary)
        left = subtract(pieces.geometry.to_numpy(), sites.geometry.to_numpy())
        pieces = pd.concat([sites, pieces.set_geometry(left, crs=parcels.crs)])
    pieces = pieces[pieces.area >= _LEAST_M2]
    return Noted(_joined(pieces), {"labels_unused": len(labels) - pieces.index.nunique()})


def mapped_ground(parcels: GeoDataFrame, land_use: GeoDataFrame) -> GeoDataFrame:
    """The same for mapped land use, which the papers' methods are scored on for want of labels."""
    parcels = to_metric(parcels)
    use = near_extent(land_use[land_use.use != AMENITY], parcels)
    labels = use.assign(label=use.function, fold=None, sample=None, correction=False)
    return _joined(_polygon_pieces(parcels, labels))


def label_shares(parcels: DataFrame, ground: DataFrame) -> DataFrame:
    """The share of each parcel's area under each label."""
    whole = ground.parcel_id.map(parcels.set_index("parcel_id").area_m2).astype(float)
    return DataFrame(ground).assign(share=(ground.area_m2 / whole).clip(upper=1))


def dominant_labels(shares: DataFrame) -> DataFrame:
    """Each parcel's label with most area, unless unlabelled ground has more."""
    unlabelled = 1 - shares.groupby("parcel_id").share.transform("sum")
    leading = shares[shares.share >= unlabelled - 1e-6]
    leading = leading.sort_values(["parcel_id", "share", "label"], ascending=[True, False, True])
    return leading.drop_duplicates("parcel_id", ignore_index=True)


def _polygon_pieces(parcels: GeoDataFrame, labels: GeoDataFrame) -> GeoDataFrame:
    labels = labels.iloc[np.lexsort((labels.area, ~labels.correction.astype(bool)))]
    shapes, parcel, source = overlay(parcels.geometry.to_numpy(), labels.geometry.to_numpy())
    shapes = uncovered(shapes, source, pd.factorize(labels.label)[0][source])
    pieces = labels.iloc[source].assign(parcel_id=parcels.parcel_id.array[parcel])
    return pieces.set_geometry(shapes, crs=parcels.crs)


def _point_pieces(
    plots: GeoDataFrame, points: GeoDataFrame, boundary: GeoDataFrame
) -> GeoDataFrame:
    """Each plot of a site goes to the nearest point in the site. The latest answer to a suggestion
    overrules the other points, and keeps the site in the random sample."""
    spots = points.geometry.to_numpy()
    plot = parcel_of(spots, plots, may_snap=inside(spots, boundary, plots.crs))
    votes = points.assign(site_id=plots.site_id.array[plot])[plot >= 0].iloc[::-1]
    answers = votes[votes["sample"].isin([RANDOM, HARD])].drop_duplicates("site_id")
    drawn = answers.site_id.isin(votes.site_id[votes["sample"] == RANDOM])
    answers = answers.assign(sample=answers["sample"].mask(drawn, RANDOM))
    votes = pd.concat([answers, votes[~votes.site_id.isin(answers.site_id)]])
    votes = votes[~votes.geometry.duplicated()]

    sites = Index(votes.site_id.unique())
    claimed = plots[plots.site_id.isin(sites)]
    own, theirs = (
        np.c_[coordinates(t), sites.get_indexer(t.site_id) * _SITE_GAP_M] for t in (claimed, votes)
    )
    nearest = cKDTree(theirs).query(own)[1] if len(votes) else []
    pieces = votes.iloc[nearest].assign(parcel_id=claimed.parcel_id.array)
    return pieces.set_geometry(claimed.geometry.to_numpy(), crs=plots.crs)


def _joined(pieces: GeoDataFrame) -> GeoDataFrame:
    pieces = pieces.iloc[np.argsort(-pieces.area.to_numpy(), kind="stable")]
    groups = pieces.groupby(["parcel_id", "label"], as_index=False)
    shapes = union_by(pieces.geometry.to_numpy(), groups.ngroup().to_numpy(), groups.ngroups)
    table = groups[["fold", "sample"]].first().assign(area_m2=shapely.area(shapes))
    return GeoDataFrame(table, geometry=shapes, crs=pieces.crs)[table.area_m2 >= _LEAST_M2]
