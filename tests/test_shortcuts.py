"""What is kept to save time gives the same answer as working it out again."""

import os
from pathlib import Path

import dagster as dg
import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from towns import add_settings, stale

from ufz_core.projection import project
from ufz_dagster import surveys
from ufz_dagster.orchestration.connections import kept_open
from ufz_dagster.orchestration.instance import open_instance
from ufz_dagster.surveys import survey
from ufz_dagster.warehouse import store


def test_shapes_that_were_projected_before_come_out_as_they_would_afresh():
    points = shapely.points(np.random.default_rng(0).uniform([9, 50], [10, 51], (12_000, 2)))
    frame = gpd.GeoDataFrame(geometry=points, crs=4326)
    first = project(frame.iloc[[0, *range(6_000)]], 32632)
    mixed = frame.iloc[[7_000, 5, 11_999, 5, 0]]
    assert project(mixed, 32632).geometry.iloc[4] is first.geometry.iloc[0]
    for crs in (32632, 32633):
        assert project(mixed, crs).geom_equals_exact(mixed.to_crs(crs), 0).all()


def test_a_table_that_was_just_written_is_that_in_its_file(town, warehouse, ufz):
    ufz("run", "town", "--select", "report", "--force")
    names = [file.parts[-3] for file in warehouse.root.glob("*/city=town/data.parquet")]
    kept = {version.path: table.stored for version, table in store._TABLES.items()}
    store._TABLES.clear()
    names = [name for name in names if warehouse.path(name, "town") in kept]
    assert {"plots", "buildings", "bikes", "zones"} <= set(names)
    for name in names:
        table, stamp = warehouse.load(name, "town")
        pd.testing.assert_frame_equal(kept[warehouse.path(name, "town")].content, table)
        assert kept[warehouse.path(name, "town")].stamp == stamp


def test_an_idle_survey_reads_no_table_and_misses_no_change(town, warehouse, monkeypatch):
    assert survey(town, warehouse).stale == []
    with monkeypatch.context() as patch:
        patch.delattr(surveys, "plan")
        assert survey(town, warehouse).stale == []

    def overwrite(file: Path):
        before = file.stat()
        file.write_bytes(bytes(before.st_size))
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    found = set()
    for change in [
        warehouse.path("report", "town").unlink,
        lambda: overwrite(warehouse.path("districts", "town")),
        lambda: add_settings(town, "seed = 1"),
        lambda: overwrite(town / "bikes.parquet"),
    ]:
        change()
        before, found = found, set(survey(town, warehouse).stale)
        assert before < found == stale(town, warehouse)
    warehouse.survey_file("town").write_text('{"cut sh')
    assert set(survey(town, warehouse).stale) == found


def test_others_see_events_at_once_while_dagsters_files_are_kept_open(home):
    with open_instance() as instance, open_instance() as other, kept_open(instance):
        instance.report_runless_asset_event(dg.AssetMaterialization("zones"))
        assert other.get_latest_materialization_event(dg.AssetKey("zones"))
