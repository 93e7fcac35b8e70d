import bz2
import gzip
import shutil

import numpy as np
import osmium
import pandas as pd
import pyrosm
import pytest
import shapely
from geopandas import GeoDataFrame

from ufz_core.errors import UfzError
from ufz_core.parcels.boundary import study_area
from ufz_core.projection import to_metric
from ufz_core.settings import BuildingSource, CoverSource, LabelSource, PoiSource, RoadSource
from ufz_core.sources.account import Account
from ufz_core.sources.cover import read_land_cover
from ufz_core.sources.labels import read_labels
from ufz_core.sources.osm import layers, tags
from ufz_core.sources.osm.extract import read_extract
from ufz_core.sources.pois import read_pois
from ufz_core.sources.roads import read_roads

DEGREES_PER_M = 1 / 111_000  # near the equator
AREA = GeoDataFrame(geometry=[shapely.box(10, 1, 10.02, 1.02)], crs=4326)


def ring(x0, y0, x1, y1):
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)]


def degrees(x, y):
    return 10 + x * DEGREES_PER_M, 1 + y * DEGREES_PER_M


def parsed(words):
    return dict(word.split("=") for word in words.split())


def xml(*objects, missing=()):
    """Each object is its tags and a point, a line, or the roles of ways by their position.

    The nodes come last, as they do from Overpass.
    """
    nodes, elements = {}, []
    for n, (words, shape) in enumerate(objects, 1):
        body = "".join(f'<tag k="{k}" v="{v}"/>' for k, v in parsed(words).items())
        if isinstance(shape, tuple):
            x, y = degrees(*shape)
            elements.append(f'<node id="{10**6 + n}" lon="{x}" lat="{y}">{body}</node>')
        elif isinstance(shape, list):
            body += "".join(f'<nd ref="{nodes.setdefault(p, len(nodes) + 1)}"/>' for p in shape)
            elements.append(f'<way id="{n}">{body}</way>')
        else:
            body += "".join(f'<member type="way" ref="{w}" role="{r}"/>' for w, r in shape.items())
            elements.append(f'<relation id="{n}">{body}</relation>')
    for point, n in reversed(nodes.items()):
        if point not in missing:
            elements.append('<node id="{}" lon="{}" lat="{}"/>'.format(n, *degrees(*point)))
    return f'<osm version="0.6">{"".join(elements)}</osm>'.encode()


@pytest.fixture
def osm(tmp_path):
    def save(*objects, **options):
        (tmp_path / "map.osm").write_bytes(xml(*objects, **options))
        return tmp_path / "map.osm"

    return save


def cover_of(path):
    return read_land_cover(CoverSource(path=path), AREA).table


def is_wet(path, x, y):
    cover = cover_of(path)
    return cover[cover.cover == "water"].contains(shapely.Point(degrees(x, y))).any()


LOOP = ("highway=residential", ring(0, 0, 400, 400))
PARK = ("leisure=park", ring(10, 10, 390, 390))
YARD = ring(100, 100, 300, 300)


@pytest.mark.parametrize("name", ["a.osm", "A.OSM", "a.osm.gz", "a.osm.bz2", "a.osm.pbf"])
def test_each_container_holds_four_layers(osm, tmp_path, name):
    plain = osm(LOOP, PARK, ("amenity=cafe", (5, 5)), ("building=house building:levels=2", YARD))
    path = tmp_path / name
    if path.suffix == ".pbf":
        with osmium.SimpleWriter(path) as writer:
            osmium.apply(plain, writer)
    else:
        pack = {".gz": gzip.compress, ".bz2": bz2.compress}.get(path.suffix, bytes)
        path.write_bytes(pack(plain.read_bytes()))
    assert set(read_pois(PoiSource(path=path)).table.category_3) == {"cafe", "park"}
    assert read_roads(RoadSource(path=path)).table.is_closed.tolist() == [True]
    assert read_labels(LabelSource(path=path), AREA).table.label.tolist() == ["green"]
    assert cover_of(path).set_index("cover").height_m.dropna().to_dict() == {"building": 6}


def test_xml_that_is_cut_short_is_refused(osm):
    path = osm(LOOP)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(UfzError, match="cut short"):
        read_roads(RoadSource(path=path))


