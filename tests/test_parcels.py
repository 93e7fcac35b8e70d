import numpy as np
import pandas as pd
import pytest
import scenes
import shapely
from hypothesis import given
from hypothesis import strategies as st

from ufz_core import checks
from ufz_core.errors import UfzError
from ufz_core.parcels.boundary import from_points, from_roads
from ufz_core.parcels.contents import assign_pois
from ufz_core.parcels.delineate import delineate
from ufz_core.parcels.labels import dominant_labels, label_shares, labelled_ground
from ufz_core.settings import ParcelSettings
from ufz_core.sources.osm.coast import sea

SQUARE = scenes.frame([shapely.box(0, 0, 1000, 1000)])
ACROSS = [(-50, 500), (1050, 500)]


def areas(roads, *cover, **settings):
    parcels = delineate(roads, SQUARE, scenes.cover(*cover), settings=ParcelSettings(**settings))
    return sorted(parcels.area_m2)


@pytest.mark.parametrize(
    ("scale", "road_class", "buffer_m"),
    [
        ("street", "residential", 5),
        ("street", "primary", 8),
        ("arterial", "primary", 40),
        ("arterial", "secondary", 20),
        ("arterial", "tertiary", 10),
    ],
)
def test_a_road_takes_its_class_width(scale, road_class, buffer_m):
    found = areas(scenes.roads(ACROSS, road_class=road_class), scale=scale)
    assert found == pytest.approx([1000 * (500 - buffer_m)] * 2, rel=1e-3)


@pytest.mark.parametrize(
    ("scale", "gap_m", "count"),
    [("arterial", 90, 3), ("arterial", 110, 2), ("street", 8, 3), ("street", 40, 2)],
)
def test_gaps_close_up_to_the_scales_limit(scale, gap_m, count):
    roads = scenes.roads(ACROSS, [(500, -50), (500, 500 - gap_m)], road_class="tertiary")
    assert len(areas(roads, scale=scale)) == count


def test_a_dead_end_takes_no_land():
    roads = scenes.roads(ACROSS, [(500, 500), (500, 300)])
    assert areas(roads) == pytest.approx([495_000] * 2, rel=1e-3)


def test_tunnels_and_minor_roads_cut_nothing():
    down = [(500, -50), (500, 1050)]
    assert len(areas(scenes.roads(ACROSS, down, tunnel=[False, True]))) == 2
    classes = ["primary", "residential"]
    assert len(areas(scenes.roads(ACROSS, down, road_class=classes), scale="arterial")) == 2


def test_the_strip_between_carriageways_is_no_parcel():
    assert len(areas(scenes.roads(ACROSS, [(-50, 518), (1050, 518)]))) == 2


def test_open_water_is_cut_out_and_a_pond_is_not():
    lake, pond = ("water", (0, 0, 1000, 200)), ("water", (100, 700, 130, 730))
    assert areas(scenes.roads(ACROSS), lake, pond) == pytest.approx([295_000, 495_000], rel=1e-3)


def test_a_grid_covers_the_area():
    assert areas(scenes.roads(ACROSS), grid_m=250) == pytest.approx([62_500] * 16)


def test_roads_that_cannot_cut_are_named():
    with pytest.raises(UfzError, match="No road is of a class"):
        areas(scenes.roads(ACROSS, road_class="path"))


def test_an_id_lasts_as_long_as_its_shape():
    def ids(*lines):
        roads = scenes.roads(*lines)
        return set(delineate(roads, SQUARE, scenes.cover(), settings=ParcelSettings()).parcel_id)

    assert len(ids(ACROSS) & ids([(500, -50), (500, 500)], ACROSS)) == 1


@given(st.integers(0, 10_000), st.sampled_from(["street", "arterial"]))
def test_random_roads_give_valid_parcels_that_do_not_overlap(seed, scale):
    rng = np.random.default_rng(seed)
    classes = rng.choice(["primary", "secondary", "tertiary"], 8)
    roads = scenes.roads(*rng.uniform(-200, 1200, (8, 3, 2)), road_class=classes)
    parcels = delineate(roads, SQUARE, scenes.cover(), settings=ParcelSettings(scale=scale))
    assert parcels.is_valid.all() and parcels.parcel_id.is_unique
    assert parcels.union_all().area == pytest.approx(parcels.area.sum())
    assert SQUARE.buffer(0.01).iloc[0].contains(parcels.union_all())


def test_overlapping_parcels_fail_their_check():
    assert checks.no_overlaps(scenes.parcels((0, 0, 10, 10), (10, 0, 20, 10))) is None
    assert "a and b" in checks.no_overlaps(scenes.parcels((0, 0, 10, 10), (5, 0, 20, 10)))


