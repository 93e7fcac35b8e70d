"""What an operator sees and does in Dagster's UI, through its API. `ufz status` must agree."""

import os
import shutil
import signal
import threading
from datetime import UTC, datetime, timedelta

import dagster as dg
import pandas as pd
import pytest
from dashboard import WHERE, open_dashboard
from towns import add_settings, replace_setting, stale, wait_for, with_dumps

from ufz_dagster.assets import STEPS, layers, methods
from ufz_dagster.engine.registry import METHODS
from ufz_dagster.engine.steps import STUDY
from ufz_dagster.orchestration import automation, runs
from ufz_dagster.orchestration.instance import CITY_TAG
from ufz_dagster.planner import targets
from ufz_dagster.runner import execute

STATUS = dg.DagsterRunStatus


@pytest.fixture
def ui(town, monkeypatch):
    monkeypatch.setattr(automation, "_QUIET_S", 0)
    with open_dashboard() as dashboard:
        yield dashboard


def test_all_below_a_backfill_is_stale_and_an_old_dump_held_back_warns(town, warehouse, ui, ufz):
    pois = with_dumps(town)
    pois[::3].to_parquet(town / "pois-2025-06-01.parquet")
    assert ui.materialize(["pois", "dumps"]).success
    assert ui.states() == (stale(town, warehouse), set()) and "zones" in stale(town, warehouse)
    (check,) = ui.ask(
        """{ assetCheckExecutions(assetKey: {path: ["dumps"]}, checkName: "none_held_back",
        limit: 1) { evaluation { success severity description } } }"""
    )
    reason = check["evaluation"].pop("description")
    assert check["evaluation"] == {"success": False, "severity": "WARN"}
    assert reason.endswith("at the top of city.toml.") and reason in ufz("status")


def test_a_changed_file_shows_before_any_run_and_no_longer_once_put_back(town, warehouse, ui):
    good, (built,) = (town / "bikes.parquet").read_bytes(), ui.materializations("bikes")
    pd.read_parquet(town / "bikes.parquet")[5:].to_parquet(town / "bikes.parquet")
    ui.tick("city_states")
    assert ui.states() == (stale(town, warehouse), set()) and "scores" in stale(town, warehouse)
    (town / "bikes.parquet").write_bytes(good)
    ui.tick("city_states")
    assert ui.states() == (set(), set()) and not ui.queued()
    assert ui.materializations("bikes")[0]["timestamp"] == built["timestamp"]


def test_a_mistake_is_named_with_its_city_and_remedy(town, ui, ufz):
    typo = shutil.copytree(town, town.with_name("typo"))
    replace_setting(typo, "roads =", "raods =")
    for name in ("zürich", "san jose"):
        shutil.copytree(town, town.with_name(name))
    with_dumps(town)
    dump = town / "pois-2026-01-01.parquet"
    strays = shutil.copytree(town, town.with_name("strays"))
    for name in ("pois-2026-04-01 (1).parquet", "pois-2026-04-01.PARQUET"):
        shutil.copy(dump, strays / name)
    shutil.copy(dump, town / "pois-2026-31-07.parquet")

    _, log = ui.tick("changed_cities")
    for told in (log, ufz("status")):
        assert "2026-31-07 is no date. Write it like" in told and "Did you mean 'roads'" in told
        assert "'zürich' is left out. Rename it" in told and "'san jose' is left out" in told
        assert "(1).parquet is left out" in told and ".PARQUET is left out" in told
        assert "01-01.parquet is left out" not in told
    assert "town cannot be refreshed" in log and "typo cannot be refreshed" in log
    shutil.rmtree(typo)
    ui.tick("city_states")
    assert "is no date" in ui.materializations("zones")[0]["description"]
    assert ui.states()[0] == set(targets())


def test_red_clears_once_the_good_file_is_back(town, warehouse, ui, ufz, monkeypatch):
    monkeypatch.setattr(automation, "ATTEMPTS", 1)
    good = (town / "bikes.parquet").read_bytes()
    (town / "bikes.parquet").write_bytes(good[:900])
    with monkeypatch.context() as patch:
        patch.setattr(automation, "_QUIET_S", 3600)
        assert "town waits until its files have been still" in ui.tick("changed_cities")[0]
    ui.tick("changed_cities")
    assert not ui.work_off().success
    reason, _ = ui.tick("changed_cities")
    assert "town has failed" in reason and "bikes.parquet" in reason
    ui.tick("city_states")
    assert "bikes" in ui.states()[1] and "town: failed" in ufz("status")
    (town / "bikes.parquet").write_bytes(good)
    ui.tick("city_states")
    assert ui.states() == (set(), set()) and "town: up to date" in ufz("status")


