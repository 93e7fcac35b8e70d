"""Misreads that nobody foresaw stop a run, and smaller losses are told."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pyrosm
import pytest
import shapely

from ufz_core.city import load_city


@pytest.fixture
def village(home):
    """Write a city of these POIs, spread over a square kilometre."""

    def write(categories, settings="", lon=6.0):
        (folder := home / "cities" / "village").mkdir(parents=True, exist_ok=True)
        x, y = np.random.default_rng(0).uniform(0, 0.01, (2, len(categories)))
        pd.DataFrame({"category": categories, "lon": lon + x, "lat": 50 + y}).to_csv(
            folder / "pois.csv"
        )
        (folder / "city.toml").write_text(f'{settings}\n[pois]\npath = "pois.csv"\n')
        return folder

    return write


def test_a_layer_that_loses_most_of_its_rows_stops_the_run(village, ufz):
    folder = village(["cafe"] * 10 + [None] * 30)
    said = ufz("run", "village", "--select", "pois", fails=True)
    assert "loses 30 of 40 rows (no category" in said and "category =" in said
    with (folder / "city.toml").open("a") as settings:
        settings.write("accept_losses = true\n")
    assert "pois lost 30 of 40 rows: no category (30)" in ufz("run", "village", "--select", "pois")


def test_harmless_drops_stop_nothing(village, ufz):
    village(["cafe"] * 10 + ["地名地址信息"] * 30)
    assert "lost" not in ufz("run", "village", "--select", "pois")


def test_unknown_categories_stop_the_run_until_the_file_comes_back(village, ufz, warehouse):
    folder = village(["Zorp"] * 20 + ["=blik;Quux"] * 10 + ["cafe"] * 10)
    for command in (["check", "village"], ["run", "village", "--select", "zones"]):
        said = ufz(*command, fails=True)
        assert "30 of 40 POIs get no activity" in said and "'zorp' (20)" in said
    ufz("export", "village", file := folder / "mine.csv", "--table", "categories")
    table = pd.read_csv(file)
    table["activity"] = ["Industry", "worship", "retail"]
    table.to_csv(file, sep=";", index=False)

    village(
        ["Zorp"] * 20 + ["=blik;Quux"] * 10 + ["cafe"] * 10,
        'categories = "mine.csv"\n[activities]\npark = ["cafe"]',
    )
    ufz("run", "village", "--select", "zones")
    found = warehouse.read("parcel_pois", "village").groupby("category_3").activity.first()
    assert found.to_dict() == {"zorp": "industry", "quux": "worship", "cafe": "park"}


def test_check_shows_the_encoding_beside_a_sample(village, ufz):
    folder = village(["Bäckerei", "Gaststätte", "Bücherei"])
    (folder / "pois.csv").write_text((folder / "pois.csv").read_text("utf-8"), "cp1252")
    assert "encoding cp1252, which reads as: " in (said := ufz("check", "village"))
    assert "gaststätte → food" in said


def test_an_extract_as_extra_labels_is_kept_out_of_the_features(village):
    extract = pyrosm.get_data("helsinki_pbf")
    assert load_city(village(["cafe"], f"extra_labels = '{extract}'")).labelled_by_osm


@pytest.mark.parametrize("lon", [179.9, 180, -179.9])
def test_a_town_that_crosses_180_degrees(home, ufz, warehouse, lon):
    (folder := home / "cities" / "town").mkdir(parents=True)
    local, steps = f"+proj=aeqd +lon_0={lon} +lat_0=-16.8", range(-300, 301, 150)
    lines = [[(n, -300), (n, 300)] for n in steps] + [[(-300, n), (300, n)] for n in steps]
    gpd.GeoSeries(shapely.linestrings(lines), crs=local).to_crs(4326).to_file(folder / "roads.gpkg")
    shops = gpd.GeoSeries.from_xy([-220, -70, 70, 220], [70] * 4, crs=local).to_crs(4326)
    pd.DataFrame({"type": "shop", "lon": shops.x, "lat": shops.y}).to_csv(folder / "pois.csv")
    (folder / "city.toml").write_text('roads = "roads.gpkg"\npois = "pois.csv"')
    ufz("run", "town", "--select", "zones")
    zones = warehouse.read("zones", "town")
    assert zones.area_m2.tolist() == pytest.approx([140**2] * 16, rel=0.01)
    assert np.ptp(zones.total_bounds[::2]) < 0.01
    assert warehouse.read("parcel_pois", "town").parcel_id.nunique() == 4
