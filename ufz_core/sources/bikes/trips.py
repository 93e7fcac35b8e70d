"""Trips, to departures and arrivals by hour."""

import pandas as pd
from pandas import DataFrame, Series

from ufz_core.settings import BikeSource
from ufz_core.sources import columns, values
from ufz_core.sources.account import Account
from ufz_core.sources.bikes.cells import CELL_M, cell_ids, is_cell
from ufz_core.sources.bikes.clock import Clock, floor
from ufz_core.sources.bikes.stations import Stations, spelled
from ufz_core.sources.reader import Raw

_CLOSED_AFTER_DAYS = 7  # without a trip
_KEYS = ["station_id", "hour"]


def count_trips(raws: list[Raw], source: BikeSource, stations: Stations, clock: Clock) -> DataFrame:
    """`departures`, `arrivals`, `x` and `y` by `station_id` and `hour`.

    A station has a row for each hour in which it was open. Cells are many and mostly idle, so
    they have one only for the hours with a trip.
    """
    account = stations.account
    ends = pd.concat(
        {
            end: pd.concat(
                [_end(raw, end, source, stations, clock) for raw in raws], ignore_index=True
            )
            for end in columns.TRIP_ENDS
        },
        names=["end", "trip"],
    ).reset_index()
    stations.add(ends.dropna(subset=["id", "x"]))
    ends["station_id"], places = stations.identify(ends.id)
    loose = ends[ends.id.isna() & ends.x.notna()]
    if len(loose):
        cells = cell_ids(loose.x, loose.y)
        ends["station_id"] = ends.station_id.fillna(cells)
        places = pd.concat([places, loose[["x", "y"]].groupby(cells).median()])
        _remark_on_dockless(loose, account)

    repeated = _is_repeated(pd.concat(map(_ride_ids, raws), ignore_index=True), ends)
    account.count(repeated, "a repeated ride id", harmless=True)
    ends = ends[~repeated.to_numpy()[ends.trip]].assign(hour=lambda ends: floor(ends.time, "h"))
    started = ends.hour[ends.end == "start"].dropna()
    ends = _usable(ends, account)

    busy = ends.groupby([*_KEYS, "end"]).size().unstack().reindex(columns=["start", "end"])
    busy = busy.set_axis(["departures", "arrivals"], axis=1).reset_index()
    docked = busy.loc[~is_cell(busy.station_id), _KEYS]
    if len(docked) and len(started):
        busy = busy.merge(_open_hours(docked, started), how="outer", on=_KEYS)
    return busy.fillna(0).join(places[["x", "y"]], on="station_id")


def _end(raw: Raw, end: str, source: BikeSource, stations: Stations, clock: Clock) -> DataFrame:
    """Each trip's `time` and station `id` at one end, and `x` and `y` if no list has that id."""
    usual = columns.TRIP_ENDS[end]
    times, ids, lon, lat = (
        raw.find(f"{end} {part}", usual[part], getattr(source, f"{end}_{part}"))
        for part in ("time", "station", "lon", "lat")
    )
    days = raw.find(f"{end} date", usual["date"])
    if (times := days if times is None else times) is None:
        raise raw.lacks(f"{end} time", f"Name it with {end}_time under [bikes] in city.toml")
    rows = DataFrame({"time": clock.times(raw, times, days)})
    rows["id"] = Series(index=rows.index, dtype="str") if ids is None else spelled(ids)
    if lon is not None and lat is not None:
        unlisted = rows.loc[~stations.is_listed(rows.id), []]
        rows = rows.join(stations.locate(raw, unlisted, lon=str(lon.name), lat=str(lat.name)))
    elif ids is None or not stations.has_list:
        raise raw.lacks(
            f"{end} coordinates",
            f"Under [bikes] in city.toml, name {end}_lon and {end}_lat, or {end}_station and "
            "a list of stations with their coordinates under stations",
        )
    return rows.reindex(columns=["time", "id", "x", "y"])


def _ride_ids(raw: Raw) -> Series:
    ids = raw.find("ride id", columns.RIDE)
    return Series(index=raw.frame.index, dtype="str") if ids is None else values.text(ids)


def _is_repeated(rides: Series, ends: DataFrame) -> Series:
    """Which trips came before. An id alone proves nothing: each file may count from 1."""
    suspects = rides[rides.notna() & rides.duplicated(keep=False)]
    start, end = (
        ends[ends.end == e].set_index("trip").loc[suspects.index] for e in ("start", "end")
    )
    facts = [suspects, floor(start.time, "min"), start.station_id, end.station_id]
    repeated = pd.concat(facts, axis=1, ignore_index=True).duplicated()
    return repeated.reindex(rides.index, fill_value=False)


def _usable(ends: DataFrame, account: Account) -> DataFrame:
    """The ends with a place and a time. A trip that has only one such end counts there."""
    usable = ends.station_id.notna() & ends.hour.notna()
    per_trip = usable.groupby(ends.trip).sum()
    account.count(per_trip == 0, "no known station or time")
    account.require_rows("trips")
    if halves := int((per_trip == 1).sum()):
        account.remarks.append(f"Trips with a known station and time at one end only: {halves:,}.")
    return ends[usable]


def _remark_on_dockless(loose: DataFrame, account: Account) -> None:
    remark = f"Trip ends with no station, counted in cells of {CELL_M} m: {len(loose):,}."
    if (loose[["x", "y"]].round(2) == loose[["x", "y"]]).all(axis=1).mean() > 0.5:
        remark += " Most have coordinates of two decimals, which may be 500 m off."
    account.remarks.append(remark)


def _open_hours(busy: DataFrame, starts: Series) -> DataFrame:
    """Every hour of the days on which the records cover a station: there, no trip means zero."""
    busy = busy.assign(day=busy.hour.dt.tz_localize(None).dt.normalize())
    days = busy[["station_id", "day"]].drop_duplicates().sort_values(["station_id", "day"])
    idle = (days.groupby("station_id").day.shift(-1) - days.day).dt.days
    days = days.loc[days.index.repeat(idle.where(idle <= _CLOSED_AFTER_DAYS, 1).astype(int))]
    days["day"] += pd.to_timedelta(days.groupby(level=0).cumcount(), unit="D").to_numpy()

    margin = pd.Timedelta(hours=25)
    clock = DataFrame(
        {"hour": pd.date_range(starts.min() - margin, starts.max() + margin, freq="h")}
    )
    clock["day"] = clock.hour.dt.tz_localize(None).dt.normalize()
    recorded = clock[clock.day.isin(starts.dt.tz_localize(None).dt.normalize().unique())]
    return days.merge(recorded, on="day")[["station_id", "hour"]]
