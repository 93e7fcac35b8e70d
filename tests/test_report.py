"""The page in a real browser, and the pictures and files for print and GIS."""

import sqlite3
from contextlib import closing
from itertools import combinations
from xml.etree import ElementTree

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from towns import add_settings

from ufz_core.report.colours import USUAL
from ufz_dagster.orchestration.previews import metadata_of

MARKUP, FORMULA = "</script><b>x $\\no$", "=1+1"


def opened(page, warehouse):
    """Open the report. The list that is returned gathers every error and every request."""
    faults = []
    page.on("console", lambda said: said.type == "error" and faults.append(said.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda sent: sent.is_navigation_request() or faults.append(sent.url))
    page.goto(warehouse.path("report", "town").as_uri())
    page.wait_for_selector("body[data-drawn]")
    return faults


def click_a_parcel(page):
    box = page.locator("#map").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2 + 25, box["y"] + box["height"] / 2 + 25)
    return page.locator("#parcel p:has(a)").inner_text().split()[0]


def test_switching_clicking_and_labelling(town, warehouse, ufz, page):
    faults, pictures = opened(page, warehouse), set()
    layers = page.locator("#layer option").all_inner_texts()
    assert {"Confidence", "Mix of uses", "Given labels", "dmr clusters"} <= set(layers)
    for layer in layers[:5]:
        page.select_option("#layer", layer)
        pictures.add(page.locator("#map").screenshot())
    assert len(pictures) == 5

    clicked = click_a_parcel(page)
    zone = warehouse.read("zones", "town").set_index("parcel_id").loc[clicked]
    card = page.locator("#parcel").inner_text()
    assert f"{zone.confidence:.0%}" in card and zone.evidence.split("; ")[0] in card

    page.click("#labelling summary")
    page.fill("#other input", FORMULA)
    page.press("#other input", "Enter")
    page.click("#next")
    for _ in range(3):
        page.click("#choices button:has-text('green')")
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(town / "mine.csv")
    assert faults == [] and f"'{FORMULA}" in (town / "mine.csv").read_text(encoding="utf-8")

    add_settings(town, 'extra_labels = "mine.csv"\n')
    ufz("run", "town", "--select", "zones")
    labels = warehouse.read("zones", "town").set_index("parcel_id").label
    assert labels[clicked] == FORMULA
    assert (labels[warehouse.read("suggestions", "town").parcel_id[:3]] == "green").all()


def test_users_text_stays_text(town, home, warehouse, ufz, page):
    labels, pois = gpd.read_parquet(town / "labels.parquet"), pd.read_parquet(town / "pois.parquet")
    labels.replace({"residential": MARKUP, "green": FORMULA}).to_parquet(town / "labels.parquet")
    pois.assign(category=pois.category.mask(pois.index % 5 == 0, MARKUP)).to_parquet(
        town / "pois.parquet"
    )
    add_settings(town, f"title = '{MARKUP}'\n")
    ufz("run", "town")

    faults = opened(page, warehouse)
    click_a_parcel(page)
    assert faults == [] and page.locator("b:has-text('x')").count() == 0
    for part in ("h1", "#legend", ".matrix"):
        assert MARKUP in page.locator(part).inner_text()

    shown = metadata_of("zones", warehouse.load("zones", "town"))
    assert MARKUP not in shown["figure"].md_str
    assert MARKUP in {record.data["function"] for record in shown["preview"].records}
    ufz("export", "town", home / "zones.csv")
    assert f"'{FORMULA}" in set(pd.read_csv(home / "zones.csv").function)
    ufz("export", "town", home / "zones.svg")
    assert MARKUP in "".join(ElementTree.parse(home / "zones.svg").getroot().itertext())


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("PDF", b"%PDF")])
def test_the_map_for_print(town, home, ufz, suffix, start):
    ufz("export", "town", file := home / f"map.{suffix}")
    assert file.read_bytes().startswith(start)


def test_a_geopackage_brings_its_colours(town, home, ufz):
    ufz("export", "town", home / "zones.gpkg")
    with closing(sqlite3.connect(home / "zones.gpkg")) as package:
        query = "SELECT styleQML FROM layer_styles WHERE f_table_name = 'zones' AND useAsDefault"
        style = ElementTree.fromstring(package.execute(query).fetchone()[0])
    symbol = style.find(".//category[@value='commercial']").get("symbol")
    assert (
        style.find(f".//symbol[@name='{symbol}']//*[@name='color']").get("value") == "200,40,30,255"
    )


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
