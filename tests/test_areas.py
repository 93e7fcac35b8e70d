"""A boundary by name, and totals by area."""

import geopandas as gpd
import pytest
import scenes
import shapely
from test_read_osm import degrees, ring, xml

from ufz_core.errors import UfzError
from ufz_core.geometry import to_metric
from ufz_core.settings import AreaSource, BoundarySource
from ufz_core.sources.outlines import read_areas, read_outline
from ufz_core.zoning.totals import area_totals

TOWN, WEST, EAST = ring(0, 0, 2000, 1000), ring(0, 0, 1000, 1000), ring(1000, 0, 2000, 1000)


def border(name, level, *ways, inner=(), more=""):
    words = f"type=boundary boundary=administrative admin_level={level} name={name} {more}"
    return words, dict.fromkeys(ways, "outer") | dict.fromkeys(inner, "inner")


@pytest.fixture
def extract(tmp_path):
    ways = [TOWN[:3], TOWN[2:], ring(100, 100, 600, 500), WEST, EAST, ring(500, 500, 3000, 3000)]
    borders = [
        border("Köln", 8, 1, 2, inner=[3], more="name:en=Cologne"),
        border("West", 9, 4),
        border("Twin", 9, 5),
        border("Twin", 10, 3),
        border("Islands", 9, 3, 99),
        border("Open", 6, 1),
        border("Clipped", 6, 6),
    ]
    file = tmp_path / "region.osm"
    file.write_bytes(xml(*[("", way) for way in ways], *borders, missing=[(3000, 3000)]))
    return file


def hectares(path, name):
    return to_metric(read_outline(BoundarySource(path=path, name=name)).table).area.sum() / 1e4


@pytest.mark.parametrize(("name", "size"), [("köln", 180), ("Cologne", 180), ("relation/9", 100)])
def test_a_boundary_by_name(extract, name, size):
    assert hectares(extract, name) == pytest.approx(size, rel=0.01)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Koln", r"one of: Köln \(level 8"),
        (None, "needs the name"),
        ("Twin", "level 9, relation/9.*level 10, relation/10"),
        *[(cut, "only part of the outline") for cut in ("Islands", "Open", "Clipped")],
    ],
)
def test_a_doubtful_name_gives_no_boundary(extract, name, message):
    with pytest.raises(UfzError, match=message):
        hectares(extract, name)


def test_areas_from_an_extract(extract):
    town = read_outline(BoundarySource(path=extract, name="Köln")).table
    town = town.set_geometry(town.envelope)
    areas, account = read_areas(AreaSource(path=extract), town)
    assert list(areas["area"]) == ["Twin", "West"]
    assert account.lost == {"cut by the extract": 1} and "Islands" in account.remarks[-1]
    assert list(read_areas(AreaSource(path=extract, level=8), town).table["area"]) == ["Köln"]
    with pytest.raises(UfzError, match="no whole administrative area of level 6"):
        read_areas(AreaSource(path=extract, level=6), town)


def test_a_boundary_and_areas_from_a_file(tmp_path):
    far = ring(9000, 0, 9500, 1000)
    shapes = [shapely.Polygon([degrees(*p) for p in corners]) for corners in (TOWN, EAST, far)]
    wards = gpd.GeoDataFrame({"Name": list("abb"), "code": [1, 2, 3]}, geometry=shapes, crs=4326)
    wards.to_file(file := tmp_path / "wards.gpkg")
    assert [hectares(file, name) for name in "A3"] == pytest.approx([200, 50], rel=0.01)
    for name, message in {"b": "b, 2; b, 3", "c": "one of: a; b"}.items():
        with pytest.raises(UfzError, match=message):
            hectares(file, name)
    areas = read_areas(AreaSource(path=file, column="code"), wards[:1]).table
    assert list(areas["area"]) == ["1", "2"]


def test_a_plot_is_divided_among_the_areas_that_it_lies_in():
    plots = [shapely.box(0, 0, 300, 100), shapely.box(0, 100, 100, 400)]
    halves = [shapely.box(0, 0, 100, 500), shapely.box(100, 0, 200, 500)]
    zones, areas = scenes.frame(plots, function=["a", "b"]), scenes.frame(halves, area=["w", "e"])
    totals = area_totals(zones, areas.to_crs(4326)).round(3).to_numpy().tolist()
    assert totals == [["e", "a", 1, 1], ["w", "b", 3, 0.75], ["w", "a", 1, 0.25]]
