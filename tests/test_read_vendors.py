"""Each vendor's layout in each container, and the files that cannot be told apart from others."""

import json

import duckdb
import geopandas as gpd
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely

from ufz_core.activities import activities_of
from ufz_core.errors import UfzError
from ufz_core.settings import PoiSource, RoadSource
from ufz_core.sources.pois import read_pois
from ufz_core.sources.roads import read_roads

LAYOUTS = {
    "OpenStreetMap": (
        [
            {"osmid": 1, "amenity": "cafe", "shop": None, "type": None},
            {"osmid": 2, "amenity": None, "shop": "shoes", "type": "multipolygon"},
            {"osmid": 3, "amenity": "bench", "shop": None, "type": None},
        ],
        ["food", "retail"],
    ),
    "Overture": (
        [
            {
                "categories": {"primary": "dentist", "alternate": ["shopping", "park"]},
                "type": "place",
            },
            {"categories": {"primary": "pizza_restaurant", "alternate": None}, "type": "place"},
        ],
        ["health", "food"],
    ),
    "Foursquare": (
        [
            {
                "fsq_category_labels": ["Retail", "Dining and Drinking > Bar"],
                "unresolved_flags": None,
            },
            {"fsq_category_labels": ["Retail"], "unresolved_flags": ["duplicate", "doesnt_exist"]},
            {
                "fsq_category_labels": ["Travel and Transportation > Lodging > Hotel"],
                "unresolved_flags": None,
            },
        ],
        ["retail", "lodging"],
    ),
    "Google": (
        [
            {"types": ["point_of_interest", "school"], "business_status": "OPERATIONAL"},
            {"types": ["bank"], "business_status": "CLOSED_PERMANENTLY"},
        ],
        ["education"],
    ),
    "Yelp": (
        [
            {"categories": [{"alias": "bars", "title": "Bars"}], "is_closed": False},
            {"categories": [{"alias": "hotels", "title": "Hotels"}], "is_closed": True},
        ],
        ["food"],
    ),
    "SafeGraph": (
        [
            {"top_category": "Grocery Stores", "sub_category": None, "closed_on": None},
            {
                "top_category": "Offices of Dentists",
                "sub_category": None,
                "closed_on": "2020-01-01",
            },
        ],
        ["retail"],
    ),
    "AMap": (
        [{"tag": "烤鱼", "type": "科教文化服务;学校;小学", "typecode": "141203"}],
        ["education"],
    ),
    "Baidu": (
        [
            {
                "uid": "a",
                "detail_info": {"tag": "美食;中餐厅", "classified_poi_tag": "美食;中餐厅;川菜"},
            },
            {"uid": "b", "detail_info": {"tag": "房地产;住宅区", "classified_poi_tag": None}},
        ],
        ["food", "housing"],
    ),
    "Tencent": ([{"category": "美食:中餐厅", "type": 0, "ad_info": {"adcode": 1}}], ["food"]),
}


def as_json(cell):
    return json.dumps(cell) if isinstance(cell, dict | list) else cell


def features(records):
    return [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [r.pop("lon"), r.pop("lat")]},
            "properties": r,
        }
        for r in records
    ]


def geopackage(records, file):
    table = pd.DataFrame(records).map(as_json)
    points = gpd.points_from_xy(table.pop("lon"), table.pop("lat"), crs=4326)
    gpd.GeoDataFrame(table, geometry=points).to_file(file)


CONTAINERS = {
    "a.parquet": lambda r, f: pq.write_table(pa.Table.from_pylist(r), f),
    "api.json": lambda r, f: f.write_text(json.dumps({"ok": 1, "response": {"venues": r}})),
    "by_id.json": lambda r, f: f.write_text(json.dumps(dict(enumerate(r)))),
    "a.geojson": lambda r, f: f.write_text(
        json.dumps({"type": "FeatureCollection", "features": features(r)})
    ),
    "lines.csv": lambda r, f: f.write_text("\n".join(map(json.dumps, features(r)))),
    "python.csv": lambda r, f: pd.DataFrame(r).to_csv(f),
    "numpy.csv": lambda r, f: pa.Table.from_pylist(r).to_pandas().to_csv(f),
    "duckdb.csv": lambda r, f: duckdb.from_arrow(pa.Table.from_pylist(r)).to_csv(str(f)),
    "a.gpkg": geopackage,
}


def read(path, **settings):
    return read_pois(PoiSource(path=path, **settings))


