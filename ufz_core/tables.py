"""The columns of every stored table. One schema drives writing, empty tables and the docs."""

from typing import Any, NamedTuple

import pyarrow as pa
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.errors import UfzError
from ufz_core.projection import WGS84, project

Columns = dict[str, pa.DataType]
TEXT, INT, FLOAT, BOOL = pa.large_string(), pa.int64(), pa.float64(), pa.bool_()
TIME, UTC_TIME = pa.timestamp("us"), pa.timestamp("us", "UTC")
WORDS, VECTOR, GEOMETRY = pa.list_(pa.string()), pa.list_(pa.float32()), pa.binary()
RANDOM, HARD = "random", "hard"  # the `sample` of a parcel that `ufz suggest` chose

_CATEGORIES = {"category_1": TEXT, "category_2": TEXT, "category_3": TEXT}
_BY_PLOT = dict(plot_id=TEXT, vector=VECTOR)
_TRANSITION = dict(from_dump=TEXT, to_dump=TEXT, from_function=TEXT, to_function=TEXT)
_PREDICTIONS = dict(
    parcel_id=TEXT, split=TEXT, predicted=TEXT, confidence=FLOAT, probabilities=VECTOR,
    has_vector=BOOL,
)  # fmt: skip
_PLOT_PREDICTIONS = dict(
    plot_id=TEXT, parcel_id=TEXT, site_id=TEXT, area_m2=FLOAT, label=TEXT, sample=TEXT,
    predicted=TEXT, confidence=FLOAT, probabilities=VECTOR,
)  # fmt: skip

# L5 to L32 of Zhang et al. 2019, Table 1, in its order.
RANG_MEASURES = """
    building_mean_degree water_edge_share trees_edge_share grass_edge_share
    building_trees_edge_share building_grass_edge_share buildings_beside_trees
    buildings_beside_grass buildings_amid_trees buildings_amid_grass building_neighbour_diversity
    edges_per_object water_share trees_share grass_share bare_share building_share
    building_mean_compactness building_mean_rectangularity building_max_area_m2
    building_mean_area_m2 buildings buildings_per_ha block_area_m2 building_median_area_m2
    block_perimeter_m block_compactness block_rectangularity
""".split()

