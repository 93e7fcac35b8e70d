"""Tables to the files that GIS programs and spreadsheets open."""

import json
from pathlib import Path

import numpy as np
from geopandas import GeoDataFrame
from pandas import DataFrame, Series

from ufz_core.errors import UfzError
from ufz_core.report.colours import colours_of
from ufz_core.report.qgis import add_style
from ufz_core.spreadsheet import as_text


def write_table(table: DataFrame, file: Path, *, name: str) -> None:
    """Write `table` in the format that the file's suffix names."""
    kind = file.suffix.lower()
    if kind == ".parquet":
        table.to_parquet(file, index=False)
    elif kind == ".csv":
        flat = _without_lists(table.to_wkt() if isinstance(table, GeoDataFrame) else table)
        flat.map(as_text).to_csv(file, index=False, encoding="utf-8-sig")
    elif kind not in (".gpkg", ".geojson"):
        raise UfzError(f"Cannot write a {kind!r} file. Use .gpkg, .geojson, .parquet or .csv.")
    elif isinstance(table, GeoDataFrame):
        table.to_file(file, layer=name)
        if kind == ".gpkg" and "function" in table:
            add_style(file, name, "function", colours_of(table.function))
    else:
        raise UfzError(f"{name} has no geometry. Export it as .csv or .parquet.")


def labelling_form(suggestions: GeoDataFrame, suffix: str) -> DataFrame:
    """Parcels with an empty label. It shows no guess of the model, which would sway the answer.

    A spreadsheet gets a point in each parcel, and a GIS its outline.
    """
    form = suggestions.assign(label=Series(dtype="str"))[
        ["parcel_id", "label", "sample", "geometry"]
    ]
    if suffix.lower() != ".csv":
        return form
    inside = form.representative_point()
    return form.drop(columns="geometry").assign(
        wgs84_lon=inside.x.round(6), wgs84_lat=inside.y.round(6)
    )


def _without_lists(table: DataFrame) -> DataFrame:
    def as_json(cell: object) -> object:
        return (
            json.dumps(cell.tolist(), ensure_ascii=False) if isinstance(cell, np.ndarray) else cell
        )

    return table.map(as_json)
