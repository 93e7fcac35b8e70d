import numpy as np
import pytest
import rasterio
import scenes
import shapely

from ufz_core import tables
from ufz_core.cover.objects import cover_objects
from ufz_core.errors import UfzError
from ufz_core.features.built import place_buildings
from ufz_core.features.describe import Layers, describe
from ufz_core.parcels.plots import make_plots
from ufz_core.settings import BuildingSource, CoverSource
from ufz_core.sources.cover import read_land_cover
from ufz_core.sources.formats import raster as rasters

AREA = scenes.frame([shapely.box(0, 0, 100, 100)]).to_crs(4326)
BOXES = [shapely.box(n, 0, n + 10, 10) for n in (0, 20, 40)]
PARCELS = scenes.parcels((0, 0, 45, 100), (55, 0, 100, 100))


@pytest.fixture
def saved(tmp_path):
    def save(shapes, name="layer.gpkg", **columns):
        scenes.frame(shapes, **columns).to_file(tmp_path / name)
        return tmp_path / name

    return save


def raster(path, cells, colours=None, **tags):
    transform = rasterio.Affine(10, 0, scenes.ORIGIN[0], 0, -10, scenes.ORIGIN[1] + 100)
    height, width = cells.shape
    profile = dict(count=1, dtype=cells.dtype, crs=scenes.CRS, transform=transform, nodata=0)
    with rasterio.open(path, "w", height=height, width=width, **profile) as target:
        target.write(cells, 1)
        target.update_tags(**tags)
        if colours:
            target.write_colormap(1, colours)
    return path


def test_a_repair_keeps_areas_and_drops_lines(saved):
    bow_tie = shapely.Polygon([(0, 0), (10, 10), (10, 0), (0, 10)])
    flat = shapely.Polygon([(0, 0), (0, 0), (5, 0), (0, 0)])
    cover, account = read_land_cover(CoverSource(path=saved([bow_tie, flat], cover="Tree")), AREA)
    assert cover.to_crs(scenes.CRS).area.tolist() == pytest.approx([50], rel=1e-3)
    assert cover.cover.tolist() == ["trees"] and account.dropped == {"no area": 1}


def areas(cover):
    return cover.to_crs(scenes.CRS).area.groupby(cover.cover).sum().round().to_dict()


def form(cover):
    plots = make_plots(PARCELS, tables.empty("land_use"), cover, tables.empty("roads"))
    features = describe(
        PARCELS, plots, Layers(buildings=place_buildings(PARCELS, cover), land_cover=cover)
    )
    return features.groupby(plots.parcel_id.array).first()


@pytest.mark.parametrize(
    ("name", "evidence"),
    [
        ("ESA_WorldCover_10m.tif", {}),
        ("a.tif", {"title": "ESA WorldCover product"}),
        ("a.tif", {"colours": {10: (0, 100, 0), 50: (250, 0, 0), 80: (0, 100, 200)}}),
    ],
)
def test_worldcover_is_known_on_evidence_and_read_where_the_city_is(tmp_path, name, evidence):
    cells = np.full((10, 1000), 80, dtype="uint8")
    cells[:, :20] = 10
    cells[:4, :5] = 50
    cover, _ = read_land_cover(CoverSource(path=raster(tmp_path / name, cells, **evidence)), AREA)
    assert set(cover.cover) == {"built_up", "trees"} and areas(cover)["built_up"] == 2000


def test_codes_alone_choose_no_legend(tmp_path):
    cells = np.full((10, 10), 80, dtype="uint8")
    path = raster(tmp_path / "a.tif", cells)
    with pytest.raises(UfzError, match=r"80.*legend.*land_cover.classes"):
        read_land_cover(CoverSource(path=path), AREA)
    named = CoverSource(path=raster(tmp_path / "GlobeLand30.tif", cells))
    for source in [named, CoverSource(path=path, classes={"building": [80]})]:
        assert areas(read_land_cover(source, AREA).table) == {"built_up": 10_000}


def test_built_up_ground_is_cut_to_each_parcel():
    cover = scenes.cover(("built_up", (0, 0, 100, 30)), ("built_up", (0, 30, 100, 80)))
    assert place_buildings(PARCELS, cover).empty
    assert form(cover).built_up_cover_parcel.between(0.5, 1).all()
    objects = cover_objects(PARCELS, cover, tolerance_m=0.5)
    assert objects.area_m2[objects.cover == "building"].tolist() == pytest.approx([3600, 3600])


