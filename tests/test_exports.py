"""Pictures and files for print and GIS."""

import sqlite3
from contextlib import closing
from itertools import combinations
from xml.etree import ElementTree

import geopandas as gpd
import numpy as np
import pyogrio
import pytest
import rasterio
import scenes
import shapely
from matplotlib.colors import to_rgb
from matplotlib.image import imread
from matplotlib.text import Text
from towns import add_settings

from ufz_core.errors import UfzError
from ufz_core.export import write_table
from ufz_core.export.geotiff import write_geotiff
from ufz_core.report import fonts
from ufz_core.report.colours import USUAL
from ufz_core.report.drawing import rendered
from ufz_core.report.picture import sketch
from ufz_core.report.theme import theme_of
from ufz_core.settings import LabelSource, ParcelSettings
from ufz_core.sources.labels import read_labels
from ufz_core.sources.outlines import read_parcels


def strips(names, **columns):
    boxes = [shapely.box(100 * n, 0, 100 * n + 100, 1000) for n in range(len(names))]
    return scenes.frame(boxes, function=names, **columns)


def test_figures_of_any_layer(town, home, ufz):
    ufz("export", "town", home / "map.PDF")
    assert (home / "map.PDF").read_bytes().startswith(b"%PDF")
    ufz("export", "town", home / "map.png", "--width", 127, "--height", 101.6, "--dpi", 50)
    assert imread(home / "map.png").shape[:2] == (200, 250)
    for options, words in {
        "--column mix --title a_$b$": {"a_$b$", "0.2 to 0.4", "N"},
        "--table tfidf_predictions": {"predicted", "residential"},
        "--table tfidf_clusters": {"cluster", "1", "2"},
    }.items():
        ufz("export", "town", home / "map.svg", *options.split())
        assert words <= set(ElementTree.parse(home / "map.svg").getroot().itertext())
    for options, message in {
        "x.png --column hue": "one of: parcel_id, function",
        "x.png --table scores": "no geometry",
        "x.png --table zone_probabilities": "several rows",
        "x.png --table reference": "has no reference",
        "x.csv --dpi 300": "does not apply",
    }.items():
        file, *rest = options.split()
        assert message in ufz("export", "town", home / file, *rest, fails=True)
    assert not list(home.glob("x.*"))


def test_a_long_legend_and_title_stay_on_the_page_and_off_the_map():
    zones = strips([f"_a function {n}" for n in range(25)])
    figure = sketch(zones, title="a long title " * 12, credit="a credit " * 30, inches=3.5)
    rendered(lambda: figure, "png")
    (axes,), (legend,) = figure.axes, figure.legends
    assert len(legend.get_texts()) == 25
    boxes = [artist.get_window_extent() for artist in [axes, legend, *figure.texts, *axes.texts]]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    with pytest.raises(UfzError, match="larger size"):
        sketch(zones, inches=3.5, height=2)


def test_the_scale_bar_is_as_long_as_it_says():
    (axes,) = sketch(strips(["green"] * 20).to_crs(4326)).axes
    ends = np.concatenate([half.get_window_extent().corners() for half in axes.patches[1:3]])
    assert np.ptp(axes.transData.inverted().transform(ends)[:, 0]) == pytest.approx(500)
    assert " 500 m" in [text.get_text() for text in axes.findobj(Text)]


def test_a_missing_font_is_named(monkeypatch):
    monkeypatch.setattr(fonts, "_installed", dict)
    with pytest.raises(UfzError, match=r"居住.*Noto Sans CJK"):
        rendered(lambda: sketch(strips(["居住"])), "png", need_fonts=True)
    assert "居住" in rendered(lambda: sketch(strips(["居住"])), "svg", need_fonts=True).decode()


@pytest.mark.parametrize(
    ("numbers", "classes"),
    [([0, 0.3, 1], ["0 to 0.2", "0.2 to 0.4", "0.8 to 1"]), ([7.0, np.nan], ["7 to 7", ""])],
)
def test_numbers_fall_into_steps(numbers, classes):
    layer = strips(["green"] * len(numbers), value=numbers)
    assert list(theme_of(layer.value).classes.fillna("")) == classes


