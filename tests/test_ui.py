"""Dagster's UI and daemon, for real."""

import shutil

import dagster as dg
import duckdb
import pytest
from towns import UFZ, free_port, listens, running, stale, wait_for, with_dumps

from ufz_dagster.orchestration.instance import CITY_TAG, open_instance

pytestmark = pytest.mark.acceptance


def finished_runs(instance, count):
    wait_for(lambda: sum(run.is_finished for run in instance.get_runs()) >= count, 1_500, 2)
    return instance.get_runs()


def test_a_new_dump_refreshes_what_depends_on_pois_in_that_city_alone(town, warehouse, ufz):
    for file in warehouse.root.glob("*/city=town"):
        shutil.copytree(file, file.with_name("city=twin"))
    shutil.copytree(town, town.with_name("twin"))
    pois = with_dumps(town)
    ufz("run", "twin")
    pois[20:].to_parquet(town / "pois-2026-02-01.parquet")
    with running(*UFZ, "ui", "--port", free_port()), open_instance() as instance:
        refresh, *_ = finished_runs(instance, len(instance.get_runs()) + 1)
        sensed = instance.get_runs(dg.RunsFilter(tags={"dagster/sensor_name": "changed_cities"}))
    assert sensed == [refresh] and refresh.is_success and refresh.tags[CITY_TAG] == "town"
    built = {key.path[-1] for key in refresh.asset_selection}
    assert {"pois", "zones", "zone_changes", "report"} <= built and not stale(town, warehouse)
    assert not built & {"roads", "parcels", "folds", "buildings", "rang_predictions", "bike_corpus"}


def test_a_backfill_of_eight_cities_while_a_reader_holds_the_warehouse(town, warehouse, page):
    names = [shutil.copytree(town, town.with_name(f"copy{n}")).name for n in range(7)]
    port, reader = free_port(), duckdb.connect(warehouse.root / "ufz.duckdb", read_only=True)
    with open_instance() as instance, reader:
        for name in names:  # keeps the sensor from building them first
            warehouse.removal_mark(name).parent.mkdir(exist_ok=True)
            warehouse.removal_mark(name).touch()
        with running(*UFZ, "ui", "--port", port):
            wait_for(lambda: listens(port))
            page.set_default_timeout(120_000)
            page.goto(f"http://127.0.0.1:{port}/runs")
            page.get_by_text(instance.get_runs()[0].run_id[:8]).first.wait_for()
            page.goto(f"http://127.0.0.1:{port}/locations/ufz_dagster.definitions/jobs/refresh")
            page.get_by_role("button", name="Materialize all").click()
            page.get_by_role("dialog").get_by_role("button", name="All", exact=True).click()
            page.get_by_role("button", name="Launch").click()
            runs = finished_runs(instance, 1 + 8)
        assert reader.sql("SELECT DISTINCT city FROM zones").fetchall()
    assert [run.is_success for run in runs] == [True] * 9
    assert not any(stale(town.with_name(name), warehouse) for name in names)
