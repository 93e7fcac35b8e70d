"""The sensor, the schedule, and the commands that tend a warehouse."""

import shutil
import time

import dagster as dg
import pandas as pd
import pytest
from towns import add_settings, stale, tables_of

from ufz_core.errors import UfzError
from ufz_dagster.definitions import defs
from ufz_dagster.orchestration import automation
from ufz_dagster.orchestration.instance import CITY_TAG, open_instance
from ufz_dagster.orchestration.resources import Folders
from ufz_dagster.orchestration.runs import OWN_TAG
from ufz_dagster.runner import execute, run_cities


@pytest.fixture
def tick(town, monkeypatch):
    """One tick of the sensor, some seconds from now. It gives the assets asked for, by city."""
    cursor, now = [None], time.time

    def evaluate(seconds=60):
        with open_instance() as instance, monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda: now() + seconds)
            context = dg.build_sensor_context(
                cursor=cursor[-1],
                definitions=defs,
                resources={"folders": Folders()},
                instance_ref=instance.get_ref(),
            )
            result = automation.changed_cities.evaluate_tick(context)
        cursor.append(result.cursor)
        return {
            request.partition_key: {key.path[-1] for key in request.asset_selection}
            for request in result.run_requests
        }

    return evaluate


def drop_pois(town, count):
    pd.read_parquet(town / "pois.parquet")[count:].to_parquet(town / "pois.parquet")


def test_the_sensor_waits_for_a_copy_and_asks_for_what_is_stale(town, warehouse, tick):
    assert tick() == {}
    drop_pois(town, 5)
    assert tick(seconds=0) == {}
    assert tick() == {"town": stale(town, warehouse)}


def test_a_failing_refresh_is_tried_three_times_and_again_once_mended(town, tick):
    drop_pois(town, 5)
    assert [bool(tick()) for _ in range(5)] == [True, True, True, False, False]
    drop_pois(town, 1)
    assert tick()


def test_a_broken_city_holds_up_no_other(town, tick):
    add_settings(shutil.copytree(town, town.with_name("broken")), "nonsense")
    shutil.copytree(town, town.with_name("fresh"))
    assert list(tick()) == ["fresh"]
    broken, fine = run_cities(["broken", "fresh"], select=["roads"])
    assert "not valid TOML" in broken.errors[0] and fine.built == ["roads"]


def test_a_killed_run_is_closed_and_a_live_one_is_left_to_work(town, tick):
    drop_pois(town, 5)
    with open_instance() as instance:
        started = dg.DagsterRun(
            "refresh",
            tags={CITY_TAG: "town", OWN_TAG: "refresh"},
            status=dg.DagsterRunStatus.STARTED,
        )
        instance.add_run(started)
        assert tick() == {} and tick(seconds=600)
        assert instance.get_run_by_id(started.run_id).is_failure


def test_the_schedule_asks_for_what_is_stale(town, monkeypatch):
    monkeypatch.setattr(automation, "_QUIET_S", 0)
    with open_instance() as instance:
        context = dg.build_schedule_context(instance)
        assert automation.nightly(context, folders=Folders()) == []
        drop_pois(town, 5)
        assert [
            request.partition_key for request in automation.nightly(context, folders=Folders())
        ] == ["town"]


def test_tables_of_different_parcels_are_never_joined(town, warehouse, ufz):
    add_settings(town, "[parcels]\ngrid_m = 300\n")
    ufz("run", "town", "--select", "parcels")
    built, (error,) = execute("town", ["zones"])
    assert not built and "different versions of parcels" in error and "ufz run town" in error
    assert "stale: " in ufz("status", "town")


def test_remove_asks_and_spares_the_sources(town, warehouse, ufz, tick):
    sources = sorted(town.iterdir())
    ufz("remove", "town", input="n\n", fails=True)
    assert "up to date" in ufz("status")
    ufz("remove", "town", input="y\n")
    assert not tables_of(warehouse, "town") and sorted(town.iterdir()) == sources
    assert tick() == {} and "removed" in ufz("status")
    with open_instance() as instance:
        assert instance.get_dynamic_partitions("city") == []
    ufz("run", "town", "--select", "roads")
    assert tick()


def test_a_newer_warehouse_is_refused_untouched(town, warehouse, ufz):
    (warehouse.root / "format_version").write_text("2")
    drop_pois(town, 5)
    before = {file: file.stat().st_mtime_ns for file in warehouse.root.rglob("*")}
    for command in (["run", "town"], ["remove", "town", "--yes"], ["status"]):
        assert "Upgrade ufz" in ufz(*command, fails=True)
    with pytest.raises(UfzError, match="format 2"):
        warehouse.write("roads", "town", warehouse.load("roads", "town"))
    assert {file: file.stat().st_mtime_ns for file in warehouse.root.rglob("*")} == before
