"""What a bike file holds, told from its columns and never from its name."""

from collections.abc import Collection
from enum import Enum, auto

from ufz_core.settings import BikeSource
from ufz_core.sources import columns
from ufz_core.sources.reader import Raw

_AXES = tuple(name for name in columns.LAT if len(name) > 1)


class Kind(Enum):
    TRIPS = auto()
    SNAPSHOTS = auto()
    STATIONS = auto()
    OTHER_FEED = auto()  # the rest of GBFS: manifests, prices, alerts, loose vehicles
    UNKNOWN = auto()


def kind_of(raw: Raw, source: BikeSource) -> Kind:
    names = set(map(columns.key, raw.frame.columns))

    def has(usual: Collection[str], named: str | None = None) -> bool:
        return not names.isdisjoint([*usual, columns.key(named)] if named else usual)

    start = columns.TRIP_ENDS["start"]
    if has(start["time"] + start["date"], source.start_time) and (
        has(start["station"], source.start_station) or has(start["lat"], source.start_lat)
    ):
        return Kind.TRIPS
    if has(columns.STATION, source.station) and not has(columns.VEHICLE):
        if has(columns.BIKES, source.bikes) or has(columns.DOCKS, source.docks):
            return Kind.SNAPSHOTS
        places = columns.LAT + columns.GEOMETRY + columns.LOCATION
        if has(places, source.lat or source.geometry) or any(n.endswith(_AXES) for n in names):
            return Kind.STATIONS
    return Kind.OTHER_FEED if "lastupdated" in names else Kind.UNKNOWN
