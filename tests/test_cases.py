"""The small cities under `cases/`, each in the shape of a real file that was once misread."""

import pytest

from ufz_core import tables
from ufz_core.activities import activities_of
from ufz_core.city import load_city
from ufz_core.errors import UfzError
from ufz_core.parcels.boundary import study_area
from ufz_core.parcels.delineate import delineate
from ufz_core.settings import Source
from ufz_core.sources.outlines import read_outline
from ufz_core.sources.pois import read_pois
from ufz_core.sources.roads import read_roads

SIX = "food education services park retail lodging"
OSMNX = "food education food retail lodging office hospital"
CHINESE = "food retail education hospital housing"


def pois_of(real, case):
    name, _, file = case.partition("/")
    source = load_city(real / "cases" / name).pois
    return read_pois(source.model_copy(update={"path": real / "cases" / case}) if file else source)


@pytest.mark.parametrize(
    ("case", "activities"),
    [
        ("geojson-no-name", SIX),
        ("geojson-no-name/pois.geojsonl", SIX),
        ("osmnx-tag-columns", OSMNX),
        ("osmnx-type-column", OSMNX),
        ("overture-places-geojson", "food health education retail lodging park"),
        ("amap-tag", "food food education retail"),
        ("amap-quota-page", "food"),
        ("baidu-mixed-tags", "food housing housing"),
        ("safegraph-naics", "food food health worship retail retail"),
        ("yelp-closed", "food food worship lodging"),
        ("json-envelopes", SIX),
        ("json-envelopes/google_new.json", SIX),
        ("json-envelopes/yelp_api.json", SIX),
        ("geoarrow", "food"),
        ("postgis-hex-wkb", SIX),
        ("gdb-kml", SIX),
        ("gdb-kml/pois.kml", SIX),
        ("gbk-shapefile-no-cpg", CHINESE),
        ("gbk-shapefile-no-cpg/utf8.shp", CHINESE),
        ("location-lat-first", SIX),
    ],
)
def test_pois(real, case, activities):
    pois, account = pois_of(real, case)
    assert list(activities_of(pois)) == activities.split() and not account.lost


def test_what_else_the_poi_cases_show(real):
    assert "DAILY_QUERY_OVER_LIMIT" in pois_of(real, "amap-quota-page").account.gaps[0]
    assert pois_of(real, "yelp-closed").account.dropped == {"closed": 2}
    assert pois_of(real, "location-lat-first").table.geometry.x[0] == -87.63
    assert pois_of(real, "postgis-hex-wkb").table.geometry[0].coords[0] == (6.08, 50.77)
    assert (
        len(read_outline(Source(path=real / "cases/geojson-no-name/boundary.geojson")).table) == 1
    )
    with pytest.raises(UfzError, match="header is missing"):
        pois_of(real, "no-header")


def test_foursquare(real):
    pois, account = pois_of(real, "foursquare")
    found = activities_of(pois)
    assert found[0] == "retail" and found[3] == "education" and "park" not in found
    assert pois.category_2[0] == "retail" and account.dropped == {"closed": 1}


@pytest.mark.parametrize(("case", "word"), [("csv-cp949", "음식"), ("csv-shift-jis", "小学校")])
def test_korean_and_japanese(real, case, word):
    pois, _ = pois_of(real, case)
    assert len(pois) == 24 and pois.category_3[0] == word


@pytest.mark.parametrize(
    ("case", "tunnels", "parcels"),
    [
        ("osmnx-edge-lists-geojson", 0, 16),
        ("overture-tunnels-gpkg", 8, 9),
        ("near-antimeridian", 0, 16),
    ],
)
def test_roads(real, case, tunnels, parcels):
    city = load_city(real / "cases" / case)
    roads = read_roads(city.roads).table
    area, cover = study_area(None, roads), tables.empty("land_cover")
    assert (len(roads), roads.tunnel.sum()) == (40, tunnels)
    assert len(delineate(roads, area, cover, settings=city.parcels)) == parcels


def test_main_roads_of_an_unknown_class_are_named(real):
    with pytest.raises(UfzError, match=r"'A Road' \(8\).*roads.classes"):
        read_roads(load_city(real / "cases/roads-partly-known-classes").roads)


def test_few_skewed_labels(real, home, monkeypatch, ufz, warehouse):
    monkeypatch.setenv("UFZ_CITIES", str(real / "cases"))
    ufz("run", "few-skewed-labels", "--select", "zones")
    zones, buildings = (
        warehouse.read(name, "few-skewed-labels") for name in ("zones", "buildings")
    )
    houses = zones[zones.label.isna() & zones.parcel_id.isin(buildings.parcel_id)]
    assert houses.function.tolist() == ["residential"] * 58
