"""Dated dumps: what is archived, what is held back, and what counts as change."""

import shutil

import geopandas as gpd
import pandas as pd
import pytest
from towns import add_settings, replace_setting, with_dumps

from benchmarks.change import trial
from ufz_core.dumps import losses

HISTORY = ["--select", "zone_history", "--select", "zone_transitions"]


def test_dumps_build_a_history_that_outlives_their_files(town, warehouse, ufz):
    pois, zones = with_dumps(town), warehouse.read("zones", "town")
    points = gpd.GeoSeries.from_xy(pois.lon, pois.lat, crs=4326)
    home = zones[zones.label == "residential"].iloc[0]
    works = pd.DataFrame({"lon": home.geometry.centroid.x, "category": ["industry;factory"] * 25})
    works["lat"] = home.geometry.centroid.y
    pd.concat([pois[~points.within(home.geometry)], works]).to_parquet(
        town / "pois-2026-03-01.parquet"
    )
    assert "1 parcel changed function by 2026-03-01" in ufz("run", "town", *HISTORY)
    (change,) = warehouse.read("zone_changes", "town").itertuples()
    assert change[1:6] == (home.parcel_id, "2026-01-01", "2026-03-01", "residential", "industrial")
    assert (change.strength, change.pois_gained) == ("strong", 25)
    january = warehouse.read("zone_history", "town").query("dump == '2026-01-01'")
    assert january.confidence.tolist() == zones.confidence.tolist()

    archive = {file: file.read_bytes() for file in warehouse.history("town").glob("*/*")}
    (town / "pois-2026-01-01.parquet").unlink()
    pois.sample(frac=1, random_state=0).to_parquet(town / "pois-2026-02-01.parquet")  # late
    ufz("run", "town", *HISTORY, "--force")
    assert all(file.read_bytes() == content for file, content in archive.items())
    history = warehouse.read("zone_history", "town")
    assert history.groupby("dump").size().tolist() == [144] * 3 and set(history.revision) == {1}
    assert warehouse.read("zone_transitions", "town").from_dump.tolist() == ["2026-02-01"]


def test_a_corrected_dump_is_kept_beside_the_first(town, warehouse, ufz):
    pois = with_dumps(town)
    ufz("run", "town", "--select", "dumps")
    pois[10:].to_parquet(town / "pois-2026-01-01.parquet")
    ufz("run", "town", "--select", "dumps")
    kept = sorted(warehouse.history("town").glob("2026-01-01/pois-*"))
    assert [len(pd.read_parquet(file)) for file in kept] == [len(pois), len(pois) - 10]


def test_a_dump_that_lost_much_is_held_back_until_accepted(town, warehouse, ufz):
    pois, zones = with_dumps(town), warehouse.path("zones", "town").read_bytes()
    pois[::2].to_parquet(town / "pois-2026-02-01.parquet")
    assert "lacks 50% of the POIs" in ufz("run", "town", "--select", "zones", fails=True)
    assert warehouse.path("zones", "town").read_bytes() == zones
    status = ufz("status")
    assert (
        "town: failed" in status and "2026-02-01 is waiting" in status and "accept_dumps" in status
    )

    pois.to_parquet(town / "pois-2026-03-01.parquet")
    assert "2026-02-01 lacks" in ufz("run", "town", "--select", "dumps")
    assert warehouse.read("dumps", "town").pois.tolist() == [len(pois), 0, len(pois)]
    add_settings(town, "accept_dumps = [2026-02-01]\n")
    assert "lacks" not in ufz("run", "town", "--select", "dumps")
    assert warehouse.read("dumps", "town").pois.all()


def test_a_first_run_judges_the_newest_dump_by_the_older(town, warehouse, ufz):
    with_dumps(town)[::2].to_parquet(town / "pois-2026-02-01.parquet")
    warehouse.path("pois", "town").unlink()
    assert "lacks 50%" in ufz("run", "town", "--select", "pois", fails=True)


@pytest.mark.parametrize(
    ("left", "lost"),
    [
        (lambda pois: pois.sample(frac=0.75, random_state=0), None),
        (lambda pois: pois[pois.category_1 != "education"], "the category 'education'"),
        (lambda pois: pois[pois.geometry.y > pois.geometry.y.quantile(0.2)], "a whole district"),
    ],
)
def test_losses(town, warehouse, left, lost):
    pois = warehouse.read("pois", "town")
    assert [text.split(" (")[0] for text in losses(pois, left(pois))] == [lost] * bool(lost)


def test_coverage_is_no_change_and_conversions_are(town, warehouse):
    zones, pois = warehouse.read("zones", "town"), warehouse.read("parcel_pois", "town")
    found = trial(
        zones, pd.DataFrame(pois), warehouse.read("boundary", "town"), seed=0, conversions=5
    )
    assert found.pop("conversions found") >= 4 and not any(found.values())


def test_the_map_never_goes_back_unasked(town, warehouse, ufz):
    with_dumps(town)[9:].to_parquet(newest := town / "pois-2026-02-01.parquet")
    ufz("run", "town", "--select", "dumps")
    newest.unlink()
    assert "2026-02-01, is gone" in ufz("run", "town", "--select", "pois", fails=True)
    shutil.rmtree(warehouse.history("town") / "2026-02-01")
    ufz("run", "town", "--select", "pois")


def test_a_late_oldest_dump_is_judged_too(town, ufz):
    with_dumps(town)[::3].to_parquet(town / "pois-2025-06-01.parquet")
    assert "2025-06-01 lacks 67%" in ufz("run", "town", "--select", "dumps")


def test_settings_neither_trip_the_guard_nor_lift_it(town, ufz):
    replace_setting(town, '"pois.parquet"', '{path = "pois.parquet", exclude = "food"}')
    ufz("run", "town", "--select", "pois")
    replace_setting(town, '"food"', '"tourism"')
    pd.read_parquet(town / "pois.parquet")[::3].to_parquet(town / "pois.parquet")
    assert "held back" in ufz("run", "town", "--select", "pois", fails=True)


def test_a_held_back_dump_moves_no_parcel(town, warehouse, ufz):
    pois = pd.read_parquet(town / "pois.parquet")
    (town / "city.toml").write_text('pois = "pois.parquet"')
    ufz("run", "town", "--select", "parcels")
    parcels = warehouse.path("parcels", "town").read_bytes()
    pois[pois.lon < pois.lon.median()].to_parquet(town / "pois.parquet")
    assert "held back" in ufz("run", "town", "--select", "zones", fails=True)
    assert warehouse.path("parcels", "town").read_bytes() == parcels
