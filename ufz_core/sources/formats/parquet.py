"""Parquet and GeoParquet."""

import json
from pathlib import Path

import geopandas as gpd
import pyarrow as pa
import pyarrow.parquet as pq
from pyproj import CRS

from ufz_core.projection import WGS84
from ufz_core.sources.formats.contents import Contents


def read_parquet(path: Path) -> Contents:
    table = pq.ParquetFile(path).read()
    crs, shapes = None, {}
    if geo := (table.schema.metadata or {}).get(b"geo"):
        about = json.loads(geo)
        column = about["primary_column"]
        stated = about["columns"][column].get("crs", WGS84)
        crs = stated and CRS.from_user_input(stated).to_string()
        if about["columns"][column]["encoding"] == "WKB":
            table = table.rename_columns({column: "geometry"})
        else:
            shapes["geometry"] = gpd.read_parquet(path, columns=[column]).geometry.to_numpy()
            table = table.drop_columns(column)
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    frame = table.to_pandas(ignore_metadata=True, maps_as_pydicts="lossy")
    return Contents([frame.assign(**shapes)], crs)
