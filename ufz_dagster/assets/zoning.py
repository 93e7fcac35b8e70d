"""The map, and what is counted from it."""

from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.city import City
from ufz_core.parcels.labels import dominant_labels, label_shares
from ufz_core.tables import Noted
from ufz_core.vectors import Features, most_similar
from ufz_core.zoning import plot_zones as mapping
from ufz_core.zoning import zones as zoning
from ufz_core.zoning.predictions import StoredPredictions
from ufz_core.zoning.suggest import suggest
from ufz_dagster.engine.graph import city_asset


@city_asset(group="zones")
def plot_functions(
    plots: GeoDataFrame,
    plot_predictions: StoredPredictions,
    plot_features: Features,
    parcel_pois: GeoDataFrame,
    zone_changes: DataFrame,
) -> Noted:
    """One row per plot: its predicted function, what that stands on, and why."""
    return mapping.plot_functions(plots, plot_predictions, plot_features, parcel_pois, zone_changes)


@city_asset(group="zones")
def plot_zones(
    plots: GeoDataFrame, plot_functions: DataFrame, labelled_ground: GeoDataFrame
) -> GeoDataFrame:
    """The map. One row per plot, or adjacent plots of one parcel that agree: its function."""
    return mapping.make_plot_zones(plots, plot_functions, labelled_ground)


@city_asset(group="zones")
def zones(
    parcels: GeoDataFrame,
    labelled_ground: DataFrame,
    plot_functions: StoredPredictions,
    plot_zones: DataFrame,
) -> GeoDataFrame:
    """One row per parcel: its main function, and how its land divides among functions."""
    given = dominant_labels(label_shares(parcels, labelled_ground))
    return zoning.make_zones(parcels, given, plot_functions, plot_zones)


@city_asset(group="zones")
def zone_probabilities(plot_functions: StoredPredictions, plot_zones: DataFrame) -> DataFrame:
    """One row per parcel and function: its mean probability, and its share of the land."""
    return zoning.by_function(plot_functions, plot_zones)


@city_asset(group="zones")
def districts(plot_zones: GeoDataFrame, parcels: GeoDataFrame) -> GeoDataFrame:
    """One row per stretch of land of one function."""
    return zoning.dissolve(plot_zones, parcels)


@city_asset(group="zones")
def function_areas(plot_zones: DataFrame, zones: DataFrame) -> DataFrame:
    """One row per function: its land, and the parcels in which it leads."""
    return zoning.function_areas(plot_zones, zones)


@city_asset(group="zones")
def fused_similar(fused_embedding: DataFrame) -> DataFrame:
    """One row per parcel and each of the five that are most like it."""
    return most_similar(fused_embedding)


@city_asset(group="zones", settings=["seed"])
def suggestions(
    city: City, plots: GeoDataFrame, plot_functions: StoredPredictions, plot_features: Features
) -> GeoDataFrame:
    """One row per site worth labelling next, the most useful first."""
    return suggest(plots, plot_functions, plot_features, seed=city.seed)
