"""Bike-share records of any layout, to one row per station and local hour."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from geopandas import GeoDataFrame, GeoSeries
from pandas import DataFrame, Series

from ufz_core.errors import UfzError
from ufz_core.geometry import WGS84
from ufz_core.settings import BikeSource
from ufz_core.sources import columns, values
from ufz_core.sources.account import Account, Layer
from ufz_core.sources.formats.archives import unpacked
from ufz_core.sources.locate import locate_points
from ufz_core.sources.reader import Raw, read_files

_OTHER_FEEDS = ("gbfs.", "gbfs_", "system_", "free_bike_", "vehicle_", "geofencing_")
_CLOSED_AFTER_DAYS = 7  # without a trip
_COUNTS = ["bikes", "docks", "departures", "arrivals"]


def read_bikes(source: BikeSource, timezone: str | None) -> Layer:
    """Mean bikes and empty docks from snapshots, or departures and arrivals from trips.

    An hour in which a station was closed or unobserved has no row.
    """
    reader = _Reader(source, timezone)
    raws = _read(source.path, source, reader.account)
    trips = [raw for raw in raws if _has(raw, columns.TRIP_ENDS["start"]["time"])]
    snapshots = [raw for raw in raws if source.bikes or _has(raw, columns.BIKES + columns.DOCKS)]
    snapshots = [
        raw for raw in snapshots if raw.find("station", columns.STATION, source.station) is not None
    ]
    if not trips and not snapshots:
        fix = "Name the station, time, bikes and docks columns under [bikes] in city.toml"
        raise raws[0].lacks("trips and no station counts", fix)
    if trips and snapshots:
        raise UfzError(f"{source.path} holds both trips and snapshots. Point path at one kind.")

    lists = [raw for raw in raws if not any(raw is used for used in trips + snapshots)]
    reader.account.read -= sum(len(raw.frame) for raw in lists)
    lists += _read(source.stations, source, Account()) if source.stations else []
    for raw in lists:
        reader.place(raw, raw.need("station", columns.STATION, source.station, fix="Name it"))
    hours = reader.count_trips(trips) if trips else reader.average_snapshots(snapshots)
    return Layer(reader.finish(hours), reader.account)


def _read(path: Path, source: BikeSource, account: Account) -> list[Raw]:
    with unpacked(path) as files:
        feeds = [file for file in files if not file.path.name.startswith(_OTHER_FEEDS)]
        return read_files(feeds or files, source, account)


def _has(raw: Raw, names: tuple[str, ...]) -> bool:
    return any(columns.key(column) in names for column in raw.frame.columns)


@dataclass
class _Reader:
    source: BikeSource
    timezone: str | None
    account: Account = field(default_factory=Account)
    places: list[DataFrame] = field(default_factory=list)

    def place(self, raw: Raw, stations: Series, **axes: str) -> None:
        """Note where stations are. GPS scatters a station's trips, so several fixes are kept."""
        ids = values.code(stations).dropna().to_frame("station_id")
        ids = ids.groupby("station_id").head(25)
        # The rows were counted as records; here they only lend their coordinates.
        lender = Raw(raw.name, raw.frame.loc[ids.index], Account(), raw.crs)
        self.places.append(locate_points(lender, self.source.model_copy(update=axes), ids))
        self.account.crs |= lender.account.crs

    def stations(self) -> DataFrame:
        return pd.concat(self.places).groupby("station_id").median()

    def hours(self, raw: Raw, cells: Series) -> Series:
        times = values.times(
            cells, zone=self.timezone, day_first=self.source.day_first, file=raw.name
        )
        clock = times.dt.tz_localize(None)
        return times - (clock - clock.dt.floor("h"))  # exact across clock changes

    def average_snapshots(self, raws: list[Raw]) -> DataFrame:
        listed = bool(self.places)
        rows = pd.concat([self._snapshots(raw, listed) for raw in raws], ignore_index=True)
        unknown = ~rows.station_id.isin(self.stations().index)
        rows = self.account.drop(rows, unknown, "a station with no coordinates")
        self.account.require_rows("station counts")
        return rows.groupby(["station_id", "hour"])[["bikes", "docks"]].mean().reset_index()

    def _snapshots(self, raw: Raw, listed: bool) -> DataFrame:
        source, fix = self.source, "Name it under [bikes] in city.toml"
        station = raw.need("station", columns.STATION, source.station, fix=fix)
        bikes = values.numbers(raw.need("bikes", columns.BIKES, source.bikes, fix=fix))
        if source.docks or _has(raw, columns.DOCKS) or not _has(raw, columns.CAPACITY):
            docks = values.numbers(raw.need("docks", columns.DOCKS, source.docks, fix=fix))
        else:
            docks = values.numbers(raw.need("capacity", columns.CAPACITY, None, fix=fix)) - bikes
        if not listed:
            try:
                self.place(raw, station)
            except UfzError as error:
                hint = "A list of stations with their coordinates goes under stations."
                raise UfzError(f"{error} {hint}") from None

        hour = self.hours(raw, self._snapshot_times(raw, fix))
        rows = DataFrame(
            {"station_id": values.code(station), "hour": hour, "bikes": bikes, "docks": docks}
        )
        closed = bikes + docks == 0
        for flag in ("isinstalled", "isrenting", "isreturning"):
            if (cells := raw.find(flag, [flag])) is not None:
                closed |= values.is_no(cells)
        if (status := raw.find("status", ["stationstatus", "status"])) is not None:
            closed |= values.code(status).isin(["closed", "out_of_service", "inactive"])
        rows = self.account.drop(rows, closed, "station closed")
        rows = self.account.drop(rows, rows.hour.isna(), "no readable time")
        return self.account.drop(
            rows, ~((rows.bikes >= 0) & (rows.docks >= 0)), "no readable counts"
        )

    def _snapshot_times(self, raw: Raw, fix: str) -> Series:
        cells = raw.need("time", columns.TIME, self.source.time, fix=fix)
        day, clock = raw.find("date", ["date", "日期"]), raw.find("clock", ["time", "hour", "时间"])
        if day is None or clock is None or cells.name not in (day.name, clock.name):
            return cells
        clock = values.text(clock).str.replace(r"^(\d\d?)$", r"\1:00", regex=True)
        if not clock.str.match(r"\d\d?:").any():
            return cells
        return values.text(day).str.removesuffix(" 00:00:00") + " " + clock

    def count_trips(self, raws: list[Raw]) -> DataFrame:
        listed = bool(self.places)
        trips = pd.concat([self._trips(raw, listed) for raw in raws], ignore_index=True)
        known = self.stations().index
        usable = {
            end: trips[f"{end}_station"].isin(known) & trips[f"{end}_hour"].notna()
            for end in columns.TRIP_ENDS
        }
        self.account.count(~(usable["start"] | usable["end"]), "no known station or time")
        self.account.require_rows("trips")
        counts = {
            name: trips[usable[end]].groupby([f"{end}_station", f"{end}_hour"]).size()
            for end, name in [("start", "departures"), ("end", "arrivals")]
        }
        busy = pd.concat(
            {name: n.rename_axis(["station_id", "hour"]) for name, n in counts.items()}, axis=1
        )
        hours = _open_hours(busy.index.to_frame(index=False), trips.start_hour.dropna())
        return hours.join(busy, on=["station_id", "hour"]).fillna(0)

    def _trips(self, raw: Raw, listed: bool) -> DataFrame:
        trips, fix = {}, "Use the column names of Lyft's or Citi Bike's trip files"
        for end, names in columns.TRIP_ENDS.items():
            station = raw.need(f"{end} station", names["station"], None, fix=fix)
            trips[f"{end}_station"] = values.code(station)
            trips[f"{end}_hour"] = self.hours(
                raw, raw.need(f"{end} time", names["time"], None, fix=fix)
            )
            if not listed:
                axes = {a: raw.need(f"{end} {a}", names[a], None, fix=fix) for a in ("lon", "lat")}
                self.place(raw, station, **{axis: str(cells.name) for axis, cells in axes.items()})
        return DataFrame(trips)

    def finish(self, hours: DataFrame) -> GeoDataFrame:
        hours = hours.sort_values(["station_id", "hour"], ignore_index=True)
        stations = self.stations()
        points = GeoSeries.from_xy(stations.x, stations.y)
        table = hours.reindex(columns=["station_id", *_COUNTS]).assign(
            hour=hours.hour.dt.tz_localize(None),
            hour_utc=hours.hour.dt.tz_convert("UTC").where(
                Series(bool(self.timezone), hours.index)
            ),
        )
        return GeoDataFrame(table, geometry=points.loc[hours.station_id].to_numpy(), crs=WGS84)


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