def test_the_derived_boundary_leaves_out_a_trailing_road():
    grid = [[(n, 0), (n, 3000)] for n in range(0, 3001, 150)]
    grid += [[(y, x) for x, y in line] for line in grid]
    lines = scenes.roads(*grid, [(3000, 1500), (30_000, 1500)]).to_crs(4326).geometry.to_numpy()
    area = scenes.GeoDataFrame(geometry=[from_roads(lines)], crs=4326).to_crs(scenes.CRS)
    assert area.area[0] == pytest.approx(9e6, rel=0.1)


def test_a_stray_point_does_not_stretch_the_boundary():
    points = np.random.default_rng(0).uniform([10, 50], [10.02, 50.02], (500, 2))
    area = from_points(shapely.points(np.r_[points, [[0.001, 0.001]]]))
    assert area.bounds == pytest.approx((10, 50, 10.02, 50.02), abs=0.003)


def test_the_sea_lies_right_of_a_coastline_that_stops_short():
    northwards = shapely.LineString([(10.05, 50.001), (10.05, 50.099)])
    (water,) = sea(np.array([northwards]), shapely.box(10, 50, 10.1, 50.1))
    assert water.contains(shapely.Point(10.08, 50.05))
    assert not water.contains(shapely.Point(10.02, 50.05))


def test_a_poi_in_road_space_joins_the_nearest_parcel():
    parcels = scenes.parcels((0, 0, 100, 100), (120, 0, 220, 100))
    pois = scenes.pois(*[(x, 50, "shop", None) for x in (50, 104, 115, -30)])
    placed = assign_pois(parcels, pois, scenes.frame([shapely.box(0, 0, 220, 100)]))
    assert placed.parcel_id.fillna("outside").tolist() == ["a", "a", "b", "outside"]


def labelled(*rows):
    labels = scenes.frame([shape for _, shape in rows], label=[name for name, _ in rows], fold=None)
    labels["sample"], labels["correction"], parcels = None, False, scenes.parcels((0, 0, 100, 100))
    plots = parcels.assign(site_id="a")
    shares = label_shares(parcels, labelled_ground(parcels, plots, labels, SQUARE).table)
    return pd.Series(shares.share.to_numpy(), shares.label).to_dict(), dominant_labels(shares).label


def test_the_label_is_the_class_with_most_area():
    shares, label = labelled(("x", shapely.box(0, 0, 45, 100)), ("y", shapely.box(45, 0, 75, 200)))
    assert shares == pytest.approx({"x": 0.45, "y": 0.3}) and label.tolist() == ["x"]


def test_unlabelled_ground_can_outweigh_every_class():
    _, label = labelled(("x", shapely.box(0, 0, 30, 100)), ("y", shapely.box(30, 0, 55, 100)))
    assert label.empty


def test_a_small_polygon_shows_through_a_large_one():
    shares, _ = labelled(("x", shapely.box(-50, -50, 200, 200)), ("y", shapely.box(0, 0, 60, 100)))
    assert shares == pytest.approx({"x": 0.4, "y": 0.6})


def test_a_point_labels_its_whole_parcel():
    assert labelled(("x", shapely.box(0, 0, 100, 100)), ("y", shapely.Point(5, 5)))[0] == {"y": 1}


def test_a_point_outside_the_study_area_labels_nothing():
    assert labelled(("x", shapely.box(0, 0, 100, 100)), ("y", shapely.Point(-90, 5)))[0] == {"x": 1}
    assert labelled(("x", shapely.box(0, 0, 100, 100)), ("y", shapely.Point(105, 5)))[0] == {"y": 1}


@pytest.mark.parametrize("crs", ["EPSG:3857", "EPSG:4326", "+proj=utm +zone=33 +units=ft"])
def test_areas_are_in_true_metres_in_any_crs(crs):
    layers = (layer.to_crs(crs) for layer in (scenes.roads(ACROSS), SQUARE))
    parcels = delineate(*layers, scenes.cover(), settings=ParcelSettings())
    assert parcels.area_m2.tolist() == pytest.approx([495_000] * 2, rel=1e-3)


def test_a_countrys_data_is_refused_before_its_outline_is_worked_out():
    spots = np.random.default_rng(0).uniform([0, 40], [20, 55], (1_000, 2))
    with pytest.raises(UfzError, match="over the limit of 600 km"):
        from_points(shapely.points(spots))
    with pytest.raises(UfzError, match="over the limit of 600 km"):
        from_roads(shapely.linestrings(np.stack([spots, spots + 0.01], axis=1)))
