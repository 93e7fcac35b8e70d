"""Land cover as a graph in each parcel."""

from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.city import City
from ufz_core.cover import graph, objects
from ufz_core.embeddings import rang
from ufz_dagster.engine.graph import city_asset


@city_asset(group="cover", needs=["land_cover"], settings=["rang"])
def cover_objects(city: City, parcels: GeoDataFrame, land_cover: GeoDataFrame) -> GeoDataFrame:
    """One row per building, or patch of other cover, in a parcel."""
    return objects.cover_objects(
        parcels, land_cover, tolerance_m=city.rang.tolerance_m, shore_m=city.rang.shore_m
    )


@city_asset(group="cover", needs=["cover_objects"], settings=["rang"])
def cover_edges(city: City, cover_objects: GeoDataFrame) -> DataFrame:
    """One row per pair of adjacent objects."""
    return graph.adjacency(cover_objects, tolerance_m=city.rang.tolerance_m)


@city_asset(group="cover", needs=["cover_objects"], settings=["seed"])
def cover_nodes(city: City, cover_objects: DataFrame, cover_edges: DataFrame) -> DataFrame:
    """One row per object: its degree and betweenness."""
    return graph.centralities(cover_objects, cover_edges, seed=city.seed)


@city_asset(group="cover", needs=["cover_edges"])
def adjacency_events(cover_objects: DataFrame, cover_edges: DataFrame) -> DataFrame:
    """One row per parcel and pair of cover classes that touch in it."""
    return graph.adjacency_events(cover_objects, cover_edges)


@city_asset(group="cover", needs=["cover_objects"])
def rang_indices(
    parcels: GeoDataFrame, cover_objects: DataFrame, cover_nodes: DataFrame, cover_edges: DataFrame
) -> DataFrame:
    """One row per parcel: the 32 indices of its graph, by name."""
    return rang.indices(parcels, cover_objects, cover_nodes, cover_edges)
