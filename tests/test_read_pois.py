import gzip
import json
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
from geocoordinates_ffi import Wgs84, wgs84_to_bd09
from geopandas import GeoDataFrame
from hypothesis import given
from hypothesis import strategies as st

from ufz_core import limits
from ufz_core.errors import UfzError
from ufz_core.settings import PoiSource
from ufz_core.sources import datums
from ufz_core.sources.pois import read_pois

TABLE = pd.DataFrame(
    {
        "name": ["Café Müller", "École", "Works"],
        "category": ["food;café;bistro", "education;school", "industry"],
        "lon": [6.1, 6.2, 6.3],
        "lat": [50.7, 50.8, 50.9],
    }
)
SHAPES = GeoDataFrame(
    TABLE[["name", "category"]], geometry=shapely.points(TABLE.lon, TABLE.lat), crs=4326
)
EXPECTED = [
    ("food", "café", "bistro", 6.1, 50.7),
    ("education", "school", "school", 6.2, 50.8),
    ("industry", "industry", "industry", 6.3, 50.9),
]
CSV = TABLE.to_csv(index=False)


def rows(path, **settings):
    pois, account = read_pois(PoiSource(path=path, **settings))
    assert account.kept == len(pois)
    x, y = pois.geometry.x.round(6), pois.geometry.y.round(6)
    return list(zip(pois.category_1, pois.category_2, pois.category_3, x, y, strict=True))


@pytest.fixture
def file(tmp_path):
    def write(content, name="pois.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


CONTAINERS = {
    "a.tsv": lambda f: TABLE.to_csv(f, sep="\t", index=False),
    "a.csv.gz": lambda f: TABLE.to_csv(f, index=False),
    "a.csv.zip": lambda f: TABLE.to_csv(f, index=False),
    "A.XLSX": lambda f: TABLE.to_excel(f, index=False, startrow=2, engine="openpyxl"),
    "a.json": lambda f: TABLE.to_json(f, orient="records"),
    "a.jsonl": lambda f: TABLE.to_json(f, orient="records", lines=True),
    "a.parquet": TABLE.to_parquet,
    "geo.parquet": SHAPES.to_crs(25832).to_parquet,
    "wkt.csv": SHAPES.to_wkt().to_csv,
    "a.geojson": SHAPES.to_file,
    "a.gpkg": SHAPES.to_crs(3857).to_file,
    "a.shp": SHAPES.to_crs(25832).to_file,
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_every_container_gives_the_same_pois(tmp_path, name):
    CONTAINERS[name](tmp_path / name)
    assert rows(tmp_path / name) == EXPECTED


def test_a_folder_or_a_glob_is_one_source(tmp_path):
    TABLE[:1].to_csv(tmp_path / "a.csv")
    TABLE[1:].to_json(tmp_path / "b.json", orient="records")
    (tmp_path / "README.txt").write_text("Not data.")
    assert rows(tmp_path) == rows(tmp_path / "*") == EXPECTED


@given(
    separator=st.sampled_from([",", ";", "\t", "|"]),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    title=st.sampled_from(["", "Places of our town\n\n", "Export,,,\n"]),
    footer=st.sampled_from(["", "\n\n", "\nSource: the town\n"]),
    order=st.permutations(range(3)),
)
def test_a_table_reads_alike_however_it_was_saved(
    tmp_path_factory, separator, decimal, encoding, newline, case, title, footer, order
):
    table = TABLE.iloc[order].rename(columns=case).assign(**{case("note"): "x"})
    text = title + table.to_csv(sep=separator, decimal=decimal, index=False) + footer
    path = tmp_path_factory.mktemp("saved") / "pois.csv"
    path.write_text(text, encoding=encoding, newline=newline)
    assert rows(path) == EXPECTED


@pytest.mark.parametrize("lon", ["−6.5", "－６．５", "6.5°W", "W 6,5", "(6.5)", "6.5-"])
def test_a_coordinate_in_any_spelling(file, lon):
    assert rows(file(f"type;lon;lat\nx;{lon};50 N\n"))[0][3:] == (-6.5, 50)


def test_odd_utf8_is_not_taken_for_chinese(file):
    assert rows(file("type,lon,lat\n" + "Taë Bémé-Miçrâbî,6,50\n" * 3))[0][0] == "taë bémé-miçrâbî"


def test_amap_records(file):
    records = [
        {"id": "B1", "location": "116.4,39.9", "type": "餐饮服务;中餐厅;川菜|购物服务;超市;超市"},
        {"id": "B2", "location": "116.5,39.9", "type": [], "typecode": "060400"},
        {"id": "B3", "location": "116.6,39.9", "type": "地名地址信息;门牌信息;楼栋号"},
        {"id": "B4", "location": [], "type": "餐饮服务;中餐厅;川菜"},
    ]
    found = rows(file(json.dumps({"pois": records}), "amap.json"), crs="GCJ-02")
    assert [row[:3] for row in found] == [
        ("餐饮服务", "中餐厅", "川菜"),
        ("购物服务", "0604", "060400"),
    ]
    assert found[0][3:] == pytest.approx((116.39376, 39.8986), abs=1e-5)


def test_a_typecode_may_have_lost_its_zero(file):
    assert rows(file("经度,纬度,typecode\n116.4,39.9,50100\n"), crs="gcj02")[0][2] == "050100"


@pytest.mark.parametrize(
    ("column", "value", "levels"),
    [
        ("categories", {"primary": "coffee_shop"}, ("food", "coffee_shop", "coffee_shop")),
        ("taxonomy", {"primary": "c", "hierarchy": ["a", "b", "c", "d"]}, ("a", "b", "c")),
        ("fsq_category_labels", ["Retail > Bookstore", "X > Y"], ("retail", *["bookstore"] * 2)),
    ],
)
def test_nested_categories(tmp_path, column, value, levels):
    table = pa.table({column: [value], "geometry": [shapely.Point(6, 50).wkb]})
    pq.write_table(table, tmp_path / "places.parquet")
    assert rows(tmp_path / "places.parquet") == [(*levels, 6, 50)]


def test_city_toml_names_unusual_columns_and_exclusions(file):
    path = file("a,b,c,d\n6,50,Food,Bar\n7,50,Food,Kiosk\n")
    found = rows(path, lon="A", lat="b", category=["c", "d"], exclude="kiosk")
    assert found == [("food", "bar", "bar", 6, 50)]


def test_duplicates_go_and_neighbours_on_one_point_stay(file):
    text = "uid,name,type,lon,lat\nk1,A,x,6,50\nk1,A,x,6.1,50\nk2,B,x,6,50\n,C,x,7,50\n,c,x,7,50\n"
    pois, account = read_pois(PoiSource(path=file(text + ",D,x,7,50\n,E,x,0,0\n,F,,8,50\n")))
    assert len(pois) == 4 and "name" not in pois
    assert account.dropped == {
        "duplicate id": 1,
        "duplicate name, category and place": 1,
        "at (0, 0)": 1,
        "no category": 1,
    }


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("type,lon,lat\nx,116.4,39.9\n", "a.csv", 'in China.*crs = "GCJ-02"'),
        ("uid,tag,lng,lat\n1,x,116.4,39.9\n", "a.csv", 'crs = "BD-09"'),
        ("type,lon,lat\nx,37.7,-122.4\n", "a.csv", "axes swapped"),
        ("type,x,y\nx,551000,4180000\n", "a.csv", "metres or feet, not degrees"),
        ("名称,lon,lat\nx,6,50\n", "a.csv", "no category column.*名称"),
        ("type,lon,lat\n", "a.csv", "yields no data"),
        ("", "a.csv", "is empty"),
        (CSV[:-12], "a.csv", "cut short"),
        ("type,lon,lat\nbar, pub,6,50\n", "a.csv", "put quotes"),
        (gzip.compress(CSV.encode())[:-20], "a.csv.gz", "cut short"),
        (TABLE.to_json(orient="records")[:-20], "a.json", "cannot be read"),
        (TABLE.to_parquet()[:-20], "a.parquet", "cannot be read"),
        (b"not an extract", "a.osm.pbf", "damaged"),
    ],
    ids=range(13),
)
def test_a_bad_file_is_refused_with_its_cause(file, content, name, message):
    with pytest.raises(UfzError, match=f"{name}.*{message}"):
        rows(file(content, name))