def test_one_geopackage_holds_the_map(town, home, warehouse, ufz):
    outline = gpd.read_file(town / "boundary.geojson").assign(name="Centre")
    outline.to_file(town / "wards.geojson")
    add_settings(town, 'areas = "wards.geojson"\ncredits = "The <survey>."\n')
    warehouse.path("area_totals", "town").unlink()
    file = home / "x.gpkg"
    assert "Left out area_totals" in ufz("export", "town", file)
    ufz("run", "town", "--select", "area_totals")
    ufz("export", "town", file)

    layers = ["zones", "plot_zones", "districts", "area_totals", "layer_styles"]
    assert list(pyogrio.list_layers(file)[:, 0]) == layers
    zones, plots, _, totals, _ = (gpd.read_file(file, layer=name) for name in layers)
    green = plots.area_m2[plots.function == "green"].sum()
    assert (zones.share_green * zones.area_m2).sum() == pytest.approx(green, rel=0.01)
    assert totals.ha_green.item() == pytest.approx(green / 1e4, rel=0.01)
    with closing(sqlite3.connect(file)) as package:
        query = "SELECT styleQML FROM layer_styles WHERE f_table_name = 'zones' AND useAsDefault"
        style = ElementTree.fromstring(package.execute(query).fetchone()[0])
    symbol = style.find(".//category[@value='commercial']").get("symbol")
    colour = style.find(f".//symbol[@name='{symbol}']//*[@name='color']")
    assert colour.get("value") == "200,40,30,255"
    assert "<survey>" in pyogrio.read_info(file, layer="zones")["layer_metadata"]["DESCRIPTION"]

    assert len(read_parcels(ParcelSettings(path=file)).table) == len(zones)
    for layer, rows in {"zones": zones, "plot_zones": plots}.items():
        rows.assign(function=rows.function.mask(rows.index == 5, layer)).to_file(file, layer=layer)
    given, boundary = LabelSource(path=town / "labels.parquet"), warehouse.read("boundary", "town")
    labels = read_labels(given, boundary, LabelSource(path=file)).table
    assert sorted(labels.label[labels.correction]) == ["plot_zones", "zones"]


@pytest.mark.parametrize("name", ["a.shp", "a.zip", "a.shp.zip"])
def test_a_shapefile_keeps_text_and_tells_long_columns_apart(tmp_path, name):
    zones = strips(["居住"], share_公共服务=0.25, share_公共管理=0.75, evidence="学校" * 99)
    write_table(zones, tmp_path / name, name="zones", credit="The survey.")
    row = gpd.read_file(tmp_path / name).iloc[0]
    assert (row.function, row["s_公共"], row["s_公共2"]) == ("居住", 0.25, 0.75)
    assert row.evidence == "学校" * 42
    if name == "a.shp":
        notes = (tmp_path / "readme-a.txt").read_text(encoding="utf-8")
        assert "The survey." in notes and "s_公共2: share_公共管理" in notes


def test_a_geotiff_has_its_classes_colours_and_names(tmp_path):
    zones, file = strips(["<绿地>", "commercial", None], mix=[0.5, 0, np.nan]), tmp_path / "a.tif"
    look = dict(cell_m=10, colours={"<绿地>": "#010203"}, credit="The survey.")
    write_geotiff(zones, file, column="function", **look)
    with rasterio.open(file) as raster:
        assert list(np.bincount(raster.read(1).ravel())[1:]) == [1000, 1000]
        assert next(raster.sample([scenes.ORIGIN + 50])) == 1
        assert raster.colormap(1)[1][:3] == (1, 2, 3) and raster.tags(1)["CLASS_1"] == "<绿地>"
    assert ElementTree.parse(f"{file}.aux.xml").findall(".//Category")[1].text == "<绿地>"
    write_geotiff(zones, file, column="mix", **look)
    with rasterio.open(file) as raster:
        assert raster.read(1, masked=True).mean() == 0.25


@pytest.mark.parametrize(
    "sight",  # Machado et al. 2009: without red, green and blue cones
    [
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
        [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
    ],
)
def test_colour_blind_readers_tell_the_functions_apart(sight):
    linear = np.array([to_rgb(colour) for colour in USUAL.values()]) ** 2.2
    seen = (linear @ np.transpose(sight)).clip(0, 1) ** (1 / 2.2)
    assert min(np.linalg.norm(one - other) for one, other in combinations(seen, 2)) > 0.18
