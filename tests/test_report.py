"""The page in a real browser, and the pictures and files for print and GIS."""

from xml.etree import ElementTree

import geopandas as gpd
import pandas as pd
from towns import add_settings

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
