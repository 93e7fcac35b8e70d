"""The columns of every stored table. One schema drives writing, empty tables and the docs."""

from typing import Any, NamedTuple

import pyarrow as pa
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.geometry import WGS84, project

TEXT, INT, FLOAT, BOOL = pa.large_string(), pa.int64(), pa.float64(), pa.bool_()
TIME, UTC_TIME = pa.timestamp("us"), pa.timestamp("us", "UTC")
WORDS, VECTOR, GEOMETRY = pa.list_(pa.string()), pa.list_(pa.float32()), pa.binary()

_CATEGORIES = {"category_1": TEXT, "category_2": TEXT, "category_3": TEXT}

# A name that starts with * stands for a family, such as each method's embedding.
COLUMNS: dict[str, dict[str, pa.DataType]] = {
    "roads": dict(road_class=TEXT, tunnel=BOOL, geometry=GEOMETRY),
    "boundary": dict(origin=TEXT, geometry=GEOMETRY),
    "pois": dict(source_id=TEXT, **_CATEGORIES, geometry=GEOMETRY),
    "land_cover": dict(cover=TEXT, kind=TEXT, height_m=FLOAT, geometry=GEOMETRY),
    "labels": dict(label=TEXT, fold=TEXT, geometry=GEOMETRY),
    "bikes": dict(
        station_id=TEXT, hour=TIME, hour_utc=UTC_TIME, bikes=FLOAT, docks=FLOAT,
        departures=FLOAT, arrivals=FLOAT, geometry=GEOMETRY,
    ),
    "parcels": dict(parcel_id=TEXT, area_m2=FLOAT, geometry=GEOMETRY),
    "parcel_pois": dict(parcel_id=TEXT, **_CATEGORIES, geometry=GEOMETRY),
    "label_shares": dict(parcel_id=TEXT, label=TEXT, share=FLOAT, fold=TEXT),
    "parcel_labels": dict(parcel_id=TEXT, label=TEXT, share=FLOAT, fold=TEXT),
    "folds": dict(parcel_id=TEXT, split=TEXT, fold=INT),
    "*_corpus": dict(parcel_id=TEXT, words=WORDS),
    "*_embedding": dict(parcel_id=TEXT, vector=VECTOR),
    "*_clusters": dict(parcel_id=TEXT, cluster=INT),
    "*_predictions": dict(
        parcel_id=TEXT, split=TEXT, predicted=TEXT, confidence=FLOAT, has_vector=BOOL
    ),
    "scores": dict(
        method=TEXT, split=TEXT, accuracy=FLOAT, kappa=FLOAT, macro_f1=FLOAT, coverage=FLOAT,
        parcels=INT, labelled_share=FLOAT, measures=TEXT,
    ),
    "zones": dict(
        parcel_id=TEXT, function=TEXT, label=TEXT, predicted=TEXT, confidence=FLOAT, basis=TEXT,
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


def columns_of(name: str) -> dict[str, pa.DataType]:
    return COLUMNS.get(name) or COLUMNS["*_" + name.rsplit("_", 1)[-1]]


def conform(table: DataFrame, name: str) -> DataFrame:
    """The table with exactly its declared columns and types, and its geometry in EPSG:4326."""
    columns = columns_of(name)
    types = {column: _PANDAS_TYPES[kind] for column, kind in columns.items() if kind != GEOMETRY}
    typed = table[list(columns)].astype(types).reset_index(drop=True)
    return project(typed, WGS84) if "geometry" in columns else DataFrame(typed)


def empty(name: str) -> DataFrame:
    table = DataFrame(columns=list(columns_of(name)))
    return conform(GeoDataFrame(table, crs=WGS84) if "geometry" in table else table, name)
