"""Bike rentals as documents (Zhang et al. 2018, section 3.1)."""

import numpy as np
import pandas as pd
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import DataFrame
from scipy.sparse import csr_array
from scipy.spatial import cKDTree

from ufz_core.corpora.words import as_cells
from ufz_core.embeddings.vectors import as_embedding
from ufz_core.errors import NoData
from ufz_core.geometry import around, coordinates, project, to_metric
from ufz_core.tables import Noted

LEVELS = ["empty", "low", "moderate", "high", "full"]
WEEK = [f"{day}{hour:02}" for day in "Mon Tue Wed Thu Fri Sat Sun".split() for hour in range(24)]
_WEEKS = 4  # more only slow the topic model down
_JENKS_BINS = 1_000


def serve_parcels(
    parcels: GeoDataFrame, bikes: GeoDataFrame, boundary: GeoDataFrame, *, service_m: float | None
) -> Noted:
    """Each parcel with each station within the service distance of it.

    Unless given, that is the 80th percentile of the distance from each of the city's own stations
    to the next.
    """
    parcels = to_metric(parcels)
    stations = around(bikes.drop_duplicates("station_id"), parcels)
    if service_m is None:
        own = stations[stations.intersects(project(boundary, parcels.crs).union_all())]
        places = np.unique(coordinates(own), axis=0)
        if len(places) < 2:
            raise NoData("fewer than two bike stations lie in the study area")
        service_m = np.percentile(cKDTree(places).query(places, [2])[0], 80)
    station, parcel = parcels.sindex.query(stations.geometry, "dwithin", distance=service_m)
    ids = {"parcel_id": parcels.parcel_id.array[parcel]}
    pairs = DataFrame(ids | {"station_id": stations.station_id.array[station]})
    return Noted(pairs.sort_values(list(pairs)), {"service_m": round(float(service_m), 1)})


def weekly_rhythms(bikes: DataFrame, service: DataFrame) -> Noted:
    """For each served parcel, its rental ratio in each hour of the week from Monday 00:00."""
    parcel_ids, ratios = _pooled(bikes, service, _hour_of_week(bikes.hour), len(WEEK))
    measure = "net departures" if _has_only_trips(bikes) else "rental ratio"
    return Noted(as_embedding(parcel_ids, ratios), {"measure": measure})


def rental_corpus(bikes: DataFrame, service: DataFrame) -> Noted:
    """One document a served parcel, with a word such as `Mon08empty` for each observed hour.

    Of long records, each hour of the week contributes its four best-observed instances.
    """
    hours = bikes.groupby("hour").size().sort_values(ascending=False, kind="stable").index
    hours = hours[pd.Series(hours).groupby(_hour_of_week(hours)).cumcount() < _WEEKS].sort_values()
    bikes = bikes[bikes.hour.isin(hours)]
    parcel_ids, ratios = _pooled(bikes, service, hours.get_indexer(bikes.hour), len(hours))
    seen = ~np.isnan(ratios)
    breaks = jenks_breaks(ratios[seen], len(LEVELS))
    vocabulary = np.array([[hour + level for level in LEVELS] for hour in WEEK], dtype=object)
    words = vocabulary[_hour_of_week(hours), np.searchsorted(breaks, np.nan_to_num(ratios))]
    documents = as_cells([row[known] for row, known in zip(words, seen, strict=True)])
    table = DataFrame({"parcel_id": parcel_ids, "words": documents})[seen.any(axis=1)]
    return Noted(table, {"breaks": breaks.round(4).tolist()})


def jenks_breaks(values: ndarray, classes: int) -> ndarray:
    """The upper limit of each class but the last, such that the variance within them is least.

    Fisher's dynamic programme, on the values in a thousand bins.
    """
    bins = np.floor((values - values.min()) / (np.ptp(values) or 1) * _JENKS_BINS)
    binned = pd.Series(values, dtype=float).groupby(bins).agg(["size", "sum", "max"])
    size, total = (np.r_[0, binned[column].cumsum()] for column in ("size", "sum"))
    with np.errstate(divide="ignore", invalid="ignore"):
        gain = (total - total[:, None]) ** 2 / (
            size - size[:, None]
        )  # of a class from row to column
    gain[np.tril_indices_from(gain)] = -np.inf
    best, starts = gain[0], []
    for _ in range(min(classes, len(binned)) - 1):
        starts.append((best[:, None] + gain).argmax(axis=0))
        best = (best[:, None] + gain).max(axis=0)
    ends = [len(binned)]
    for start in reversed(starts):
        ends.insert(0, start[ends[0]])
    return binned["max"].to_numpy()[np.array(ends[:-1], dtype=int) - 1]


def _pooled(
    bikes: DataFrame, service: DataFrame, period: ndarray, periods: int
) -> tuple[pd.Index, ndarray]:
    """By parcel and period: empty docks ÷ all docks over its stations (equation 1) or, from trips,
    their mean net departures. Missing where none was observed."""
    if _has_only_trips(bikes):
        rented, capacity = bikes.departures - bikes.arrivals, np.ones(len(bikes))
    else:
        rented, capacity = bikes.docks, bikes.bikes + bikes.docks
    parcel, parcel_ids = pd.factorize(service.parcel_id, sort=True)
    station, station_ids = pd.factorize(pd.concat([service.station_id, bikes.station_id]))
    serving, recorded = np.split(station, [len(service)])
    serves = csr_array(
        (np.ones(len(parcel)), (parcel, serving)), (len(parcel_ids), len(station_ids))
    )
    rented, capacity = (
        (serves @ csr_array((count, (recorded, period)), (len(station_ids), periods))).toarray()
        for count in (rented, capacity)
    )
    return parcel_ids, rented / np.where(capacity > 0, capacity, np.nan)


def _has_only_trips(bikes: DataFrame) -> bool:
    return bool(bikes.docks.isna().all())


def _hour_of_week(hours: pd.Series | pd.Index) -> ndarray:
    hours = pd.DatetimeIndex(hours)
    return (hours.day_of_week * 24 + hours.hour).to_numpy()
