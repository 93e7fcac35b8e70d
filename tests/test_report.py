"""The two pages in a real browser, with no network."""

import re
import shutil
import subprocess
from io import BytesIO
from xml.etree import ElementTree

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from matplotlib.image import imsave
from pages import FORMULA, MARKUP, colours_on, drawn, find, key_of, picture
from towns import add_settings, running, wait_for

from ufz_core.city import load_city
from ufz_core.report.charts import list_figures
from ufz_core.zoning.totals import area_totals
from ufz_dagster.assets import STEPS
from ufz_dagster.engine.registry import METHODS
from ufz_dagster.orchestration.previews import metadata_of
from ufz_dagster.planner import targets

PHONE = dict(viewport={"width": 390, "height": 664}, has_touch=True, is_mobile=True)


def test_the_map_waits_for_no_method_and_the_second_page_has_every_figure():
    assert not [name for name in targets(["report"]) if name.startswith((*METHODS, "scores"))]
    step = STEPS["methods_report"]
    drawn_from = {table for chart in list_figures(METHODS) for table in chart.tables}
    assert drawn_from <= {*step.parents.values(), *step.optional}


def test_every_layer_differs_and_has_each_of_its_colours_in_the_legend(site):
    zones, plots = site.tables["zones"], site.tables["plot_zones"]
    wards = gpd.GeoDataFrame({"area": [MARKUP]}, geometry=[zones[:40].union_all()], crs=4326)
    site.write(
        areas=wards,
        area_totals=(totals := area_totals(plots, wards)),
        reference_departures=plots[:9].assign(reference="quarry"),
        reference_scores=pd.DataFrame(
            [dict(accuracy=0.7, accuracy_low=0.6, accuracy_high=0.8, kappa=0.5)]
        ),
        land_cover=site.tables["land_cover"][:0],  # buildings shade the land's colours
    )
    page, pictures = site.open(), set()
    layers = page.locator("#layer option").all_inner_texts()
    for layer in layers:
        page.select_option("#layer", layer)
        pictures.add(picture(page))
        assert set() < set(colours_on(page, least=2_000)) <= set(key_of(page, "#key").values()), (
            layer
        )
    assert len(pictures) == len(layers) == 9

    panel = find(page, MARKUP[:12])
    assert MARKUP in panel and f"{totals.share.max():.0%}" in panel
    assert MARKUP in page.inner_text(".totals")
    page.select_option("#layer", "Function, by plot")
    homes = plots.area_m2[plots.function == "residential"].sum()
    assert f"residential\t{homes / 1e6:.2f} km²" in page.inner_text("#legend")


def test_the_panel_follows_the_layer_and_tells_estimates_from_labels(site):
    plots = site.tables["plot_zones"].drop_duplicates("parcel_id", keep=False)
    guessed, given = plots[plots.label.isna()].iloc[0], plots[plots.label == "public"].iloc[0]
    changed = site.tables["plot_zones"].copy()
    changed.loc[given.name, "predicted"] = "transport"
    site.write(plot_zones=changed)
    page = site.open()

    panel = find(page, guessed.parcel_id)
    assert panel.startswith(f"{guessed.function} estimate") and "disagrees" not in panel
    assert f"{guessed.confidence:.0%} confidence" in panel
    assert guessed.evidence.split("; ")[0] in panel
    page.select_option("#layer", "Confidence")
    assert re.match(r"\d+ to \d+% confidence", page.inner_text("#place"))
    assert "The model disagrees: it estimates transport" in find(page, given.parcel_id)


