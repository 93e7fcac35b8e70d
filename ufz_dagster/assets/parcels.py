"""Parcels, and what falls in each."""

from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.checks import distinct_ids, no_overlaps, valid_shapes
from ufz_core.city import City
from ufz_core.errors import NoData
from ufz_core.parcels import labels as labelling
from ufz_core.parcels.contents import assign_pois
from ufz_core.parcels.delineate import delineate
from ufz_core.parcels.own import mend_parcels
from ufz_core.parcels.plots import make_plots
from ufz_core.sources.acceptance import accounted
from ufz_core.sources.glossary import read_additions
from ufz_core.sources.outlines import read_parcels
from ufz_core.tables import Noted
from ufz_core.zoning.evaluation.folds import make_folds
from ufz_core.zoning.scheme import labels_in_scheme
from ufz_dagster.engine.graph import city_asset


@city_asset(group="parcels", settings=["parcels"], checks=[valid_shapes, distinct_ids, no_overlaps])
def parcels(
    city: City, roads: GeoDataFrame, boundary: GeoDataFrame, land_cover: GeoDataFrame
) -> GeoDataFrame | Noted:
    """One row per piece of land that roads enclose, grid cell, or parcel of the user's own."""
    if city.parcels.path:
        return accounted(mend_parcels(read_parcels(city.parcels)), city.parcels)
    return delineate(roads, boundary, land_cover, settings=city.parcels)


@city_asset(group="parcels", needs=["pois"], settings=["activities", "categories"])
def parcel_pois(
    city: City, parcels: GeoDataFrame, pois: GeoDataFrame, boundary: GeoDataFrame
) -> Noted:
    """One row per POI in or near the study area, with its activity, and its parcel if any."""
    placed = assign_pois(parcels, pois, boundary, read_additions(city.categories, city.activities))
    return Noted(placed, {"pois_in_no_parcel": len(pois) - int(placed.parcel_id.count())})


@city_asset(group="parcels")
def plots(
    parcels: GeoDataFrame, land_use: GeoDataFrame, land_cover: GeoDataFrame, roads: GeoDataFrame
) -> GeoDataFrame:
    """One row per piece of a parcel. Together they tile it."""
    return make_plots(parcels, land_use, land_cover, roads)


@city_asset(group="parcels", needs=["labels"], settings=["functions"])
def labelled_ground(
    city: City,
    parcels: GeoDataFrame,
    plots: GeoDataFrame,
    labels: GeoDataFrame,
    boundary: GeoDataFrame,
) -> Noted:
    """One row per parcel and label: the ground that the user's labels set."""
    return labelling.labelled_ground(
        parcels, plots, labels_in_scheme(labels, city.functions), boundary
    )


@city_asset(group="parcels", settings=["has_labels"])
def label_shares(
    city: City, parcels: GeoDataFrame, labelled_ground: GeoDataFrame, land_use: GeoDataFrame
) -> DataFrame:
    """One row per parcel and label that covers some of it. Without labels, mapped use stands in."""
    if city.has_labels:
        return labelling.label_shares(parcels, labelled_ground)
    if land_use.empty:
        raise NoData("the city has no labels and no mapped land use")
    return labelling.label_shares(parcels, labelling.mapped_ground(parcels, land_use))


@city_asset(group="parcels", needs=["label_shares"])
def parcel_labels(label_shares: DataFrame) -> DataFrame:
    """One row per labelled parcel."""
    return labelling.dominant_labels(label_shares)


@city_asset(group="parcels", needs=["parcel_labels"], settings=["seed", "scores"])
def folds(city: City, parcels: GeoDataFrame, parcel_labels: DataFrame) -> DataFrame:
    """One row per labelled parcel and split: the fold in which it is held out."""
    return make_folds(parcels, parcel_labels, train_share=city.scores.train_share, seed=city.seed)