def test_an_archive_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 10_000)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", CSV * 1000)
    with pytest.raises(UfzError, match="unpacks to more"):
        rows(tmp_path / "a.zip")


IN_CHINA = st.tuples(st.floats(100, 120), st.floats(25, 41))


@given(IN_CHINA)
def test_datums_match_a_reference(point):
    baidu = wgs84_to_bd09(Wgs84(lon=point[0], lat=point[1]))
    found = datums.bd09_to_wgs84(np.array([[baidu.lon, baidu.lat]]))
    assert found[0] == pytest.approx(point, abs=1e-7)


@given(IN_CHINA)
def test_datums_return_within_a_centimetre(point):
    wgs84 = np.array([point])
    gcj02 = datums.wgs84_to_gcj02(wgs84)
    assert datums.gcj02_to_wgs84(gcj02) == pytest.approx(wgs84, abs=1e-7)
    assert datums.bd09_to_wgs84(datums.gcj02_to_bd09(gcj02)) == pytest.approx(wgs84, abs=1e-7)


@pytest.mark.parametrize("title", ["", "Sights; a list\n\n"])
def test_a_category_that_is_made_of_column_names_is_no_header(tmp_path, title):
    rows = "category,wkt\ntourism;historic;name,POINT (6.1 50.7)\nshop;type,POINT (6.2 50.8)\n"
    (file := tmp_path / "pois.csv").write_text(title + rows)
    assert read_pois(PoiSource(path=file)).table.category_2.tolist() == ["historic", "type"]