# A name that starts with * stands for a family, such as each method's embedding.
COLUMNS: dict[str, Columns] = {
    "roads": dict(road_class=TEXT, tunnel=BOOL, geometry=GEOMETRY),
    "boundary": dict(origin=TEXT, geometry=GEOMETRY),
    "pois": dict(source_id=TEXT, **_CATEGORIES, geometry=GEOMETRY),
    "land_cover": dict(cover=TEXT, kind=TEXT, height_m=FLOAT, geometry=GEOMETRY),
    "land_use": dict(use=TEXT, function=TEXT, geometry=GEOMETRY),
    "labels": dict(label=TEXT, fold=TEXT, sample=TEXT, correction=BOOL, geometry=GEOMETRY),
    "names": dict(name=TEXT, kind=TEXT, geometry=GEOMETRY),
    "areas": dict(area=TEXT, geometry=GEOMETRY),
    "area_totals": dict(area=TEXT, function=TEXT, hectares=FLOAT, share=FLOAT),
    "layer_gains": dict(layer=TEXT, kappa_without=FLOAT, gain=FLOAT),
    "reference": dict(label=TEXT, geometry=GEOMETRY),
    "bikes": dict(
        station_id=TEXT, hour=TIME, hour_utc=UTC_TIME, bikes=FLOAT, docks=FLOAT,
        departures=FLOAT, arrivals=FLOAT, geometry=GEOMETRY,
    ),
    "parcels": dict(parcel_id=TEXT, area_m2=FLOAT, geometry=GEOMETRY),
    "plots": dict(
        plot_id=TEXT, parcel_id=TEXT, site_id=TEXT, is_plain=BOOL, area_m2=FLOAT, geometry=GEOMETRY
    ),
    "categories": dict(category=TEXT, activity=TEXT, pois=INT, known=BOOL),
    "parcel_pois": dict(parcel_id=TEXT, **_CATEGORIES, activity=TEXT, geometry=GEOMETRY),
    "labelled_ground": dict(
        parcel_id=TEXT, label=TEXT, fold=TEXT, sample=TEXT, area_m2=FLOAT, geometry=GEOMETRY
    ),
    "label_shares": dict(parcel_id=TEXT, label=TEXT, share=FLOAT, fold=TEXT, sample=TEXT),
    "parcel_labels": dict(parcel_id=TEXT, label=TEXT, share=FLOAT, fold=TEXT, sample=TEXT),
    "sentence_labels": dict(parcel_id=TEXT, label=TEXT),
    "folds": dict(parcel_id=TEXT, split=TEXT, fold=INT),
    "buildings": dict(
        parcel_id=TEXT, built_as=TEXT, height_m=FLOAT, area_m2=FLOAT, compactness=FLOAT,
        rectangularity=FLOAT, width_m=FLOAT, geometry=GEOMETRY,
    ),
    "cover_objects": dict(
        object_id=INT, parcel_id=TEXT, cover=TEXT, area_m2=FLOAT, compactness=FLOAT,
        rectangularity=FLOAT, geometry=GEOMETRY,
    ),
    "cover_edges": dict(parcel_id=TEXT, source=INT, target=INT),
    "cover_nodes": dict(object_id=INT, degree=INT, betweenness=FLOAT),
    "adjacency_events": dict(parcel_id=TEXT, cover=TEXT, neighbour=TEXT, edges=INT),
    "rang_indices": dict(
        parcel_id=TEXT, top_degree_cover=TEXT, top_betweenness_cover=TEXT,
        second_degree_cover=TEXT, second_betweenness_cover=TEXT,
    ) | dict.fromkeys(RANG_MEASURES, FLOAT),
    "station_service": dict(parcel_id=TEXT, station_id=TEXT),
    "bike_rhythms": dict(parcel_id=TEXT, vector=VECTOR),
    "type_influence": dict(word=TEXT, distance_m=FLOAT),
    "type_ranks": dict(word=TEXT, pois=INT, rank=INT),
    "type_map": dict(word=TEXT, category_1=TEXT, pois=INT, x=FLOAT, y=FLOAT, z=FLOAT),
    "block_sequences": dict(parcel_id=TEXT, words=WORDS, context=WORDS),
    "cluster_cuts": dict(method=TEXT, k=INT, parcel_id=TEXT, cluster=INT),
    "combination_zones": dict(case=TEXT, parcel_id=TEXT, function=TEXT),
    "cluster_words": dict(method=TEXT, cluster=INT, word=TEXT, weight=FLOAT, theme=TEXT),
    "cluster_rhythms": dict(cluster=INT, days=TEXT, hour=INT, value=FLOAT),
    "cluster_coverage": dict(cluster=INT, label=TEXT, share_of_cluster=FLOAT, share_of_label=FLOAT),
    "label_coverage": dict(k=INT, label=TEXT, clusters=TEXT, coverage=FLOAT, overall=FLOAT),
    "ratio_zones": dict(
        parcel_id=TEXT, kind=TEXT, zone_type=TEXT, function=TEXT, ratio=FLOAT, ratios=TEXT,
        area_m2=FLOAT, geometry=GEOMETRY,
    ),
    "cluster_agreement": dict(
        features=TEXT, k=INT, homogeneity=FLOAT, completeness=FLOAT, v_measure=FLOAT, parcels=INT
    ),
    "*_types": dict(word=TEXT, vector=VECTOR),
    "*_similar": dict(parcel_id=TEXT, other_id=TEXT, similarity=FLOAT),
    "*_study": dict(
        case=TEXT, measure=TEXT, subject=TEXT, predicted=TEXT, mean=FLOAT, deviation=FLOAT
    ),
    "*_corpus": dict(parcel_id=TEXT, words=WORDS),
    "*_features": dict(parcel_id=TEXT, vector=VECTOR),
    "*_embedding": dict(parcel_id=TEXT, vector=VECTOR),
    "*_clusters": dict(parcel_id=TEXT, cluster=INT),
    "*_predictions": _PREDICTIONS,
    "scores": dict(
        method=TEXT, split=TEXT, accuracy=FLOAT, kappa=FLOAT, macro_f1=FLOAT, coverage=FLOAT,
        area_accuracy=FLOAT, accuracy_low=FLOAT, accuracy_high=FLOAT, kappa_low=FLOAT,
        kappa_high=FLOAT, calibration_error=FLOAT, parcels=INT, labelled_share=FLOAT,
        labelled_reach=FLOAT, sample=TEXT, measures=TEXT,
    ),
    "confusion": dict(method=TEXT, split=TEXT, label=TEXT, predicted=TEXT, parcels=INT),
    "class_scores": dict(
        method=TEXT, split=TEXT, label=TEXT, parcels=INT, producers_accuracy=FLOAT,
        users_accuracy=FLOAT, f1=FLOAT,
    ),
    **{f"plot_{name}": _BY_PLOT for name in ("features", "extras", "priors", "expectations")},
    "plot_predictions": _PLOT_PREDICTIONS,
    "plot_functions": _PLOT_PREDICTIONS | dict(basis=TEXT, evidence=TEXT),
    "lesson": dict(array=TEXT, name=TEXT, vector=VECTOR),
    "plot_zones": dict(
        parcel_id=TEXT, function=TEXT, label=TEXT, predicted=TEXT, confidence=FLOAT, basis=TEXT,
        evidence=TEXT, area_m2=FLOAT, geometry=GEOMETRY,
    ),
    "reference_sample": dict(label=TEXT, predicted=TEXT, area_m2=FLOAT, geometry=GEOMETRY),
    "reference_scores": dict(
        accuracy=FLOAT, kappa=FLOAT, macro_f1=FLOAT, accuracy_low=FLOAT, accuracy_high=FLOAT,
        kappa_low=FLOAT, kappa_high=FLOAT, points=INT, area_m2=FLOAT,
    ),
    "reference_confusion": dict(reference=TEXT, function=TEXT, hectares=FLOAT),
    "reference_departures": dict(
        parcel_id=TEXT, function=TEXT, reference=TEXT, confidence=FLOAT, area_m2=FLOAT,
        geometry=GEOMETRY,
    ),
    "zone_probabilities": dict(parcel_id=TEXT, function=TEXT, probability=FLOAT, share=FLOAT),
    "districts": dict(
        district_id=INT, function=TEXT, parcels=INT, area_m2=FLOAT, geometry=GEOMETRY
    ),
    "function_areas": dict(function=TEXT, parcels=INT, area_m2=FLOAT, share=FLOAT),
    "dumps": dict(dump=TEXT, pois=INT, current=BOOL, held_back=TEXT),
    "zone_history": dict(
        dump=TEXT, revision=INT, parcel_id=TEXT, function=TEXT, label=TEXT, predicted=TEXT,
        confidence=FLOAT, area_m2=FLOAT, geometry=GEOMETRY,
    ),
    "zone_changes": dict(
        parcel_id=TEXT, **_TRANSITION, shift=FLOAT, strength=TEXT, pois_gained=INT, pois_lost=INT
    ),
    "zone_transitions": dict(**_TRANSITION, parcels=INT, area_m2=FLOAT),
    "suggestions": dict(parcel_id=TEXT, site_id=TEXT, sample=TEXT, geometry=GEOMETRY),
    "zones": dict(
        parcel_id=TEXT, function=TEXT, label=TEXT, predicted=TEXT, confidence=FLOAT, basis=TEXT,
        calibrated=BOOL, disagrees=BOOL, evidence=TEXT, shares=TEXT, mix=FLOAT, mixed_type=TEXT,
        area_m2=FLOAT, geometry=GEOMETRY,
    ),
}  # fmt: skip