def test_geofabriks_geopackage(tmp_path):
    (tmp_path / "in").mkdir()
    for layer, code, fclass, shape in [
        ("pois", 2303, "cafe", shapely.Point(10, 1)),
        ("roads", 5122, "residential", shapely.LineString([(10, 1), (10.01, 1)])),
    ]:
        rows = GeoDataFrame(
            dict(osm_id=["1"], code=code, fclass=fclass), geometry=[shape], crs=4326
        )
        rows.to_file(tmp_path / "in/x.gpkg", layer=f"gis_osm_{layer}_free")
    path = shutil.make_archive(tmp_path / "x-latest-free.gpkg", "zip", tmp_path / "in")
    assert read_pois(PoiSource(path=path)).table.category_3.tolist() == ["cafe"]
    assert read_roads(RoadSource(path=path)).table.road_class.tolist() == ["residential"]


def test_missing_nodes_break_a_street_but_not_an_outline(osm):
    street = ("highway=residential", [(x, 0) for x in range(0, 500, 100)])
    path = osm(street, ("landuse=forest", YARD), missing=[(200, 0), YARD[0]])
    objects = to_metric(read_extract(path))
    assert objects.length[0] == pytest.approx(200, rel=0.01)
    assert objects.area[1] == pytest.approx(20_000, rel=0.01)


def test_a_lake_keeps_its_island_which_never_passes_for_the_lake(osm):
    shore, lake = ring(0, 0, 400, 400), "type=multipolygon natural=water"
    ways = [("", shore[:3]), ("", shore[2:]), ("", YARD)]
    path = osm(*ways, (lake, {1: "outer", 2: "outer", 3: "inner"}))
    assert is_wet(path, 50, 50) and not is_wet(path, 200, 200)
    assert cover_of(osm(*ways, (lake, {99: "outer", 3: "inner"}))).empty


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("landuse=reservoir", ["water"]),
        ("natural=water layer=-1", ["water"]),
        ("landuse=reservoir covered=yes", []),
        ("natural=water tunnel=culvert", []),
        ("natural=water intermittent=yes", []),
        ("natural=water intermittent=no", ["water"]),
        ("landuse=basin basin=detention", []),
        ("leisure=garden indoor=yes", []),
        ("building=parking location=underground", []),
        ("building=train_station layer=-1", []),
        ("building=train_station layer=-1 building:levels=2", ["building"]),
        ("building=house layer=-1", ["building"]),
        ("building=roof covered=yes", ["building"]),
    ],
)
def test_only_what_lies_in_the_open_is_cover(osm, words, expected):
    assert cover_of(osm(LOOP, (words, YARD))).cover.tolist() == expected


@pytest.mark.parametrize(
    ("words", "tunnel"),
    [
        ("indoor=yes level=-1", []),
        ("location=underground", [True]),
        ("tunnel=yes", [True]),
        ("level=-1", [True]),
        ("covered=yes layer=-1", [True]),
        ("covered=arcade", [False]),
        ("tunnel=building_passage", [False]),
        ("access=private layer=-1", [False]),
    ],
)
def test_only_ways_in_the_open_are_streets(osm, words, tunnel):
    path = osm(LOOP, (f"highway=pedestrian {words}", [(0, 200), (400, 200)]))
    assert read_roads(RoadSource(path=path)).table.tunnel.tolist() == [False, *tunnel]


def test_what_is_a_place():
    places = """leisure=garden, amenity=school access=private, leisure=golf_course access=private,
    power=substation, shop=bakery location=underground indoor=yes, amenity=parking,
    leisure=swimming_pool indoor=yes, shop=kiosk location=kiosk""".split(",")
    others = """leisure=garden access=private, leisure=garden garden:type=residential,
    leisure=swimming_pool access=private, power=substation substation=minor_distribution,
    amenity=school disused=yes, amenity=parking parking=underground, amenity=bench""".split(",")
    found = tags.categories(pd.DataFrame(map(parsed, places + others)))
    assert found.notna().tolist() == [True] * len(places) + [False] * len(others)


