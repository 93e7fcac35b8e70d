"""Bike-share records of any layout, to one row per station and local hour."""

from pathlib import Path

from geopandas import GeoDataFrame, GeoSeries
from pandas import DataFrame, Series

from ufz_core.errors import UfzError
from ufz_core.projection import WGS84
from ufz_core.settings import BikeSource
from ufz_core.sources.account import Account, Layer
from ufz_core.sources.bikes.clock import Clock
from ufz_core.sources.bikes.kinds import Kind, kind_of
from ufz_core.sources.bikes.snapshots import average_snapshots
from ufz_core.sources.bikes.stations import Stations
from ufz_core.sources.bikes.trips import count_trips
from ufz_core.sources.formats.archives import unpacked
from ufz_core.sources.reader import Raw, read_files

__all__ = ["read_bikes"]

_COUNTS = ["bikes", "docks", "departures", "arrivals"]
_FIX = (
    "Under [bikes] in city.toml, name the columns of trips (start_time, start_station or "
    "start_lon and start_lat, and the same for end) or of counts (station, time, bikes, docks)"
)


def read_bikes(source: BikeSource, timezone: str | None) -> Layer:
    """Mean bikes and empty docks from snapshots, or departures and arrivals from trips.

    An hour in which a station was closed or unobserved has no row.
    """
    account = Account()
    raws = _read(source.path, source, account, polls=True)
    of: dict[Kind, list[Raw]] = {kind: [] for kind in Kind}
    for raw in raws:
        of[kind_of(raw, source)].append(raw)
    trips, snapshots, lists = of[Kind.TRIPS], of[Kind.SNAPSHOTS], of[Kind.STATIONS]
    if of[Kind.UNKNOWN] or not (trips or snapshots):
        raise (of[Kind.UNKNOWN] or raws)[0].lacks("trips and no station counts", _FIX)
    if trips and snapshots:
        raise UfzError(f"{source.path} holds both trips and snapshots. Point path at one kind.")
    if trips and account.gaps:
        _read(source.path, source, Account())  # refuses broken files, as these are no polls
    account.read -= sum(len(raw.frame) for raw in lists + of[Kind.OTHER_FEED])

    if source.stations:
        named = _read(source.stations, source, Account())
        lists += [raw for raw in named if kind_of(raw, source) is Kind.STATIONS] or named
    stations = Stations(source, account, lists)
    read = count_trips if trips else average_snapshots
    hours = read(trips or snapshots, source, stations, Clock(timezone, source.day_first))
    return Layer(_table(hours, zoned=bool(timezone)), account)


def _read(path: Path, source: BikeSource, account: Account, *, polls: bool = False) -> list[Raw]:
    with unpacked(path, keep_damaged=polls) as files:
        return read_files(files, source, account, polls=polls)


def _table(hours: DataFrame, *, zoned: bool) -> GeoDataFrame:
    hours = hours.sort_values(["station_id", "hour"], ignore_index=True)
    places = hours.drop_duplicates("station_id").set_index("station_id")
    points = GeoSeries.from_xy(places.x, places.y)
    table = hours.reindex(columns=["station_id", *_COUNTS]).assign(
        hour=hours.hour.dt.tz_localize(None),
        hour_utc=hours.hour.dt.tz_convert("UTC").where(Series(zoned, hours.index)),
    )
    return GeoDataFrame(table, geometry=points.loc[hours.station_id].to_numpy(), crs=WGS84)