def test_footprints_overrule_built_up_ground():
    cover = scenes.cover(("built_up", (0, 0, 100, 100)), ("building", (0, 0, 45, 10)))
    assert form(cover).coverage_parcel.tolist() == pytest.approx([0.1, 0])
    assert (cover_objects(PARCELS, cover, tolerance_m=0.5).cover == "building").sum() == 1


def test_a_sliver_is_no_building_and_coverage_stops_at_the_whole():
    cover = scenes.cover(("building", (-20, 0, 50, 100)), ("building", (60, 0, 70, 1e-9)))
    assert len(place_buildings(PARCELS, cover)) == 1 and form(cover).coverage_parcel.tolist() == [
        1,
        0,
    ]


@pytest.mark.parametrize(
    ("columns", "settings", "kinds", "heights"),
    [
        ({"confidence": 0.8}, {}, "- - -", [0, 0, 0]),
        ({"height": [-1, 7.5, None], "num_floors": [None, 9, 2]}, {}, "- - -", [0, 7.5, 6]),
        ({"height": ["12 m", "100 ft", "tall"]}, {}, "- - -", [12, 30.48, 0]),
        (
            {"class": ["office", None, None], "subtype": ["commercial", "civic", None]},
            {},
            "office civic -",
            [0] * 3,
        ),
        ({"h": 4, "u": "House"}, {"height": "h", "use": "u"}, "house house house", [4] * 3),
        ({"is_underground": [True, False, False]}, {}, "- -", [0, 0]),
    ],
)
def test_footprints_keep_their_height_and_use(saved, columns, settings, kinds, heights):
    source = BuildingSource(path=saved(BOXES, **columns), **settings)
    cover, _ = read_land_cover(None, AREA, source)
    assert set(cover.cover) == {"building"} and cover.kind.fillna("-").tolist() == kinds.split()
    assert cover.height_m.fillna(0).tolist() == pytest.approx(heights)


def test_nearby_footprints_replace_the_buildings_of_the_land_cover(saved):
    source = CoverSource(path=saved(BOXES, cover=["building", "building", "grass"]))
    shapes = [shapely.box(0, 50, 5, 55), shapely.box(9000, 0, 9010, 10)]
    cover, account = read_land_cover(source, AREA, BuildingSource(path=saved(shapes, "b.gpkg")))
    assert areas(cover) == {"building": 25, "grass": 100} and account.kept == 2


@pytest.mark.parametrize(
    ("shape", "message"),
    [(shapely.box(90_000, 0, 90_010, 10), "does not overlap"), (shapely.Point(5, 5), "no polygon")],
)
def test_land_cover_does_not_hide_a_useless_buildings_file(saved, shape, message):
    source = CoverSource(path=saved(BOXES, cover="grass"))
    with pytest.raises(UfzError, match=message):
        read_land_cover(source, AREA, BuildingSource(path=saved([shape], "b.gpkg")))


@pytest.mark.parametrize(("rows", "wet"), [(range(50, 500, 50), False), ([10, 25], True)])
def test_water_is_land_where_houses_stand_away_from_its_shore(saved, rows, wet):
    houses = [shapely.box(x, y, x + 8, y + 8) for x in range(50, 500, 50) for y in rows]
    classes = ["water"] + ["building"] * len(houses)
    source = CoverSource(path=saved([shapely.box(0, 0, 2000, 550), *houses], cover=classes))
    cover, account = read_land_cover(source, AREA)
    water = cover[cover.cover == "water"].to_crs(scenes.CRS).union_all()
    assert shapely.contains_xy(
        water, scenes.ORIGIN + np.array([[280, 40], [1500, 280]])
    ).tolist() == [wet, True]
    assert bool(account.remarks) != wet


def test_a_raster_with_too_many_cells_or_patches_is_coarsened(tmp_path, monkeypatch):
    cells = np.where(np.arange(10) < 6, 1, 2).astype("uint8")[None].repeat(10, axis=0)
    cells[1::3, 1:5:3] = 2
    source = CoverSource(
        path=raster(tmp_path / "a.tif", cells), classes={"trees": [1], "grass": [2]}
    )
    assert areas(read_land_cover(source, AREA).table) == {"trees": 5_400, "grass": 4_600}
    monkeypatch.setattr(rasters, "_MOST_PATCHES", 3)
    cover, account = read_land_cover(source, AREA)
    assert len(cover) <= 3 and "2 × 2" in account.remarks[0]
    monkeypatch.undo()
    monkeypatch.setattr(rasters, "_MOST_CELLS", 30)
    assert "one cell in 2 × 2" in read_land_cover(source, AREA).account.remarks[0]
