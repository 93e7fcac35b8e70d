"""A boundary by name, a town cut from a region, and totals by area."""

import geopandas as gpd
import pytest
import scenes
import shapely
from test_read_osm import degrees, ring, xml

from ufz_core.city import City
from ufz_core.errors import UfzError
from ufz_core.projection import to_metric
from ufz_core.settings import AreaSource, BoundarySource
from ufz_core.sources.cover import read_land_cover
from ufz_core.sources.osm import layers
from ufz_core.sources.outlines import read_areas, read_outline
from ufz_core.sources.pois import read_pois
from ufz_core.sources.roads import read_roads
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


def test_a_town_is_cut_from_its_region(tmp_path):
    forest, far = ring(-9000, -9000, 9000, 9000), ring(20_000, 0, 21_000, 1000)
    # The coast leaves the town's surroundings, and comes back as another way.
    coast = [(1500, -30_000), (1500, 5000), (1500, 8000), (-1000, 8000), (-1000, -30_000)]
    objects = [
        ("highway=residential", ring(0, 0, 400, 400)),
        *[("", forest[n : n + 2]) for n in range(4)],
        ("highway=primary", far),
        ("type=multipolygon landuse=forest", dict.fromkeys([2, 3, 4, 5], "outer")),
        ("type=multipolygon natural=water", {6: "outer"}),
        ("landuse=meadow", ring(-8000, -8000, 8000, 8000)),
        *[("natural=coastline", coast[n : n + 2]) for n in range(4)],
        ("amenity=cafe", (100, 100)),
        ("amenity=bar", far[0]),
        border("Town", 8, 1),
    ]
    (file := tmp_path / "region.osm").write_bytes(xml(*objects))
    city = City.model_validate(dict(name="town", osm=file, boundary={"name": "Town"}))
    parses = layers._parsed.cache_info().misses
    assert list(read_roads(city.roads).table.road_class) == ["residential"]
    assert list(read_pois(city.pois).table.category_3) == ["cafe"]
    cover = read_land_cover(city.land_cover, read_outline(city.boundary).table).table
    assert layers._parsed.cache_info().misses == parses + 1

    def at(x):
        return set(cover.cover[cover.contains(shapely.Point(degrees(x, 200)))])

    assert at(200) == {"trees", "grass"} and at(20_500) == set()
    assert "water" in at(1800) & at(-1200)

    gpd.GeoSeries([shapely.box(20, 5, 21, 6)], crs=4326).to_file(away := tmp_path / "away.gpkg")
    with pytest.raises(UfzError, match="does not overlap the study area"):
        read_roads(City.model_validate(dict(name="town", osm=file, boundary=away)).roads)


def test_the_sea_reaches_a_boundary_far_from_the_shore(tmp_path):
    island, waters = ring(0, 0, 400, 400), ring(-9000, -9000, 9000, 9000)
    objects = [("", waters), ("natural=coastline", island), ("highway=residential", island)]
    (file := tmp_path / "isle.osm").write_bytes(xml(*objects, border("Isle", 2, 1)))
    city = City.model_validate(dict(name="isle", osm=file, boundary={"name": "Isle"}))
    boundary = read_outline(city.boundary).table
    land = to_metric(
        boundary.overlay(read_land_cover(city.land_cover, boundary).table, "difference")
    )
    assert land.area.sum() == pytest.approx(400**2, rel=0.01)
