"""A user's own scheme of functions, and their further data."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
import scenes
import shapely
from towns import add_settings, replace_setting

from ufz_core import tables
from ufz_core.errors import UfzError
from ufz_core.features.extras import extra_features
from ufz_core.parcels.plots import make_plots
from ufz_core.report.colours import USUAL, colours_of, scheme_colours
from ufz_core.settings import ExtraSource, FunctionSettings

SCHEME = """
[functions]
"居住" = {}
"商业" = {}
"工业" = {}
"公共服务" = "public"
"科教文化" = { activities = ["education"], categories = "library", colour = "#e377c2" }
"绿地" = {}
"""


def test_a_scheme_needs_no_labels(town, warehouse, ufz):
    replace_setting(town, 'labels = "labels.parquet"', "")
    ufz("run", "town", "--select", "plot_functions")
    before = warehouse.read("plot_functions", "town").predicted
    add_settings(town, SCHEME)
    ufz("run", "town", "--select", "plot_functions")
    after = warehouse.read("plot_functions", "town").predicted
    assert (after[before == "residential"] == "居住").mean() > 0.98 and "residential" not in set(
        after
    )
    assert {"公共服务", "科教文化"} <= set(after[before == "public"])


def test_labels_in_another_language_rename_the_functions(town, warehouse, ufz):
    labels = gpd.read_parquet(town / "labels.parquet")[:20]
    labels.replace({"residential": "居住用地", "green": "绿地"}).to_parquet(town / "labels.parquet")
    ufz("run", "town", "--select", "plot_zones")
    shown = set(warehouse.read("plot_zones", "town").function)
    assert "居住用地" in shown and "residential" not in shown


def test_a_function_takes_the_colour_of_what_it_is_made_of():
    parts = {"Services": "public", "Clinics": "public", "Work": ["commercial", "industrial"]}
    scheme = {name: FunctionSettings.model_validate(own) for name, own in parts.items()}
    assert list(scheme_colours(scheme).values()) == [USUAL["public"], None, USUAL["commercial"]]


def test_known_names_have_their_usual_colours():
    colours = colours_of(
        ["绿地", "Wohnen", "科教文化", "own"], {"own": "#123456", "科教文化": None}
    )
    assert list(colours) == ["own", "科教文化", "Wohnen", "绿地"] and colours["own"] == "#123456"
    assert (colours["绿地"], colours["Wohnen"]) == (USUAL["green"], USUAL["residential"])


@pytest.fixture
def described(tmp_path):
    """The features that a file gives two parcels 2 km apart, as the mean of each."""
    parcels = scenes.parcels((0, 0, 50, 50), (2_000, 0, 2_050, 50))
    plots = make_plots(parcels, *map(tables.empty, ["land_use", "land_cover", "roads"]))

    def describe(name, **settings):
        source = ExtraSource(path=tmp_path / name, **settings)
        features = extra_features(parcels, plots, {"x": source}, "Europe/Rome")
        return features.groupby(plots.parcel_id.array).mean()

    return describe


def test_a_raster_gives_its_bands(tmp_path, described):
    cells = np.zeros((2, 3, 30), "int16")
    cells[0, :, 15:], cells[1] = 7, -3
    transform = rasterio.Affine(100, 0, scenes.ORIGIN[0] - 100, 0, -100, scenes.ORIGIN[1] + 200)
    with rasterio.open(
        tmp_path / "a.tif", "w", "GTiff", 30, 3, 2, scenes.CRS, transform, "int16"
    ) as file:
        file.write(cells)
    assert described("a.tif").to_numpy().tolist() == [[0, -3], [7, -3]]


def test_polygons_give_their_numbers(tmp_path, described):
    scenes.frame([shapely.box(0, 0, 99, 99)], tract_id=7, name="a", people="1,200").to_file(
        tmp_path / "a.gpkg"
    )
    assert described("a.gpkg").fillna(-1).to_dict("list") == {"x: people": [1_200, -1]}


def test_trips_give_density_and_rhythm_at_both_ends(tmp_path, described):
    home, work = scenes.frame(shapely.points([25, 2_025], 25)).to_crs(4326).geometry
    trips = [("2026-06-01 07:10", home.x, home.y, "2026-06-01 07:40", work.x, work.y)] * 9
    trips += [("2026-06-06 19:00", work.x, work.y, "2026-06-06 19:30", home.x, home.y)]
    header = [
        f"{end}_{part}"
        for end in ("pickup", "dropoff")
        for part in ("datetime", "longitude", "latitude")
    ]
    pd.DataFrame(trips, columns=header).to_csv(tmp_path / "a.csv")
    found = described("a.csv")
    assert found["x: starts around"]["a"] == pytest.approx(
        9 * found["x: starts around"]["b"], rel=0.1
    )
    assert found["x: ends from 06:00"].idxmax() == found["x: starts at weekends"].idxmax() == "b"


def test_points_count_by_their_weights_and_must_lie_in_the_city(tmp_path, described):
    scenes.frame(shapely.points([25, 2_025], 25), n=[1, 4]).to_file(tmp_path / "a.gpkg")
    density = described("a.gpkg", weight="n")["x: events around"]
    assert density["b"] == pytest.approx(4 * density["a"], rel=0.1)
    (tmp_path / "far.csv").write_text("lon,lat\n1,1\n")
    with pytest.raises(UfzError, match="does not overlap"):
        described("far.csv")


def test_a_layer_that_alone_tells_the_labels_has_the_largest_gain(town, warehouse, ufz):
    blocks = gpd.read_parquet(town / "labels.parquet")
    old = np.random.default_rng(0).random(len(blocks)) < 0.5
    blocks.assign(label=np.where(old, "old", "new")).to_parquet(town / "labels.parquet")
    years = {f"year_{n}": np.where(old, 1900, 2000) + n for n in range(12)}
    blocks[["geometry"]].assign(**years).to_parquet(town / "ages.parquet")
    add_settings(town, 'extra.age = "ages.parquet"\n')
    ufz("run", "town", "--select", "layer_gains")
    gains = warehouse.read("layer_gains", "town").set_index("layer").gain
    assert gains.idxmax() == "age" and gains["age"] > 0.3 and {"pois", "roads"} <= set(gains.index)
