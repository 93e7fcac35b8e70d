"""Tables in the shape that a GIS wants: with geometry, and with a column for each function."""

import json

import numpy as np
from geopandas import GeoDataFrame
from pandas import DataFrame

from ufz_core.errors import UfzError
from ufz_core.report.colours import Chosen, colours_of


def flat(table: DataFrame) -> DataFrame:
    """Lists as JSON."""

    def as_json(cell: object) -> object:
        is_list = isinstance(cell, np.ndarray)
        return json.dumps(np.asarray(cell).tolist(), ensure_ascii=False) if is_list else cell

    return table.assign(**{c: table[c].map(as_json) for c in table if table[c].dtype == object})


def with_share_columns(zones: GeoDataFrame, chosen: Chosen) -> GeoDataFrame:
    """`shares` as `share_residential` and so on."""
    shares = DataFrame(list(zones.shares.fillna("{}").map(json.loads)), zones.index, dtype=float)
    return zones.drop(columns="shares").join(_by_function(shares, "share_", chosen))


def areas_with_totals(areas: GeoDataFrame, totals: DataFrame, chosen: Chosen) -> GeoDataFrame:
    """One row an area: its leading `function`, and each function's hectares and share."""
    hectares = totals.pivot(index="area", columns="function", values="hectares")
    shares = totals.pivot(index="area", columns="function", values="share")
    columns = DataFrame({"function": hectares.idxmax(axis=1), "hectares": hectares.sum(axis=1)})
    columns = columns.join(_by_function(hectares, "ha_", chosen))
    return areas.join(columns.join(_by_function(shares, "share_", chosen)), on="area")


def on_shapes(table: DataFrame, shapes: GeoDataFrame, key: str) -> GeoDataFrame:
    """Every parcel or plot, with its row of `table`. Predictions are those of spatial folds."""
    if "split" in table:
        table = table[(table.split == "spatial") | ~table[key].duplicated(keep=False)]
    if table[key].duplicated().any():
        raise UfzError(f"This table has several rows for a {key}. Export it as .csv or .parquet.")
    whole = table.astype(dict.fromkeys(table.select_dtypes(int), "Int64"))
    whole = whole.astype(dict.fromkeys(table.select_dtypes(bool), "boolean"))
    return shapes[[key, "geometry"]].merge(whole, how="left", on=key)


def _by_function(table: DataFrame, prefix: str, chosen: Chosen) -> DataFrame:
    return table[list(colours_of(table, chosen))].fillna(0).round(3).add_prefix(prefix)