def test_a_place_is_found_by_name_coordinates_or_id_and_a_link_reopens_it(site):
    zones, road = site.tables["zones"], site.tables["roads"].geometry[30]
    park, other = zones.iloc[7], zones.iloc[90]
    names = {"name": ["Große Rue de l'Été", MARKUP], "kind": ["street", "park"]}
    site.write(names=gpd.GeoDataFrame(names, geometry=[road, park.geometry.centroid], crs=4326))
    page = site.open()

    page.fill("#query", "<b>x")
    assert MARKUP in page.inner_text("#found") and not page.locator("b:has-text('x')").count()
    assert park.parcel_id in find(page, "<b>x")
    middle = other.geometry.centroid
    for text in (f"{middle.y}, {middle.x}", f"{middle.x} {middle.y}", other.parcel_id):
        find(page, park.parcel_id)
        assert other.parcel_id in find(page, text)

    find(page, "grosse rue de l'ete")
    page.click("#link")
    lat, lon = map(float, re.search(r"view=([-\d.]+),([-\d.]+)", page.url).groups())
    assert road.distance(shapely.Point(lon, lat)) < 1e-4
    page.fill("#query", "nowhere")
    assert "Nothing" in page.inner_text("#found")

    page.select_option("#layer", "Confidence")
    panel = find(page, other.parcel_id)
    again = site.open(page.url)
    assert again.inner_text("#place") == panel and again.input_value("#layer") == "Confidence"
    assert colours_on(again) == pytest.approx(colours_on(page), rel=0.1)


def test_names_and_buildings_appear_on_the_map(site):
    zone, bare = site.tables["zones"].iloc[70], site.open()
    far = set(colours_on(bare))
    find(bare, zone.parcel_id)
    assert set(colours_on(bare)) - far  # buildings shade the land
    names = gpd.GeoDataFrame(
        {"name": ["Lindens"], "kind": "park"}, geometry=[zone.geometry.centroid]
    )
    site.write(names=names.set_crs(4326))
    named = site.open()
    find(named, zone.parcel_id)
    assert picture(named) != picture(bare)


@pytest.mark.parametrize(("width", "paper"), [(1280, "A4"), (400, "Letter")])
def test_the_whole_map_and_its_legend_fit_the_first_page(site, width, paper):
    site.write(land_cover=site.tables["land_cover"][:0])
    page = site.open(viewport={"width": width, "height": 800})
    assert page.pdf(format=paper).count(b"/Type /Page\n") == 2
    legend, on_paper = key_of(page), colours_on(page, "printed")
    pixels = pd.Series({name: on_paper[ink] for name, ink in legend.items()})
    land = site.tables["plot_zones"].groupby("function").area_m2.sum()
    assert dict(pixels / pixels.sum()) == pytest.approx(dict(land / land.sum()), abs=0.01)
    assert key_of(page, "#caption table") == legend

    page.emulate_media(media="print")
    for across, down in [(703, 1032), (1032, 703)]:  # A4 within its margins
        page.set_viewport_size({"width": across, "height": down})
        for part in ("h1", "#printed", "#caption", "#credit"):
            box = page.locator(part).bounding_box()
            assert box["x"] + box["width"] <= across and box["y"] + box["height"] <= down
        assert page.locator("#printed").bounding_box()["height"] > 500


def test_a_city_with_next_to_no_layers_still_has_its_page(site):
    lacking = "roads land_cover land_use labels names parcel_pois suggestions".split()
    site.write(**{name: site.tables[name][:0] for name in lacking})
    page, zone = site.open(), site.tables["zones"].iloc[0]
    page.click("#labelling summary")
    page.wait_for_selector("body.labelling")
    assert "Too few sites" in page.inner_text("#needed")
    assert zone.parcel_id in find(page, zone.parcel_id)


def test_the_keyboard_pans_zooms_and_chooses(site):
    page, parcels = site.open(), []
    page.focus("#map")
    for keys in ["+ ArrowDown", "ArrowRight ArrowRight", "ArrowLeft ArrowLeft"]:
        for key in [*keys.split(), "Enter"]:
            page.keyboard.press(key)
        parcels.append(re.search(r"Parcel (\S+)", page.inner_text("#place"))[1])
    there, east, back = site.tables["zones"].set_index("parcel_id").loc[parcels].geometry
    assert back == there and east.centroid.x > there.centroid.x
    assert page.evaluate("scrollY") == 0
    for key in ("Escape", "Home"):
        page.keyboard.press(key)
    assert picture(page) == picture(site.open())