def test_any_selection_works_and_a_study_runs_only_when_asked_for(town, warehouse, ui):
    below = [name for name in STEPS if "multi_pattern_embedding" in targets([name])]
    studies = [name for name in STEPS if STEPS[name].group == STUDY]
    assert "forest_grid_study" in below and ui.materialize(below).success
    assert not any(warehouse.stamp(name, "town") for name in studies)

    warehouse.path("path_corpus", "town").unlink()
    assert ui.materialize(["sentence_labels"]).success
    assert len(warehouse.read("sentence_labels", "town"))
    assert ui.states() == (stale(town, warehouse), set())


def test_the_command_line_can_ask_for_studies_among_other_assets(town, warehouse):
    execute("town", ["sentence_labels", "districts"])
    assert warehouse.stamp("sentence_labels", "town")


def test_the_pages_show_runs_and_the_map_until_the_city_is_removed(town, ui, ufz):
    def listed():
        return ui.ask(
            """query($it: PipelineSelector!) {
            pipelineOrError(params: $it) { ... on Pipeline { runs { status } } } }""",
            it=WHERE | {"pipelineName": "refresh"},
        )["runs"]

    assert {"status": "SUCCESS"} in listed()
    assert ui.materializations("zones")[0]["metadataEntries"][0] == {"label": "figure"}
    ufz("remove", "town", "--yes")
    assert listed() == [] and ui.materializations("zones") == []
    assert ui.instance.get_materialized_partitions(dg.AssetKey("zones")) == set()


def test_only_our_own_dead_runs_are_closed(ui, monkeypatch):
    monkeypatch.setattr(runs, "_STARTING_S", -1)
    ours = {CITY_TAG: "town", runs.OWN_TAG: "refresh"}
    added = [
        ui.instance.add_run(dg.DagsterRun(job, tags=tags, status=status))
        for job, tags, status in [
            ("sales", {CITY_TAG: "2026-01-01"}, STATUS.STARTED),
            ("refresh", ours, STATUS.STARTED),
            ("refresh", ours, STATUS.CANCELING),
        ]
    ]
    ui.tick("changed_cities")
    after = [ui.instance.get_run_by_id(run.run_id).status for run in added]
    assert after == [STATUS.STARTED, STATUS.FAILURE, STATUS.CANCELED]


def stall(monkeypatch, interrupt):
    """Make the step `bikes` last until it is interrupted."""

    def read(*_):
        threading.Thread(target=interrupt).start()
        wait_for(lambda: False)

    monkeypatch.setattr(layers, "read_bikes", read)


def test_terminate_stops_a_run_of_the_command_line_for_good(town, warehouse, ui, ufz, monkeypatch):
    warehouse.path("bikes", "town").unlink()
    stall(monkeypatch, lambda: ui.terminate(ui.instance.get_runs(limit=1)[0].run_id))
    said = ufz("run", "town", fails=True)
    assert said.splitlines()[-1] == f"Error: town: {runs.STOPPED}"
    assert ui.instance.get_runs(limit=1)[0].status == STATUS.CANCELED
    assert "its last run was terminated" in ui.tick("changed_cities")[0] and not ui.queued()
    assert "town: stale" in ufz("status")
    add_settings(town, "seed = 3\n")
    ui.tick("changed_cities")
    assert ui.queued()


def test_ctrl_c_gets_one_line(town, warehouse, ufz, monkeypatch):
    warehouse.path("bikes", "town").unlink()
    stall(monkeypatch, lambda: os.kill(os.getpid(), signal.SIGINT))
    said = ufz("run", "town", "--select", "bikes", fails=True)
    assert said.splitlines() == ["town [1/1] bikes", f"Error: town: {runs.STOPPED}"]


def test_a_tick_of_the_schedule_builds_what_is_stale(town, warehouse, ui):
    warehouse.path("roads", "town").unlink()
    ui.schedule(now := datetime.now(UTC))
    assert not ui.queued()
    ui.schedule(now + timedelta(days=1))
    assert ui.queued()[0].tags["dagster/schedule_name"] == "nightly" and ui.work_off().success
    assert not stale(town, warehouse)


def test_a_failed_method_never_costs_the_map(town, warehouse, ufz, monkeypatch):
    def fail(*_, **__):
        raise OSError("the device is gone")

    monkeypatch.setattr(methods.tfidf_model, "embed", fail)
    for name in ("tfidf_embedding", "zones", "report"):
        warehouse.path(name, "town").unlink()
    said = ufz("run", "town", fails=True)
    assert "tfidf_embedding: the device is gone" in said and "144 parcels" in said
    assert f"map: {warehouse.path('report', 'town')}" in said
    assert stale(town, warehouse) == {"tfidf_embedding"}
    papers = {f"{name}_embedding" for name in METHODS if name != "fused"}
    assert not papers & set(targets(["report"]))