def test_tag_columns_may_be_of_any_type():
    frame = pd.DataFrame({"amenity": pd.Categorical(["cafe"] * 3), "shop": float("nan")}, [7, 7, 8])
    frame = frame.assign(disused=[True, False, None], level=[[0, 1], 2.0, None])
    assert tags.categories(frame).notna().tolist() == [False, True, True]


def test_an_extract_need_not_have_pois_cover_or_labels(osm):
    path = osm(LOOP)
    assert layers.pois(PoiSource(path=path), Account(), labelled=True)[0].frame.empty
    assert cover_of(path).empty and read_labels(LabelSource(path=path), AREA).table.empty


def test_an_extract_can_give_the_buildings_alone(osm):
    path = osm(PARK, ("building=house", YARD), ("building=yes location=underground", YARD))
    assert read_land_cover(None, AREA, BuildingSource(path=path)).table.kind.tolist() == ["house"]


def grid(words):
    lines = [[(n, 0), (n, 900)] for n in range(0, 901, 150)]
    return [(words, line) for line in lines] + [(words, [p[::-1] for p in li]) for li in lines]


def test_an_extract_of_streets_alone_gives_parcels(osm, ufz, warehouse):
    ufz("add", "town", osm(*grid("highway=residential")))
    ufz("run", "town", "--select", "parcels")
    assert len(warehouse.read("parcels", "town")) >= 36


def test_a_sea_that_holds_a_town_is_land_there(osm):
    northwards = ("natural=coastline", [(-100, -3000), (-100, 3000)])
    path = osm(northwards, *grid("highway=residential"))
    assert not is_wet(path, 375, 375) and not is_wet(path, 0, 450) and is_wet(path, 1500, 450)


def test_bridges_and_a_causeway_leave_a_lake_wet(osm):
    lake = ("natural=water", ring(-100, -100, 1000, 1000))
    causeway = ("highway=primary", [(-100, 500), (1000, 500)])
    assert is_wet(osm(lake, causeway, *grid("highway=residential bridge=yes")), 375, 520)
    assert cover_of(osm(lake, *grid("highway=residential"))).empty


def test_an_object_that_gives_a_label_gives_no_feature():
    path = pyrosm.get_data("helsinki_pbf")
    area = GeoDataFrame(geometry=[shapely.box(24.9, 60.1, 25, 60.2)], crs=4326)
    labels = set(read_labels(LabelSource(path=path), area).table.geometry.to_wkb())

    def leaks(**options):
        cover = read_land_cover(CoverSource(path=path), area, **options).table
        pois = read_pois(PoiSource(path=path), **options).table
        parks = pois.source_id[pois.category_3 == "park"].str.startswith("way").sum()
        return cover[cover.cover != "building"].geometry.to_wkb().isin(labels).sum(), parks

    assert min(leaks()) > 5
    assert leaks(labelled_by_osm=True) == (0, 0)


@pytest.mark.parametrize(("stated", "mapped"), [(0.02, 0.02), (0.005, 0.024), (None, 0.024)])
def test_the_study_area_ends_where_the_extract_was_cut(tmp_path, stated, mapped):
    """Streets run 0.004° beyond the cut. A box that most of them miss is not that of the file."""
    header = osmium.io.Header()
    if stated:
        header.add_box(osmium.osm.Box(10, 50, 10 + stated, 50 + stated))
    ends = [
        [(10 + x, 50 + y) for x, y in ((along, step), (along + 0.007, step))]
        for step in np.arange(0.001, 0.02, 0.001)
        for along in (0.003, 0.01, 0.017)
    ]
    with osmium.SimpleWriter(file := tmp_path / "cut.osm.pbf", header=header) as writer:
        for number, place in enumerate((place for pair in ends for place in pair), 1):
            writer.add_node(osmium.osm.mutable.Node(id=number, location=place))
        for way in range(1, len(ends) + 1):
            street = dict(nodes=[2 * way - 1, 2 * way], tags={"highway": "residential"})
            writer.add_way(osmium.osm.mutable.Way(id=way, **street))
    area = study_area(None, read_roads(source := RoadSource(path=file)).table, source)
    assert area.total_bounds[2] == pytest.approx(10 + mapped, abs=0.001)
