"""Further evidence of the user's: points, trips, polygons with numbers, or rasters."""

import re
from dataclasses import replace

import pandas as pd
import shapely
from geopandas import GeoDataFrame, GeoSeries
from pandas import DataFrame

from ufz_core.geometry import POLYGON
from ufz_core.settings import ExtraSource
from ufz_core.sources import columns, values
from ufz_core.sources.account import Account
from ufz_core.sources.formats.archives import unpacked
from ufz_core.sources.formats.raster import sample_bands
from ufz_core.sources.locate import locate
from ufz_core.sources.paths import RASTER, suffix
from ufz_core.sources.reader import Raw, read_files

_ENDS = {
    "starts": "started|start|pickup|origin|departure|from|上车|起点",
    "ends": "ended|end|dropoff|destination|arrival|^to|下车|终点",
}
_WEIGHT = ["weight", "count", "权重", "数量", "人数"]


def read_extra(
    source: ExtraSource, points: GeoSeries, timezone: str | None, account: Account
) -> dict[str, GeoDataFrame] | DataFrame:
    """A raster's bands at the `points`, or else tables of events or polygons by what they are.

    An event has a `weight` and a local `time`, and a polygon its numbers.
    """
    with unpacked(source.path) as files:
        if rasters := [file for file in files if suffix(file.path) in RASTER]:
            return sample_bands(rasters, source, points)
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