def test_the_wheel_scrolls_the_page_and_zooms_only_with_ctrl(site):
    page = site.open()
    whole = picture(page)
    page.mouse.move(400, 400)
    page.mouse.wheel(0, 100)
    page.wait_for_function("scrollY > 0")
    assert picture(page) == whole
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.wait_for_url(re.compile("view="))


def test_on_a_phone_a_swipe_scrolls_and_the_tapped_place_is_in_view(site):
    page = site.open(**PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    box, touch = page.locator("#map").bounding_box(), page.context.new_cdp_session(page)
    page.touchscreen.tap(box["x"] + 100, box["y"] + 100)
    heading = page.locator("#place h3").bounding_box()
    assert 0 < heading["y"] < 664 - 200

    before = page.evaluate("scrollY")
    for kind, y in [("Start", 250), ("Move", 200), ("Move", 150), ("Move", 100)]:
        points = [{"x": 150, "y": y}]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    page.wait_for_function(f"scrollY > {before}")


def test_any_two_dumps_are_compared(site):
    first, second = site.tables["zones"].parcel_id[[20, 100]]
    dates = jan, feb, mar, apr = [f"2026-0{month}-01" for month in range(1, 5)]
    columns = "parcel_id from_dump to_dump from_function to_function pois_gained pois_lost shift"
    changes = [
        (first, jan, feb, "green", "industrial", 25, 3, 0.9),
        (first, feb, mar, "industrial", "commercial", 40, 20, 0.9),
        (second, jan, feb, "public", "commercial", 9, 0, 0.9),
    ]
    site.write(
        dumps=pd.DataFrame({"dump": dates, "pois": 100}),
        zone_changes=pd.DataFrame(changes, columns=columns.split()),
    )
    page = site.open()
    inks = key_of(page)
    page.select_option("#layer", "Change")
    assert list(key_of(page)) == ["green → commercial", "public → commercial", "no change"]
    assert {inks["green"], inks["public"], inks["commercial"]} <= set(colours_on(page, least=5))
    assert f"{jan} to {feb}: green → industrial, with 25 POIs gained and 3 lost" in find(
        page, first
    )

    page.select_option("#from", feb)
    assert list(key_of(page)) == ["industrial → commercial", "no change"]
    assert find(page, second).startswith("no change")
    page.select_option("#from", mar)
    assert site.open(page.url).inner_text("#note") == f"No change was found from {mar} to {apr}."


def test_a_background_is_requested_only_once_it_is_chosen(site):
    page = site.open()
    imsave(tile := BytesIO(), np.zeros((256, 256, 3)))
    page.route(re.compile("^https:"), lambda route: route.fulfill(body=tile.getvalue()))
    corner = page.locator("#map").bounding_box() | {"width": 50, "height": 50}
    plain = page.screenshot(clip=corner)
    assert site.faults == []
    page.select_option("#background", "aerial")
    wait_for(lambda: page.screenshot(clip=corner) != plain)

    middle = site.tables["zones"].union_all().centroid
    tiles = {tuple(map(int, url.split("/")[-3:])) for url in site.faults}
    (zoom,) = {zoom for zoom, _, _ in tiles}
    row = (1 - np.arcsinh(np.tan(np.radians(middle.y))) / np.pi) / 2
    assert (zoom, int(row * 2**zoom), int((middle.x + 180) / 360 * 2**zoom)) in tiles
    site.faults.clear()
    site.open(page.url)


def test_the_second_page_gives_each_methods_prediction_and_cluster(site):
    read = site.warehouse.read
    page = site.open(site.warehouse.path("report", "town").as_uri())
    page.click("a:has-text('block2vec')")
    drawn(page).select_option("#layer", "lda predictions")
    found = read("lda_predictions", "town").query("split == 'spatial' and has_vector")
    found = found.merge(read("zones", "town")[["parcel_id", "label"]].dropna())
    wrong = found[found.predicted != found.label].iloc[0]
    panel = find(page, wrong.parcel_id)
    assert panel.startswith(f"{wrong.predicted} estimate by lda") and "disagrees" in panel

    page.click("[aria-label='Show lda clusters on the large map']")
    cluster = read("lda_clusters", "town").set_index("parcel_id").cluster[wrong.parcel_id]
    words = read("cluster_words", "town").query(f"method == 'lda' and cluster == {cluster}")
    assert page.inner_text("#place").startswith(f"{cluster}: {words.word[words.weight.idxmax()]}")
    assert page.locator(".maps canvas").count() == 1 + 2 * len(METHODS)


def test_users_text_stays_text(town, home, warehouse, ufz, site):
    labels, pois = gpd.read_parquet(town / "labels.parquet"), pd.read_parquet(town / "pois.parquet")
    labels.replace({"residential": MARKUP, "green": FORMULA}).to_parquet(town / "labels.parquet")
    pois.assign(category=pois.category.mask(pois.index % 5 == 0, MARKUP)).to_parquet(
        town / "pois.parquet"
    )
    add_settings(town, f"title = '{MARKUP}'\n")
    ufz("run", "town", "--select", "report")
    # The methods' own tables are renamed in place, since training them again takes long.
    step = STEPS["methods_report"]
    stored = {name: warehouse.load(name, "town") for name in step.parents.values()}
    renamed = {column: {"residential": MARKUP} for column in ("label", "predicted")}
    tables = {name: content.replace(renamed) for name, (content, _) in stored.items()}
    notes = {name: stamp.notes for name, (_, stamp) in stored.items()}
    html = step.compute(load_city(town), notes, **tables)
    warehouse.path(step.name, "town").write_text(html, encoding="utf-8")

    for name in ("report", "methods_report"):
        page = site.open(warehouse.path(name, "town").as_uri())
        zones = warehouse.read("zones", "town")
        find(page, zones.parcel_id[zones.label == MARKUP].iloc[0])
        assert page.locator("b:has-text('x')").count() == 0
        for part in ("h1", "#legend", "#place"):
            assert MARKUP in page.inner_text(part)

    shown = metadata_of("zones", warehouse.load("zones", "town"))
    assert MARKUP not in shown["figure"].md_str
    assert MARKUP in {record.data["function"] for record in shown["preview"].records}
    ufz("export", "town", home / "zones.csv")
    assert f"'{FORMULA}" in set(pd.read_csv(home / "zones.csv").function)
    ufz("export", "town", home / "zones.svg")
    assert MARKUP in "".join(ElementTree.parse(home / "zones.svg").getroot().itertext())


def test_the_page_opens_in_firefox(site, tmp_path):
    if not (firefox := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("firefox is not on the PATH")
    site.write()
    witness = """<script>
        onerror = (message) => dump(`result: ${message}\\n`);
        new MutationObserver(() => document.body.dataset.drawn
            && dump(`result: ${document.getElementById("legend").textContent}\\n`)
        ).observe(document.body, { attributes: true });
    </script>"""
    site.file.write_text(site.file.read_text(encoding="utf-8") + witness, encoding="utf-8")
    (tmp_path / "user.js").write_text(
        'user_pref("browser.dom.window.dump.enabled", true);'
        'user_pref("network.dns.disabled", true);'
    )
    command = [firefox, "--headless", "--offline", "--profile", tmp_path, site.file.as_uri()]
    said = tmp_path / "said.txt"
    with said.open("w") as output, running(*command, stdout=output, stderr=subprocess.STDOUT):
        wait_for(lambda: "result:" in said.read_text())
    assert re.findall("result: (.{11})", said.read_text())[0] == "residential"
