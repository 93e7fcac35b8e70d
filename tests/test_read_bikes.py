import gzip
import json

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

from ufz_core.corpora import rentals
from ufz_core.errors import NoData, UfzError
from ufz_core.settings import BikeSource
from ufz_core.sources.bikes import read_bikes
from ufz_core.vectors import as_matrix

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
    assert account.dropped == {"station closed": 1} and not account.lost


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


def write(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, lines in files.items():
        (folder / f"{name}.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return folder


def feed(file, at=1_780_000_000, **data):
    file.write_text(json.dumps({"last_updated": at, "data": data}))


def downstream(hours, service_m=None):
    """The week and the words of one parcel around 6° E, 50° N."""
    box = shapely.box(5.999, 49.999, 6.001, 50.002)
    parcels = gpd.GeoDataFrame({"parcel_id": ["p"]}, geometry=[box], crs=4326)
    service = rentals.serve_parcels(parcels, hours, parcels, service_m=service_m).table
    week = as_matrix(rentals.weekly_rhythms(hours, service).table)[0]
    return week, list(rentals.rental_corpus(hours, service).table.words.iloc[0])


PLACES = [{"station_id": "a", "lat": 50, "lon": 6}, {"station_id": "b", "lat": 50.001, "lon": 6}]


@pytest.mark.parametrize(
    ("listed", "ratios"),
    [({"capacity": 10}, [0.9, 0.6]), ({"capacity": 0}, [0.75, 0]), ({}, [0.75, 0])],
)
def test_docks_may_be_absent(tmp_path, listed, ratios):
    feed(tmp_path / "places.json", stations=[place | listed for place in PLACES])
    for n, bikes in enumerate([1, 4]):
        counts = [{"station_id": id, "num_bikes_available": bikes} for id in "ab"]
        feed(tmp_path / f"{n}.json", 1_780_000_000 + 3_600 * n, stations=counts)
    hours, account = read_bikes(BikeSource(path=tmp_path), ZONE)
    week, words = downstream(hours)
    assert week[~np.isnan(week)] == pytest.approx(ratios) and len(words) == 2
    assert bool(account.remarks) == (not listed.get("capacity"))


def test_a_station_that_never_has_a_bike_or_a_dock_gives_no_words(table):
    with pytest.raises(NoData):
        downstream(table("station,time,bikes,lon,lat\n1,2026-06-01 08:00,0,6,50\n"), 100)


def test_a_long_silent_station_is_missing(tmp_path):
    feed(tmp_path / "places.json", stations=PLACES)
    counts = {"num_bikes_available": 4, "num_docks_available": 6}
    reports = {"a": 1_780_000_000 - 86_400, "b": 1_700_000_000}
    rows = [counts | {"station_id": id, "last_reported": at} for id, at in reports.items()]
    feed(tmp_path / "status.json", stations=rows)
    hours, account = read_bikes(BikeSource(path=tmp_path), ZONE)
    assert hours.station_id.tolist() == ["a"]
    assert account.dropped == {"station silent for over a week": 1} and not account.lost


def test_feeds_are_known_by_their_content(tmp_path):
    counts = {"station_id": "a", "num_bikes_available": 4, "num_docks_available": 6}
    feed(tmp_path / "gbfs_1.json", stations=[counts])
    feed(tmp_path / "system_stations.json", stations=PLACES)
    feed(tmp_path / "manifest.json", datasets=[{"system_id": "x", "versions": []}])
    feed(tmp_path / "a.json", bikes=[{"bike_id": "1", "station_id": "a", "lat": 9, "lon": 9}])
    feed(tmp_path / "b.json", system_id="x", name="Bikes", timezone=ZONE)
    hours, account = read_bikes(BikeSource(path=tmp_path), ZONE)
    assert hours[["bikes", "docks"]].values.tolist() == [[4, 6]] and hours.geometry.x[0] == 6
    assert account.read == account.kept == 1


LYFT = (
    "ride_id,started_at,ended_at,start_station_id,start_lng,start_lat,"
    "end_station_id,end_lng,end_lat"
)


def ride(id, start="1,6,50", end="2,6,50.001", at="08:10"):
    return f"{id},2026-06-01 {at},2026-06-01 09:05,{start},{end}"


def departures(folder, **settings):
    hours, _ = read_bikes(BikeSource(path=folder, **settings), ZONE)
    return hours[hours.departures > 0].groupby("station_id").departures.sum().to_dict()


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("5379.10,6,50", "5379.1,6,50.0002", {"5379.10": 2}),
        ("5379.10,6,50", "5379.1,,", {"5379.10": 2}),
        ("5379.10,6,50", "5379.01,6,50", {"5379.10": 1, "5379.01": 1}),
        ("1.10,6,50", "1.1,6,50.01", {"1.10": 1, "1.1": 1}),
        ("007,6,50", "7.0,6,50", {"7": 2}),
        ("007,6,50", "7,6,50.01", {"007": 1, "7": 1}),
    ],
)
def test_ids_spelled_alike_are_one_station_unless_they_stand_apart(tmp_path, one, other, expected):
    assert departures(write(tmp_path, a=[LYFT, ride("A", one), ride("B", other)])) == expected


def test_listed_neighbours_stay_two_stations(tmp_path):
    places = ["id,lon,lat", "1.1,6,50", "1.10,6,50.0003", "2,6,50.001"]
    write(tmp_path, a=[LYFT, ride("A", "1.1,,"), ride("B", "1.10,,")], places=places)
    assert departures(tmp_path) == {"1.1": 1, "1.10": 1}


