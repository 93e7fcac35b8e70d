"""The cities with an official map, and the sets of layers with which they are mapped."""

import os
import pickle
from pathlib import Path
from typing import NamedTuple

import geopandas as gpd
import numpy as np
import shapely
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core import tables
from ufz_core.city import load_city
from ufz_core.features.built import place_buildings
from ufz_core.features.describe import Layers, describe
from ufz_core.geometry import holder_of
from ufz_core.parcels.boundary import study_area
from ufz_core.parcels.contents import assign_pois
from ufz_core.parcels.delineate import delineate
from ufz_core.parcels.plots import make_plots
from ufz_core.sources.cover import read_land_cover
from ufz_core.sources.labels import read_labels
from ufz_core.sources.land_use import read_land_use
from ufz_core.sources.pois import read_pois
from ufz_core.sources.roads import read_roads
from ufz_dagster.engine.code import code_hash

# Cities that share an official map's conventions are left out of training together.
REGIONS = {
    "vienna": ["vienna"],
    "singapore": ["singapore"],
    "nairobi": ["nairobi"],
    "cape_town": ["cape_town"],
    "massachusetts": ["lowell", "chelsea", "burlington", "salem", "northampton"],
    "incheon": ["incheon"],
    "brandenburg": ["potsdam", "cottbus"],
    "paris": ["paris"],
    "yuen_long": ["yuen_long"],
}
SCORED = ["vienna", "singapore", "nairobi", "cape_town", "lowell", "incheon"]
ALL, NO_LAND_USE, BARE = "all open data", "no land use", "POIs and roads"
CACHE = Path(os.environ.get("UFZ_CACHE", ".benchmark_cache"))


class Described(NamedTuple):
    parcels: GeoDataFrame
    plots: GeoDataFrame
    layers: Layers
    features: DataFrame
    boundary: GeoDataFrame


def folder_of(city: str) -> Path:
    return next(Path(os.environ["UFZ_REAL_DATA"]).glob(f"*/{city}/city.toml")).parent


def region_of(city: str) -> str:
    return next(region for region, cities in REGIONS.items() if city in cities)


def described(city: str, layers: str) -> Described:
    """A city's plots and features. They are kept on disk for as long as their code is the same."""
    file = CACHE / f"{city}-{layers}-{code_hash(_describe)}.pickle"
    if not file.exists():
        CACHE.mkdir(exist_ok=True)
        file.write_bytes(pickle.dumps(tuple(_describe(city, layers))))
    return Described(*pickle.loads(file.read_bytes()))


def _describe(name: str, given: str) -> Described:
    city = load_city(folder_of(name))
    roads = read_roads(city.roads).table if city.roads else tables.empty("roads")
    boundary = study_area(city.outline, roads, city.roads)
    cover, use = tables.empty("land_cover"), tables.empty("land_use")
    if city.land_cover and given != BARE:
        cover = read_land_cover(city.land_cover, boundary).table
    if city.land_use and given == ALL:
        use = read_land_use(city.land_use, boundary).table
    parcels = delineate(roads, boundary, cover, settings=city.parcels)
    plots = make_plots(parcels, use, cover, roads)
    pois = assign_pois(parcels, read_pois(city.pois).table, boundary)
    layers = Layers(pois, roads, place_buildings(parcels, cover), cover, use)
    return Described(parcels, plots, layers, describe(parcels, plots, layers), boundary)


def official_points(name: str, boundary: GeoDataFrame) -> GeoDataFrame:
    """The official map as evenly spread points with a `label`."""
    if (file := folder_of(name) / "official_points.parquet").exists():
        return gpd.read_parquet(file)
    labels = read_labels(load_city(folder_of(name)).labels, boundary).table
    low, high = boundary.total_bounds.reshape(2, 2)
    points = shapely.points(np.random.default_rng(0).uniform(low, high, (60_000, 2)))
    holder = holder_of(points, labels.geometry.to_numpy())
    return labels.iloc[holder[holder >= 0]].set_geometry(points[holder >= 0], crs=labels.crs)
