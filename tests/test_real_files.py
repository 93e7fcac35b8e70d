"""Real cities and real samples of each format."""

import numpy as np
import pytest
import shapely
from geopandas import GeoDataFrame

from ufz_core.city import load_city
from ufz_core.errors import UfzError
from ufz_core.parcels.boundary import study_area
from ufz_core.parcels.delineate import delineate
from ufz_core.projection import to_metric
from ufz_core.settings import BikeSource, CoverSource, LabelSource, PoiSource, RoadSource
from ufz_core.sources.bikes import read_bikes
from ufz_core.sources.cover import read_land_cover
from ufz_core.sources.labels import read_labels
from ufz_core.sources.pois import read_pois
from ufz_core.sources.roads import read_roads


def box(*bounds):
    return GeoDataFrame(geometry=[shapely.box(*bounds)], crs=4326)


@pytest.mark.parametrize(
    ("name", "crs", "rows"),
    [
        ("amap_api.json", "GCJ-02", 81),
        ("amap_typecodes.csv", "GCJ-02", 84),
        ("amap_chinese_headers.xlsx", "GCJ-02", 40),
        ("beijing_three_levels.csv", None, 500),
        ("lat_before_lon_gbk.csv", "GCJ-02", 300),
        ("overture_places.parquet", None, 500),
    ],
)
def test_poi_samples(real, name, crs, rows):
    pois, account = read_pois(PoiSource(path=real / "formats" / name, crs=crs))
    assert len(pois) == account.kept == rows
    assert pois.category_3.notna().all() and (abs(pois.geometry.x) > 60).mean() > 0.95


def test_a_file_with_no_category_lists_its_columns(real):
    with pytest.raises(UfzError, match=r"no category column.*经度_84, 纬度_84, 名称"):
        read_pois(PoiSource(path=real / "formats/gbk_without_category.csv"))


def test_overture_segments(real):
    roads, account = read_roads(RoadSource(path=real / "formats/overture_segments.parquet"))
    assert account.read == 22_042 and account.dropped["not a road"] > 0
    assert {"motorway", "link", "residential"} <= set(roads.road_class)


def test_a_zipped_shapefile_with_its_own_classes(real):
    classes = {"primary": [15], "residential": [41]}
    source = RoadSource(path=real / "formats/sf_streets.zip", column="clazz", classes=classes)
    roads, account = read_roads(source)
    assert set(roads.road_class) == {*classes, "unclassified"}  # some have no class
    assert account.read == 20_527


def test_a_geofabrik_download_holds_four_layers(real):
    path, area = real / "formats/rutland-latest-free.shp.zip", box(-0.9, 52.5, -0.4, 52.8)
    pois, _ = read_pois(PoiSource(path=path), labelled_by_osm=True)
    assert {"food", "shopping"} <= set(pois.category_1) and "bench" not in set(pois.category_3)
    assert len(read_roads(RoadSource(path=path)).table) > 4_000
    assert {"building", "water"} <= set(read_land_cover(CoverSource(path=path), area).table.cover)
    assert {"residential", "green"} <= set(read_labels(LabelSource(path=path), area).table.label)


def test_ford_gobike_trips(real):
    source = BikeSource(path=real / "formats/201801-fordgobike-tripdata.csv.zip")
    hours, account = read_bikes(source, "America/Los_Angeles")
    assert account.read == hours.departures.sum() == 94_802
    assert hours.groupby(hours.hour.dt.hour).departures.sum().idxmax() in (8, 17)


def test_a_worldcover_tile_is_read_by_window(real):
    path = real / "formats/ESA_WorldCover_10m_2021_v200_N00E006_Map.tif"
    cover, _ = read_land_cover(CoverSource(path=path), box(6.70, 0.31, 6.75, 0.36))
    assert {"built_up", "trees", "water"} <= set(cover.cover)
    assert cover.total_bounds == pytest.approx([6.70, 0.31, 6.75, 0.36], abs=1e-3)


def test_baidu_pois_line_the_streets(real):
    city = load_city(real / "cities/xian")
    pois, roads = to_metric(read_pois(city.pois).table), read_roads(city.roads).table
    tree = roads.to_crs(pois.crs).sindex
    _, metres = tree.nearest(pois.geometry, return_all=False, return_distance=True)
    assert pois.source_id.is_unique and np.median(metres) < 22


def test_amap_pois_fall_on_built_up_land(real):
    city = load_city(real / "cities/yuen_long")
    pois = read_pois(city.pois).table
    cells = read_labels(LabelSource(path=city.labels.path), box(*pois.total_bounds)).table
    codes = pois.sjoin(cells, predicate="within").label.astype(int)
    assert codes[codes > 0].between(1, 54).mean() >= 0.96


@pytest.mark.parametrize(
    ("name", "wet", "dry"),
    [
        ("vancouver", [(-123.118, 49.2705), (-123.107, 49.2735)], (-123.09, 49.2045)),
        ("baltimore", [(-76.608, 39.2835), (-76.585, 39.273)], (-76.58, 39.2895)),
    ],
)
def test_no_parcel_lies_in_the_sea(real, name, wet, dry):
    city = load_city(real / "cities" / name)
    roads = read_roads(city.roads).table
    boundary = study_area(None, roads)
    cover = read_land_cover(city.land_cover, boundary).table
    land = delineate(roads, boundary, cover, settings=city.parcels).to_crs(4326).union_all()
    assert shapely.contains_xy(boundary.union_all(), wet).all()
    assert not shapely.contains_xy(land, wet).any() and shapely.contains_xy(land, *dry)
