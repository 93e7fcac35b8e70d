"""Bike rentals as documents (Zhang et al. 2018, section 3.1)."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from geopandas import GeoDataFrame
from numpy import ndarray
from pandas import DataFrame
from scipy.sparse import csr_array
from scipy.spatial import cKDTree

from ufz_core.corpora.words import as_cells
from ufz_core.errors import NoData
from ufz_core.geometry import coordinates
from ufz_core.projection import near_extent, project, to_metric
from ufz_core.sources.bikes.cells import CELL_M, is_cell
from ufz_core.tables import Noted
from ufz_core.vectors import as_embedding

LEVELS = ["empty", "low", "moderate", "high", "full"]
WEEK = [f"{day}{hour:02}" for day in "Mon Tue Wed Thu Fri Sat Sun".split() for hour in range(24)]
_WEEKS = 4  # more only slow the topic model down
_JENKS_BINS = 1_000


def serve_parcels(
    parcels: GeoDataFrame, bikes: GeoDataFrame, boundary: GeoDataFrame, *, service_m: float | None
) -> Noted:
    """Each parcel with each station within the service distance of it.

    Unless given, that is the 80th percentile of the distance from each of the city's own stations
    to the next. A cell of dockless trips serves what lies within a cell's width.
    """
    parcels = to_metric(parcels)
    stations = near_extent(bikes.drop_duplicates("station_id"), parcels)
    cells = is_cell(stations.station_id)
    distances = np.full(len(stations), CELL_M if service_m is None else service_m, dtype=float)
    if service_m is None:
        own = stations.intersects(project(boundary, parcels.crs).union_all())
        places = np.unique(coordinates(stations[own & ~cells]), axis=0)
        if len(places) >= 2:
            service_m = np.percentile(cKDTree(places).query(places, [2])[0], 80)
        elif cells.any():
            service_m = CELL_M
        else:
            raise NoData("fewer than two bike stations lie in the study area")
        distances[~cells] = service_m
    station, parcel = parcels.sindex.query(stations.geometry, "dwithin", distance=distances)
    if not len(parcel):
        raise NoData("no bike station lies near a parcel")
    ids = {"parcel_id": parcels.parcel_id.array[parcel]}
    pairs = DataFrame(ids | {"station_id": stations.station_id.array[station]})
    return Noted(pairs.sort_values(list(pairs)), {"service_m": round(float(service_m), 1)})


def weekly_rhythms(bikes: DataFrame, service: DataFrame) -> Noted:
    """For each served parcel, its rental ratio in each hour of the week from Monday 00:00."""
    parcel_ids, ratios = _pooled(bikes, service, _hour_of_week, len(WEEK))
    measure = "net departures" if _has_only_trips(bikes) else "rental ratio"
    return Noted(as_embedding(parcel_ids, ratios), {"measure": measure})


def rental_corpus(bikes: DataFrame, service: DataFrame) -> Noted:
    """One document a served parcel, with a word such as `Mon08empty` for each observed hour.

    Of long records, each hour of the week contributes its four best-observed instances.
    """
    observed = bikes.groupby("hour").size().reindex(_recorded_hours(bikes), fill_value=0)
    hours = observed.sort_values(ascending=False, kind="stable").index
    hours = hours[pd.Series(hours).groupby(_hour_of_week(hours)).cumcount() < _WEEKS].sort_values()
    parcel_ids, ratios = _pooled(bikes, service, hours.get_indexer, len(hours))
    seen = ~np.isnan(ratios)
    if not seen.any():
        raise NoData("no station that serves a parcel has counts")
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
        # That of a class which runs from the row's bin to the column's.
        gain = (total - total[:, None]) ** 2 / (size - size[:, None])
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
    bikes: DataFrame, service: DataFrame, period_of: Callable[[pd.Index], ndarray], periods: int
) -> tuple[pd.Index, ndarray]:
    """By parcel and period: empty docks ÷ all docks over its stations (equation 1) or, from trips,
    their mean net departures. Missing where none was observed. Hours of period -1 are left out."""
    if _has_only_trips(bikes):
        rented, capacity = bikes.departures - bikes.arrivals, 1.0 * ~is_cell(bikes.station_id)
    else:
        # A station without docks is full when it has most bikes.
        most = bikes.groupby("station_id").bikes.transform("max")
        rented = bikes.docks.fillna(most - bikes.bikes)
        capacity = bikes.bikes + rented
    parcel, parcel_ids = pd.factorize(service.parcel_id, sort=True)
    station, station_ids = pd.factorize(pd.concat([service.station_id, bikes.station_id]))
    serving, recorded = np.split(station, [len(service)])
    serves = csr_array(
        (np.ones(len(parcel)), (parcel, serving)), (len(parcel_ids), len(station_ids))
    )
    period = period_of(pd.Index(bikes.hour))
    used = period >= 0
    at, shape = (recorded[used], period[used]), (len(station_ids), periods)
    rented, capacity = (
        (serves @ csr_array((count.to_numpy(float)[used], at), shape)).toarray()
        for count in (rented, capacity)
    )
    # A parcel's cells are together one station, which is open in the hours without a row too.
    period = period_of(_recorded_hours(bikes))
    dockless = np.unique(parcel[is_cell(service.station_id)])
    capacity[dockless] += np.bincount(period[period >= 0], minlength=periods)
    return parcel_ids, rented / np.where(capacity > 0, capacity, np.nan)


def _recorded_hours(bikes: DataFrame) -> pd.Index:
    """The hours with a row, and all others of the days on which a dockless trip began."""
    hours = pd.DatetimeIndex(bikes.hour.unique()).sort_values()
    if not _has_only_trips(bikes):
        return hours
    days = bikes.hour[is_cell(bikes.station_id) & (bikes.departures > 0)].dt.normalize().unique()
    whole = np.add.outer(days.to_numpy(), np.arange(24).astype("timedelta64[h]"))
    return hours.union(pd.DatetimeIndex(whole.ravel()))


def _has_only_trips(bikes: DataFrame) -> bool:
    return "departures" in bikes and bool(bikes.departures.notna().any())


def _hour_of_week(hours: pd.Series | pd.Index) -> ndarray:
    hours = pd.DatetimeIndex(hours)
    return (hours.day_of_week * 24 + hours.hour).to_numpy()