def test_a_repeated_ride_counts_once(tmp_path):
    write(tmp_path, a=[LYFT, ride("R1")], b=[LYFT, ride("R1"), ride("R2"), ride(""), ride("")])
    hours, account = read_bikes(BikeSource(path=tmp_path), ZONE)
    assert hours.departures.sum() == hours.arrivals.sum() == 4
    assert account.dropped == {"a repeated ride id": 1} and not account.lost


def test_a_row_number_is_no_ride_id(tmp_path):
    write(tmp_path, a=[LYFT, ride(1)], b=[LYFT, ride(1, at="08:20")], c=[LYFT, ride(1, "3,6,51")])
    assert departures(tmp_path) == {"1": 2, "3": 1}


def test_a_file_of_another_layout_is_not_skipped(tmp_path):
    with pytest.raises(UfzError, match=r"b\.csv has no trips.*start_time"):
        departures(write(tmp_path, a=[LYFT, ride(1)], b=["went,came", "1,2"]))


@pytest.mark.parametrize(
    ("header", "row", "named"),
    [
        (
            "Number,Start date,Start station number,Start station,"
            "End date,End station number,End station",
            "1,{0},001,A,{1},002,B",
            {},
        ),
        ("Departure,Return,Departure station id,Return station id", "{0},{1},001,002", {}),
        ("trip_id,start_time,end_time,start_station,end_station,bike_id", "1,{0},{1},1,2,5", {}),
        ("자전거번호,대여일시,대여 대여소번호,반납일시,반납대여소번호", "SPB-1,{0},1,{1},2", {}),
        (
            "orderid,start_time,start_location_x,start_location_y,"
            "end_time,end_location_x,end_location_y",
            "1,{0},6,50,{1},6,50.01",
            {},
        ),
        (
            "Start date,Start time,End date,End time,Start station,End station",
            "2026-05-31,23:57,2026-06-01,0:05,1,2",
            {},
        ),
        (
            "a,b,c,d,e",
            "{0},{1},1,6,50.01",
            dict(start_time="a", end_time="b", start_station="c", end_lon="d", end_lat="e"),
        ),
    ],
)
def test_a_trip_in_any_layout(tmp_path, table, header, row, named):
    times = ["2026-05-31 23:57", "2026-06-01 00:05"]
    write(tmp_path, stations=["id,latitude,longitude", "1,50,6", "2,50.01,6"])
    hours = table(f"{header}\n{row.format(*times)}\n", stations=tmp_path / "stations.csv", **named)
    for count, time, lat in zip(["departures", "arrivals"], times, [50, 50.01], strict=True):
        (busy,) = hours[hours[count] > 0].itertuples()
        assert (busy.hour, busy.geometry.y) == (pd.Timestamp(time).floor("h"), lat)


def test_a_time_of_day_is_not_taken_for_today(table):
    with pytest.raises(UfzError, match="no date"):
        table("station,time,bikes,docks,lon,lat\n1,08:00,3,7,6,50\n")


def test_trips_without_a_station_count_beside_the_others(tmp_path):
    write(tmp_path, a=[LYFT, ride("A", end="2,7,50"), ride("B", ",6,50.0005", ",7,50")])
    hours, account = read_bikes(BikeSource(path=tmp_path), ZONE)
    assert hours.departures.sum() == hours.arrivals.sum() == account.kept == 2
    assert downstream(hours)[0][7:10].tolist() == [0, 1, 0]


def test_dockless_trips_fill_few_rows_and_idle_hours_are_zero(tmp_path):
    starts = np.random.default_rng(0).uniform([5.9995, 50], [6.0005, 50.001], (500, 2))
    rides = [ride(n, f",{x},{y}", ",7,50") for n, (x, y) in enumerate(starts)]
    hours, _ = read_bikes(BikeSource(path=write(tmp_path, a=[LYFT, *rides])), ZONE)
    week, words = downstream(hours)
    assert len(hours) <= 5 and len(words) == 24
    assert week[:24].tolist() == [0] * 8 + [500] + [0] * 15 and np.isnan(week[24:]).all()


@pytest.mark.parametrize("day", ["2024-06-13", "13.06.2024", "45456"])
def test_a_date_and_an_hour_in_two_columns(table, day):
    hours = table(f"station,date,hour,bikes,docks,lon,lat\n1,{day},8,3,7,6,50\n")
    assert hours.hour.tolist() == [pd.Timestamp("2024-06-13 08:00")]


@pytest.mark.parametrize("poll", ["", "404 Not Found", '{"error": "busy"}', '{"data": {"stat'])
def test_a_failed_poll_is_a_gap(tmp_path, poll):
    source = gbfs(tmp_path, 2, [(f"2026-06-01 {hour}:00", 1, True) for hour in (10, 11, 12)])
    (tmp_path / "station_status_1.json").write_text(poll)
    hours, account = read_bikes(source, ZONE)
    (gap,) = account.gaps
    assert hours.hour.dt.hour.tolist() == [12, 14] and "station_status_1.json" in gap


def test_a_gzipped_poll_that_is_cut_short_is_a_gap(tmp_path):
    source = gbfs(tmp_path, 2, [("2026-06-01 10:00", 1, True)])
    (tmp_path / "poll.json.gz").write_bytes(gzip.compress(b'{"data": {}}')[:-9])
    assert "cut short" in read_bikes(source, ZONE).account.gaps[0]


def test_trips_that_are_cut_short_are_no_gap(tmp_path):
    (tmp_path / "b.csv").write_text(f"{LYFT}\n{ride(2)}\n{ride(3)[:30]}")
    with pytest.raises(UfzError, match="cut short"):
        departures(write(tmp_path, a=[LYFT, ride(1)]))