@pytest.fixture
def file(tmp_path):
    def write(text, name="pois.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        return tmp_path / name

    return write


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("vendor", LAYOUTS)
def test_a_layout_means_the_same_in_every_container(tmp_path, vendor, container):
    records, expected = LAYOUTS[vendor]
    placed = [record | {"lon": 6 + n / 100, "lat": 50.5} for n, record in enumerate(records)]
    CONTAINERS[container](placed, tmp_path / container)
    pois, account = read(tmp_path / container)
    assert (account.columns["layout"], list(activities_of(pois))) == (vendor, expected)
    assert not account.lost


def test_two_columns_that_could_be_the_category_are_asked_about(file):
    path = file("type,category,lon,lat\nLtd,cafe,6,50\nplc,bank,7,50\n")
    with pytest.raises(UfzError, match=r"several columns.*'cafe'.*'Ltd'.*category = "):
        read(path)
    assert read(path, category="category").table.category_3.tolist() == ["cafe", "bank"]
    constant = file("type,category,lon,lat\nplace,cafe,6,50\nplace,bank,7,50\n")
    assert read(constant).table.category_3.tolist() == ["cafe", "bank"]


@pytest.mark.parametrize(
    ("column", "codes"), [("NAICS", (722511, 611110)), ("nace_code", ("56.10", "85.20"))]
)
def test_codes_of_industry(file, column, codes):
    pois, _ = read(file(f"{column},lon,lat\n{codes[0]},6,50\n{codes[1]},7,50\n"))
    assert list(activities_of(pois)) == ["food", "education"]


def test_overpass_places_ways_by_their_centres(file):
    elements = [
        {"type": "node", "id": 1, "lon": 6, "lat": 50, "tags": {"shop": "shoes"}},
        {"type": "way", "id": 1, "center": {"lon": 7, "lat": 50}, "tags": {"amenity": "school"}},
    ]
    pois, _ = read(file(json.dumps({"version": 0.6, "elements": elements}), "a.json"))
    assert list(zip(pois.category_3, pois.geometry.x, strict=True)) == [("shoes", 6), ("school", 7)]


def test_googles_viewport_is_not_its_place(file):
    corner = {"lat": 51, "lng": 7}
    place = {
        "types": ["cafe"],
        "geometry": {"location": {"lat": 50, "lng": 6}, "viewport": {"northeast": corner}},
    }
    assert read(file(json.dumps({"results": [place]}), "a.json")).table.geometry.x[0] == 6


@pytest.mark.parametrize(
    "cell",
    [
        "(41.88, -87.63)",
        "-87.63 41.88",
        "[-87.63, 41.88]",
        '{"type": "Point", "coordinates": [-87.63, 41.88]}',
        shapely.to_wkb(
            shapely.set_srid(shapely.Point(-87.63, 41.88), 4326), True, include_srid=True
        ),
        "SRID=3857;POINT (-9754926.98 5143021.59)",
    ],
)
def test_a_place_in_one_cell(file, cell):
    point = read(file(pd.DataFrame({"type": ["cafe"], "location": cell}).to_csv())).table.geometry[
        0
    ]
    assert (point.x, point.y) == pytest.approx((-87.63, 41.88), abs=1e-4)


def test_a_pair_that_fits_either_way_is_asked_about(file):
    path = file('type,location\ncafe,"48.2, 16.37"\n')
    with pytest.raises(UfzError, match="lat_first"):
        read(path)
    assert read(path, lat_first=True).table.geometry.x[0] == 16.37


@pytest.mark.parametrize(
    "page", ["", "<html>502</html>", "Not Found", '{"status": "0", "info": "QUOTA"}']
)
def test_an_error_page_is_a_gap_among_others_and_an_error_alone(file, tmp_path, page):
    bad = file(page, "1.json")
    with pytest.raises(UfzError, match=r"1\.json cannot be read"):
        read(bad)
    file('{"pois": [{"type": "cafe", "lon": 6, "lat": 50}]}', "2.json")
    pois, account = read(tmp_path)
    assert len(pois) == len(account.gaps) == 1 and "1.json" in account.gaps[0]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", ["餐饮服务", "购物服务", "学校"]),
        ("utf-8", ["餐饮服务", "购物服务", "学校"]),
        ("cp1252", ["bäckerei", "gaststätte", "bücherei"]),
    ],
)
def test_a_shapefile_that_does_not_name_its_encoding(tmp_path, encoding, words):
    points = gpd.GeoDataFrame({"type": words}, geometry=shapely.points([6, 7, 8], 50), crs=4326)
    points.to_file(tmp_path / "a.shp", encoding=encoding)
    (tmp_path / "a.cpg").unlink()
    assert read(tmp_path / "a.shp").table.category_3.tolist() == words


@pytest.mark.parametrize("name", ["a.gdb", "a.kml", "a.gml", "a.sqlite", "a.tab", "a.fgb"])
def test_whatever_gdal_reads(tmp_path, name):
    points = gpd.GeoDataFrame({"category": ["cafe"]}, geometry=[shapely.Point(6, 50)], crs=4326)
    points.to_file(tmp_path / name, driver={"a.gdb": "OpenFileGDB", "a.kml": "LIBKML"}.get(name))
    pois, _ = read(tmp_path / name)
    assert pois.category_3[0] == "cafe" and pois.geometry.x[0] == pytest.approx(6)


@pytest.mark.parametrize("highway", [["path", "tertiary"], "['path', 'tertiary']"])
def test_an_edge_of_several_roads_counts_as_the_highest(file, highway):
    line = {"type": "LineString", "coordinates": [[6, 50], [6, 51]]}
    edges = [
        {"type": "Feature", "geometry": line, "properties": {"highway": h}}
        for h in ("path", highway)
    ]
    roads, _ = read_roads(RoadSource(path=file(json.dumps({"features": edges}), "a.geojson")))
    assert roads.road_class.tolist() == ["path", "tertiary"]
