"""Labelling on the page, from a click to the ground that it sets: no answer is lost or invented."""

import geopandas as gpd
import pandas as pd
import pytest
import scenes
import shapely
from pages import FORMULA, colours_on, drawn, find, key_of

from ufz_core import tables
from ufz_core.parcels.labels import labelled_ground
from ufz_core.report.sheet import Sheet
from ufz_core.report.sites import labelling
from ufz_core.settings import LabelSource
from ufz_core.sources.labels import read_labels


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "labels").mkdir()
    return tmp_path / "labels"


@pytest.fixture
def asked(site):
    """The parcels that the page of a town with no labels asks about, the third at random."""
    plots = site.tables["plot_zones"].assign(label=None)
    site.tables |= {"labels": tables.empty("labels"), "plot_zones": plots}
    assert site.tables["suggestions"]["sample"][:3].tolist() == ["hard", "hard", "random"]
    return site.tables["suggestions"].parcel_id.tolist()


def start(page):
    page.click("#labelling summary")
    page.wait_for_selector("body.labelling")
    return page


def say(page, *labels):
    for label in labels:
        page.click(f"#choices button:has-text('{label}')")


def save(page, folder, name=None):
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(file := folder / (name or download.value.suggested_filename))
    return file


def labels_in(site, folder):
    source = LabelSource.model_validate({"path": folder}, context={"folder": folder})
    return read_labels(source, site.warehouse.read("boundary", "town")).table


def ground(site, folder, column="label"):
    """What the pipeline makes of the folder, by parcel."""
    parcels, plots, boundary = (
        site.warehouse.read(name, "town") for name in ("parcels", "plots", "boundary")
    )
    table = labelled_ground(parcels, plots, labels_in(site, folder), boundary).table
    return dict(zip(table.parcel_id, table[column], strict=True))


def test_answers_are_painted_and_reach_their_sites(site, asked, folder):
    page = start(site.open())
    green = key_of(page, "#choices")["green"]
    assert green not in colours_on(page) and "needs 33 more" in page.inner_text("#needed")
    say(page, "green")
    page.click("#back")
    assert green in colours_on(page) and key_of(page)["green"] == green
    assert "needs 32 more" in page.inner_text("#needed") and "estimate" not in page.inner_text(
        "aside"
    )

    page.click("#next")
    say(page, "cannot tell")
    page.locator("#other input").press_sequentially(FORMULA)
    page.press("#other input", "Enter")
    assert f"'{FORMULA}" in save(page, folder).read_text(encoding="utf-8")
    assert ground(site, folder) == {asked[0]: "green", asked[2]: FORMULA}


def test_corrections_and_cleared_answers_win_whatever_their_file_is_called(site, asked, folder):
    page = start(site.open())
    say(page, "green", "green", "green")
    save(page, folder, "z.csv")
    find(page, asked[2])  # no longer as a step of the list
    say(page, "public")
    find(page, asked[0])
    page.click("#clear")
    save(page, folder, "a.csv")
    assert ground(site, folder) == {asked[1]: "green", asked[2]: "public"}
    assert ground(site, folder, "sample") == {asked[1]: "hard", asked[2]: "random"}


def test_of_undated_answers_the_browsers_later_copy_wins(site, asked, folder):
    middle = site.tables["suggestions"].geometry[0].centroid
    for ending, label, sample in [
        ("", "a", "random"),
        (" (2)", "b", "hard"),
        (" (10)", "c", "hard"),
    ]:
        row = dict(label=label, sample=sample, lon=middle.x + len(ending) * 1e-5, lat=middle.y)
        pd.DataFrame([row]).to_csv(folder / f"labels{ending}.csv")
        assert ground(site, folder) == {asked[0]: label}
    assert ground(site, folder, "sample") == {asked[0]: "random"}


def test_a_picked_site_is_no_random_draw(site, asked, folder):
    page = start(site.open())
    find(page, asked[2])
    say(page, "green")
    save(page, folder)
    assert ground(site, folder, "sample") == {asked[2]: "hard"}


def test_a_double_click_or_a_held_key_gives_one_answer_and_focus_stays(site, asked, folder):
    page = start(site.open())
    page.dblclick("#choices button:has-text('green')")
    page.focus("#choices button:has-text('public')")
    for _ in range(3):
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    page.keyboard.press("Enter")
    save(page, folder)
    assert ground(site, folder) == dict(zip(asked, ["green", "public", "public"], strict=False))


def test_two_tabs_keep_each_others_answers_and_a_reload_keeps_the_place(site, asked, folder):
    one = start(site.open())
    other = start(site.open(beside=one))
    other.click("#next")
    say(other, "public")
    say(one, "green")
    one.wait_for_selector("#download:has-text('(2)')")

    assert asked[2] in other.inner_text("#place")
    other.reload()
    assert asked[2] in drawn(other).inner_text("#place") and "3 of" in other.inner_text("#step")
    say(other, "industrial")
    save(other, folder)
    assert ground(site, folder) == dict(zip(asked, ["green", "public", "industrial"], strict=False))
    assert ground(site, folder, "sample")[asked[2]] == "random"


def test_another_browser_carries_on_from_a_file_or_from_the_next_run(site, asked, folder):
    first = start(site.open())
    first.clock.set_fixed_time("2020-01-01T10:00:00Z")
    say(first, "green", "public", "green")
    file = save(first, folder)

    second = start(site.open())
    second.set_input_files("#file", file)
    second.wait_for_selector("#download:has-text('(3)')")
    assert find(second, asked[1]).startswith("public")

    site.write(labels=labels_in(site, folder))
    third = start(site.open())
    assert asked[3] in third.inner_text("#place")
    assert find(third, asked[1]).startswith("public")
    third.click("#clear")
    find(third, asked[2])
    say(third, "industrial")
    assert save(third, folder) != file
    assert ground(site, folder) == {asked[0]: "green", asked[2]: "industrial"}
    assert ground(site, folder, "sample")[asked[2]] == "random"


def test_only_sites_with_something_to_judge_by_are_asked_about():
    """One large parcel of three sites: with a POI, with a building, and with nothing."""
    plots = scenes.parcels(*[(x, 0, x + 300, 300) for x in (0, 300, 600)]).to_crs(4326)
    plots = plots.assign(site_id=list("abc"), parcel_id="large")
    middles = shapely.centroid(plots.geometry.to_numpy())
    given = {name: tables.empty(name) for name in ("land_use", "labels")} | {
        "plots": plots,
        "zones": plots.dissolve(),
        "suggestions": plots.assign(sample="hard"),
        "parcel_pois": gpd.GeoDataFrame(
            {"parcel_id": ["large"], "category_3": "cafe"}, geometry=middles[:1]
        ),
        "land_cover": gpd.GeoDataFrame({"cover": ["building"]}, geometry=[middles[1].buffer(1e-4)]),
    }
    found = labelling(Sheet.around(plots), given)
    assert [(row["site"], row["ground"]) for row in found["asked"]] == [(0, ""), (1, "buildings")]
    assert found["types"] == {0: "cafe (1)"}
