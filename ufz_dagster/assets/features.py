"""The named features of the fused model."""

from typing import Any

import pandas as pd
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.city import City
from ufz_core.embeddings.vectors import as_features, named
from ufz_core.features import form, places
from ufz_core.tables import Noted
from ufz_dagster.steps import city_asset


@city_asset(group="features", needs=["land_cover"])
def buildings(parcels: GeoDataFrame, land_cover: GeoDataFrame) -> GeoDataFrame:
    """One row per building in a parcel, with its size and shape."""
    return form.place_buildings(parcels, land_cover)


@city_asset(group="features")
def form_features(
    parcels: GeoDataFrame, buildings: GeoDataFrame, land_cover: GeoDataFrame, roads: GeoDataFrame
) -> Noted:
    """One row per parcel: its shape, buildings, ground and frontage."""
    return named(form.form_features(parcels, buildings, land_cover, roads))


@city_asset(group="features", settings=["activities"])
def fused_features(
    city: City,
    notes: dict[str, Any],
    parcels: GeoDataFrame,
    parcel_pois: GeoDataFrame,
    buildings: GeoDataFrame,
    form_features: DataFrame,
    bike_rhythms: DataFrame,
) -> Noted:
    """One row per parcel: what every layer of the city says about it."""
    parts = [as_features(form_features, notes["form_features"])]
    if len(parcel_pois):
        parts.append(places.place_features(parcels, parcel_pois, buildings, city.activities))
    if len(bike_rhythms):
        parts.append(form.rhythm_features(bike_rhythms))
    return named(pd.concat(parts, axis=1))
