"""The named features of plots."""

import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.city import City
from ufz_core.errors import NoData, UfzError
from ufz_core.features import places
from ufz_core.features.built import place_buildings
from ufz_core.features.describe import Layers, describe
from ufz_core.features.extras import extra_features
from ufz_core.parcels.contents import inside
from ufz_core.sources.glossary import unknown_categories
from ufz_core.tables import Noted
from ufz_core.vectors import named
from ufz_dagster.engine.graph import city_asset


@city_asset(group="features", needs=["land_cover"])
def buildings(parcels: GeoDataFrame, land_cover: GeoDataFrame, boundary: GeoDataFrame) -> Noted:
    """One row per building, with its size and shape, and its parcel if it has one."""
    placed = place_buildings(parcels, land_cover)
    astray = shapely.centroid(placed.geometry[placed.parcel_id.isna()].to_numpy())
    return Noted(
        placed, {"buildings_in_no_parcel": int(inside(astray, boundary, placed.crs).sum())}
    )


@city_asset(
    group="features", settings=["has_labels"], parents={name: name for name in Layers._fields}
)
def plot_features(
    city: City,
    categories: DataFrame,
    parcels: GeoDataFrame,
    plots: GeoDataFrame,
    **layers: DataFrame,
) -> Noted:
    """One row per plot: what every layer of the city says about it."""
    if not city.has_labels and (fault := unknown_categories(categories)):
        raise UfzError(fault)
    return named(describe(parcels, plots, Layers(**layers)))


@city_asset(group="features", needs=["parcel_pois"])
def type_features(
    parcels: GeoDataFrame, parcel_pois: GeoDataFrame, buildings: GeoDataFrame
) -> Noted:
    """One row per parcel: how much each of the city's own most widespread POI types marks it."""
    return named(places.type_features(parcels, parcel_pois, buildings))


@city_asset(group="features", settings=["extra", "timezone"])
def plot_extras(city: City, parcels: GeoDataFrame, plots: GeoDataFrame) -> Noted:
    """One row per plot: what the user's further data says about it."""
    if not city.extra:
        raise NoData("city.toml has no [extra.NAME] section")
    return named(extra_features(parcels, plots, city.extra, city.timezone))
