import json

import pandas as pd
import pytest

from ufz_core.errors import UfzError
from ufz_core.settings import BikeSource
from ufz_core.sources.bikes import read_bikes

ZONE = "Europe/Berlin"


@pytest.fixture
def table(tmp_path):
    def read(text, zone=ZONE, **settings):
        (tmp_path / "bikes.csv").write_text(text, encoding="utf-8")
        return read_bikes(BikeSource(path=tmp_path / "bikes.csv", **settings), zone).table

    return read


def gbfs(folder, version, snapshots):
    place = {"station_id": "s", "lat": 50.0, "lon": 6.0, "capacity": 10}
    (folder / "station_information.json").write_text(json.dumps({"data": {"stations": [place]}}))
    for n, (time, bikes, renting) in enumerate(snapshots):
        moment = pd.Timestamp(time, tz="UTC")
        station = {
            "station_id": "s",
            "num_vehicles_available" if version == 3 else "num_bikes_available": bikes,
            "num_docks_available": 10 - bikes,
            "is_renting": int(renting) if version == 1 else renting,
        }
        updated = moment.isoformat() if version == 3 else int(moment.timestamp())
        feed = {"last_updated": updated, "data": {"stations": [station]}}
        (folder / f"station_status_{n}.json").write_text(json.dumps(feed))
    return BikeSource(path=folder)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_gbfs_gives_local_hours_and_leaves_closures_out(tmp_path, version):
    day = "2026-06-01 "
    snapshots = [(day + "06:05", 2, True), (day + "06:35", 4, True), (day + "07:05", 0, False)]
    hours, account = read_bikes(gbfs(tmp_path, version, snapshots), ZONE)
    assert hours[["hour", "bikes", "docks"]].values.tolist() == [[pd.Timestamp(day + "8:00"), 3, 7]]
    assert account.dropped == {"station closed": 1}


def test_the_hour_that_autumn_repeats_stays_two_hours(tmp_path):
    snapshots = [("2026-10-25 00:30", 1, True), ("2026-10-25 01:30", 9, True)]
    hours, _ = read_bikes(gbfs(tmp_path, 2, snapshots), ZONE)
    assert hours.hour.dt.hour.tolist() == [2, 2] and hours.bikes.tolist() == [1, 9]


def test_absolute_times_need_a_timezone(tmp_path):
    with pytest.raises(UfzError, match="timezone ="):
        read_bikes(gbfs(tmp_path, 2, [("2026-06-01", 1, True)]), None)


@pytest.mark.parametrize(
    "time",
    [
        "2026-06-13 14:10:00",
        "2026/6/13 14:10",
        "13.06.2026 14:10",
        "13/06/2026 14:10",
        "6/13/26 2:10 PM",
        "2026年6月13日 14:10",
        "2026-06-13T12:10:00Z",
        "1781352600",
    ],
)
def test_a_time_in_any_spelling(table, time):
    hours = table(f"Station,Time,Restored,Rented,Lon,Lat\n1,{time},3,7,6,50\n")
    assert hours[["hour", "bikes"]].values.tolist() == [[pd.Timestamp("2026-06-13 14:00"), 3]]


def test_an_ambiguous_date_is_asked_about(table):
    text = "station,time,bikes,docks,lon,lat\n1,01/02/2026 10:00,3,7,6,50\n"
    with pytest.raises(UfzError, match="day_first"):
        table(text)
    assert table(text, day_first=True).hour[0].month == 2


@pytest.mark.parametrize(
    "header",
    [
        "started_at,ended_at,start_station_id,start_lat,start_lng,end_station_id,end_lat,end_lng,x",
        "starttime,stoptime,start station id,start station latitude,start station longitude,"
        "end station id,end station latitude,end station longitude,birth year",
    ],
)
def test_trips_become_departures_and_arrivals(table, header):
    trips = [f"2026-06-0{day} 08:50,2026-06-0{day} 09:10,1,50,6,2,50.1,6,1980" for day in (1, 1, 4)]
    hours = table("\n".join([header, *trips]) + "\n").set_index(["station_id", "hour"])
    assert hours.departures["1", "2026-06-01 08:00"] == hours.arrivals["2", "2026-06-01 09:00"] == 2
    assert hours.departures["1", "2026-06-01 12:00"] == 0
    assert len(hours) == 2 * 2 * 24  # the days between have no records, so they are missing
