"""Snapshots of stations, to mean bikes and empty docks by hour."""

from dataclasses import replace

import numpy as np
import pandas as pd
from pandas import DataFrame, Series

from ufz_core.errors import UfzError
from ufz_core.settings import BikeSource
from ufz_core.sources import columns, values
from ufz_core.sources.bikes.clock import Clock, floor
from ufz_core.sources.bikes.stations import Stations, spelled
from ufz_core.sources.reader import Raw

_SILENT_AFTER = pd.Timedelta(days=7)  # some stations report only when a bike comes or goes
_FIX = "Name it under [bikes] in city.toml"


def average_snapshots(
    raws: list[Raw], source: BikeSource, stations: Stations, clock: Clock
) -> DataFrame:
    """`bikes`, `docks`, `x` and `y` by `station_id` and `hour`. Docks may be missing."""
    account = stations.account
    rows = pd.concat([_snapshots(raw, source, stations, clock) for raw in raws], ignore_index=True)
    rows["station_id"], places = stations.identify(rows.id)
    rows = account.drop(rows, rows.station_id.isna(), "a station with no coordinates")
    account.require_rows("station counts")

    capacity = rows.capacity.fillna(rows.station_id.map(places.capacity))
    docks = rows.docks.fillna((capacity.where(capacity > 0) - rows.bikes).clip(lower=0))
    if unknown := rows.station_id[docks.isna()].nunique():
        account.remarks.append(
            f"Stations with neither docks nor a capacity: {unknown:,}. Each counts as full when "
            "it has most bikes. If a column has the empty docks, name it with docks."
        )
    hours = rows.assign(docks=docks).groupby(["station_id", "hour"])[["bikes", "docks"]].mean()
    return hours.reset_index().join(places[["x", "y"]], on="station_id")


def _snapshots(raw: Raw, source: BikeSource, stations: Stations, clock: Clock) -> DataFrame:
    times = _times(raw, source, clock)
    rows = DataFrame(
        {
            "id": spelled(raw.need("station", columns.STATION, source.station, fix=_FIX)),
            "hour": floor(times, "h"),
            "bikes": values.numbers(raw.need("bikes", columns.BIKES, source.bikes, fix=_FIX)),
            "docks": _numbers(raw.find("docks", columns.DOCKS, source.docks)),
            "capacity": _numbers(raw.find("capacity", columns.CAPACITY)),
        }
    )
    if not stations.has_list:
        try:
            stations.add(stations.locate(raw, rows[["id"]]))
        except UfzError as error:
            hint = "A list of stations with their coordinates goes under stations."
            raise UfzError(f"{error} {hint}") from None

    account, silent = raw.account, _is_silent(raw, times, clock)
    rows = account.drop(rows, _is_closed(raw, rows), "station closed", harmless=True)
    rows = account.drop(rows, silent[rows.index], "station silent for over a week", harmless=True)
    rows = account.drop(rows, rows.hour.isna(), "no readable time")
    return account.drop(rows, ~(rows.bikes >= 0) | (rows.docks < 0), "no readable counts")


def _numbers(cells: Series | None) -> Series | float:
    return np.nan if cells is None else values.numbers(cells)


def _times(raw: Raw, source: BikeSource, clock: Clock) -> Series:
    cells = raw.need("time", columns.TIME, source.time, fix=_FIX)
    days = raw.find("date", columns.DATE)
    if days is not None and days.name == cells.name:
        hours = raw.find("time", columns.TIME_OF_DAY)
        cells = cells if hours is None else hours
    return clock.times(raw, cells, days)


def _is_closed(raw: Raw, rows: DataFrame) -> Series:
    closed = (rows.bikes == 0) & (rows.docks == 0)
    for flag in ("isinstalled", "isrenting", "isreturning"):
        if (cells := raw.find(flag, [flag])) is not None:
            closed |= values.is_no(cells)
    if (status := raw.find("status", ["stationstatus", "status"])) is not None:
        closed |= values.code(status).isin(["closed", "out_of_service", "inactive"])
    return closed


def _is_silent(raw: Raw, times: Series, clock: Clock) -> Series:
    """A feed goes on repeating the last counts of a station that no longer reports."""
    if (cells := raw.find("last report", columns.LAST_REPORT)) is None:
        return Series(False, times.index)
    reported = replace(clock, zone=clock.zone or "UTC").times(
        raw, cells.where(~values.is_no(cells))
    )
    return times - reported > _SILENT_AFTER
