"""Further evidence of the user's: points, trips, polygons with numbers, or rasters."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame, GeoSeries
from pandas import DataFrame

from ufz_core.errors import UfzError
from ufz_core.geometry import POLYGON
from ufz_core.settings import ExtraSource
from ufz_core.sources import columns, values
from ufz_core.sources.account import Account
from ufz_core.sources.formats.archives import File, unpacked
from ufz_core.sources.locate import locate
from ufz_core.sources.paths import RASTER, suffix
from ufz_core.sources.reader import Raw, read_files

_ENDS = {
    "starts": "started|start|pickup|origin|departure|from|上车|起点",
    "ends": "ended|end|dropoff|destination|arrival|^to|下车|终点",
}
_WEIGHT = ["weight", "count", "权重", "数量", "人数"]
_CELL_M = 30  # finer rasters are averaged to this
_MOST_VALUES = 50_000_000  # cells times bands, beyond which cells are averaged further


def read_extra(
    source: ExtraSource, points: GeoSeries, timezone: str | None, account: Account
) -> dict[str, GeoDataFrame] | DataFrame:
    """A raster's bands at the `points`, or else tables of events or polygons by what they are.

    An event has a `weight` and a local `time`, and a polygon its numbers.
    """
    with unpacked(source.path) as files:
        if rasters := [file for file in files if suffix(file.path) in RASTER]:
            return _sampled(rasters, source, points)
        raws = read_files(files, source, account)
    parts: dict[str, list[GeoDataFrame]] = {}
    for raw in raws:
        ends = _trip_ends(raw) if not (source.lon or source.geometry) else {}
        account.read += len(raw.frame) if ends else 0  # a trip counts at both ends
        for kind, own in (ends or {"events": raw}).items():
            table = locate(own, source, own.frame[[]])
            if len(table) and (shapely.get_dimensions(table.geometry.to_numpy()) == POLYGON).all():
                kind, table = "polygons", table.join(_numbers(raw, source))
            else:
                table = table.join(_events(own, raw, source, timezone))
            parts.setdefault(kind, []).append(table)
    account.require_rows("places")
    return {kind: pd.concat(tables, ignore_index=True) for kind, tables in parts.items()}


def _trip_ends(raw: Raw) -> dict[str, Raw]:
    """Each end's columns under their plain names, if both ends have coordinates."""
    ends = {}
    for end, words in _ENDS.items():
        keys = {name: columns.key(name) for name in raw.frame.columns}
        own = {
            name: re.sub(words, "", key, count=1)
            for name, key in keys.items()
            if re.search(words, key)
        }
        own = {
            n: "time"
            if re.search("time|date|时间|^at$", key)
            else key.removeprefix("location") or key
            for n, key in own.items()
        }
        if any(re.search("lon|lng|经度|^x$", key) for key in own.values()):
            frame = raw.frame[list(own)].rename(columns=own)
            ends[end] = replace(raw, frame=frame.loc[:, ~frame.columns.duplicated()])
    return ends if len(ends) == len(_ENDS) else {}


def _events(own: Raw, whole: Raw, source: ExtraSource, timezone: str | None) -> DataFrame:
    weights = whole.find("weight", _WEIGHT, source.weight)
    times = whole.find("time", (), source.time) if source.time else own.find("time", columns.TIME)
    events = DataFrame(
        {"weight": 1.0 if weights is None else values.numbers(weights).fillna(0)}, own.frame.index
    )
    if times is not None:
        local = values.times(times, zone=timezone, day_first=source.day_first, file=whole.name)
        events["time"] = local.dt.tz_localize(None)
    return events


def _numbers(raw: Raw, source: ExtraSource) -> DataFrame:
    """The named columns, or else every column of numbers that is no id or code."""
    named = [raw.need("value", (), name, fix="Correct columns") for name in source.columns]
    usual = [
        c
        for name, c in raw.frame.items()
        if not re.search("id$|code|geom|^shape", columns.key(name))
    ]
    numbers = DataFrame({cells.name: values.numbers(cells, large=True) for cells in named or usual})
    numbers = numbers if named else numbers.loc[:, numbers.notna().mean() > 0.5]
    if numbers.empty:
        raise raw.lacks("column of numbers", "Name some with columns in its section of city.toml")
    return numbers


def _sampled(files: list[File], source: ExtraSource, points: GeoSeries) -> DataFrame:
    """Where files have the same bands, as tiles do, a point takes the first that covers it."""
    import rasterio
    from rasterio.enums import Resampling
    from rasterio.vrt import WarpedVRT

    west, south, east, north = points.total_bounds + _CELL_M * np.array([-1, -1, 1, 1])
    found = DataFrame(index=points.index)
    for file in files:
        try:
            with rasterio.open(file.path) as raster:
                if not (crs := source.crs or raster.crs):
                    raise UfzError(f"{file.name} does not state its CRS. Set crs in city.toml.")
                cell = max(
                    _CELL_M, np.sqrt((east - west) * (north - south) * raster.count / _MOST_VALUES)
                )
                with WarpedVRT(
                    raster, src_crs=crs, crs=points.crs, resampling=Resampling.average,
                    transform=rasterio.Affine(cell, 0, west, 0, -cell, north),
                    width=int((east - west) / cell) + 1, height=int((north - south) / cell) + 1,
                    dtype="float32", nodata=np.nan,
                ) as view:  # fmt: skip
                    cells = view.read()
                names = [name or f"band {n}" for n, name in enumerate(raster.descriptions, 1)]
        except (rasterio.errors.RasterioError, rasterio.errors.CRSError) as error:
            raise UfzError(f"{file.name} cannot be read ({error}). Mend or replace it.") from None
        row, column = (
            ((north - points.y) // cell).astype(int),
            ((points.x - west) // cell).astype(int),
        )
        found = found.combine_first(DataFrame(cells[:, row, column].T, points.index, names))
    if found.isna().all(axis=None):
        raise UfzError(f"{source.path} does not overlap the study area. Check its path and crs.")
    return found
