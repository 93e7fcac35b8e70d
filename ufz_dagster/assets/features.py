"""The named features of the fused model."""

from typing import Any

import pandas as pd
import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.city import City
from ufz_core.errors import UfzError
from ufz_core.features import form, places
from ufz_core.parcels.contents import inside
from ufz_core.sources.glossary import unknown_categories
from ufz_core.tables import Noted
from ufz_core.vectors import as_features, named
from ufz_dagster.engine.graph import city_asset


@city_asset(group="features", needs=["land_cover"])
def buildings(parcels: GeoDataFrame, land_cover: GeoDataFrame, boundary: GeoDataFrame) -> Noted:
    """One row per building in a parcel, with its size and shape."""
    placed = form.place_buildings(parcels, land_cover)
    spots = shapely.centroid(land_cover.geometry[land_cover.cover == "building"].to_numpy())
    astray = inside(spots, boundary, land_cover.crs).sum() - len(placed)
    return Noted(placed, {"buildings_in_no_parcel": max(int(astray), 0)})


@city_asset(group="features")
def form_features(
    parcels: GeoDataFrame, buildings: GeoDataFrame, land_cover: GeoDataFrame, roads: GeoDataFrame
) -> Noted:
    """One row per parcel: its shape, buildings, ground and frontage."""
    return named(form.form_features(parcels, buildings, land_cover, roads))


@city_asset(group="features", settings=["has_labels"])
def fused_features(
    city: City,
    categories: DataFrame,
    notes: dict[str, Any],
    parcels: GeoDataFrame,
    parcel_pois: GeoDataFrame,
    buildings: GeoDataFrame,
    form_features: DataFrame,
    bike_rhythms: DataFrame,
) -> Noted:
    """One row per parcel: what every layer of the city says about it."""
    if not city.has_labels and (fault := unknown_categories(categories)):
        raise UfzError(fault)
    parts = [as_features(form_features, notes["form_features"])]
    if len(parcel_pois):
        parts.append(places.place_features(parcels, parcel_pois, buildings))
    if len(bike_rhythms):
        parts.append(form.rhythm_features(bike_rhythms))
    return named(pd.concat(parts, axis=1))