_PANDAS_TYPES = {
    TEXT: "str", INT: "int64", FLOAT: "float64", BOOL: "bool", TIME: "datetime64[us]",
    UTC_TIME: "datetime64[us, UTC]", WORDS: "object", VECTOR: "object",
}  # fmt: skip


class Noted(NamedTuple):
    """A table, and facts about how it came to be that are stored and shown with it."""

    table: DataFrame
    notes: dict[str, Any]


def columns_of(name: str) -> Columns:
    """No columns for a name that is none of ufz's own."""
    return COLUMNS.get(name) or COLUMNS.get("*_" + name.rsplit("_", 1)[-1], {})


def schema_of(table: DataFrame, name: str) -> pa.Schema | None:
    """The declared types, which an empty column does not show. A user's table has none."""
    columns = columns_of(name)
    return pa.schema(columns) if list(columns) == list(table) else None


def conform(table: DataFrame, name: str) -> DataFrame:
    """The table with exactly its declared columns and types, and its geometry in EPSG:4326."""
    columns = columns_of(name)
    types = {column: _PANDAS_TYPES[kind] for column, kind in columns.items() if kind != GEOMETRY}
    typed = table[list(columns)].astype(types).reset_index(drop=True)
    return project(typed, WGS84) if "geometry" in columns else DataFrame(typed)


def storable(table: Any, name: str) -> DataFrame:
    """A user's table, with a named index as columns and its geometry in EPSG:4326."""
    if not isinstance(table, DataFrame):
        raise UfzError(f"{name} returned {type(table).__name__}, and must return a DataFrame.")
    drop = all(level is None or level in table for level in table.index.names)
    plain = table.reset_index(drop=drop).rename(columns=str)
    return project(plain, WGS84) if isinstance(plain, GeoDataFrame) else plain


def empty(name: str) -> DataFrame:
    table = DataFrame(columns=list(columns_of(name)))
    return conform(GeoDataFrame(table, crs=WGS84) if "geometry" in table else table, name)
