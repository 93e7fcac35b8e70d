"""Whole runs on a generated city, through the command line."""

import shutil
from importlib import resources
from pathlib import Path

import dagster as dg
import duckdb
import geopandas as gpd
import pandas as pd
import pytest
from towns import add_settings, stale

from ufz_dagster.assets import STEPS
from ufz_dagster.definitions import defs
from ufz_dagster.orchestration.instance import open_instance


def test_the_definitions_load():
    dg.Definitions.validate_loadable(defs)
    assert all(step.description for step in STEPS.values())


def test_the_checkout_and_the_package_have_one_dagster_yaml():
    packaged = resources.files("ufz_dagster").joinpath("dagster.yaml").read_text()
    assert packaged == (Path(__file__).parent.parent / "dagster.yaml").read_text()


def test_every_parcel_has_a_function(town, warehouse):
    zones = gpd.read_parquet(warehouse.path("zones", "town"))
    assert len(zones) == 144 and zones.crs == "EPSG:4326" and zones.function.notna().all()
    assert (zones.function == zones.label.fillna(zones.predicted)).all()


def test_the_planted_functions_are_found(town, warehouse):
    kappa = warehouse.read("scores", "town").query("split == 'spatial'").set_index("method").kappa
    assert kappa["majority"] <= 0 and kappa["tfidf"] > 0.2 and kappa.idxmax() == "fused"


def test_a_second_run_builds_nothing(town, ufz):
    assert "up to date" in ufz("run", "town")
    with open_instance() as instance:
        assert instance.get_runs_count() == 1


def test_only_what_depends_on_a_change_is_stale(town, warehouse):
    pd.read_parquet(town / "pois.parquet")[5:].to_parquet(town / "pois.parquet")
    assert {"pois", "zones", "report"} <= stale(town, warehouse)
    assert not {"roads", "parcels", "folds"} & stale(town, warehouse)


def test_a_damaged_table_is_built_again(town, warehouse, ufz):
    warehouse.path("folds", "town").write_bytes(b"PAR1")
    assert stale(town, warehouse) == {"folds"}
    ufz("run", "town")
    assert not stale(town, warehouse)


def test_a_file_cut_short_leaves_the_tables_as_they_were(town, warehouse, ufz):
    before = warehouse.path("pois", "town").read_bytes()
    (town / "pois.parquet").write_bytes((town / "pois.parquet").read_bytes()[:-50])
    assert "pois.parquet cannot be read" in ufz("run", "town", fails=True)
    assert warehouse.path("pois", "town").read_bytes() == before


def test_a_table_that_fails_a_check_is_never_stored(town, warehouse, ufz):
    blocks = gpd.read_parquet(town / "labels.parquet")
    pd.concat([blocks, blocks.translate(1e-4).to_frame("geometry")]).to_parquet(town / "p.parquet")
    add_settings(town, '[parcels]\npath = "p.parquet"\n')
    for _ in range(2):
        assert "Parcels overlap" in ufz("run", "town", "--select", "parcels", fails=True)
    assert len(warehouse.read("parcels", "town")) == 144


def test_stock_duckdb_sees_every_city(town, home, ufz):
    shutil.copytree(town, town.with_name("twin"))
    ufz("run", "twin", "--select", "parcels")
    with duckdb.connect(home / "warehouse" / "ufz.duckdb", read_only=True) as database:
        counts = database.sql("SELECT city, count(*) FROM parcels GROUP BY 1 ORDER BY 1").fetchall()
    assert counts == [("town", 144), ("twin", 144)]


def test_sql_heals_a_moved_warehouse_and_keeps_text_text(town, _built_once, ufz):
    assert ufz("sql", "--csv", "SELECT count(*) n, -1 m, '=1+1' t FROM zones").split() == [
        "n,m,t",
        "144,-1,'=1+1",
    ]
    assert str(_built_once) not in ufz("sql", "--csv", "SELECT sql FROM duckdb_views()")
    assert "nothing" in ufz("sql", "FROM nothing", fails=True)


@pytest.mark.parametrize("suffix", ["gpkg", "geojson", "parquet", "csv"])
def test_export(town, home, ufz, suffix):
    ufz("export", "town", file := home / f"zones.{suffix}")
    exported = gpd.read_parquet(file) if suffix == "parquet" else gpd.read_file(file, layer=0)
    assert len(exported) == 144 and "function" in exported


def test_check_accounts_for_every_row(town, ufz):
    pois = pd.read_parquet(town / "pois.parquet")
    pois.loc[:2, ["lon", "lat"]] = 0
    pois.to_parquet(town / "pois.parquet")
    said = ufz("check", "town")
    assert f"pois: kept {len(pois) - 3:,} of {len(pois):,}" in said and "3: at (0, 0)" in said


def test_a_poi_file_alone_gives_a_map(town, ufz, warehouse):
    ufz("add", "village", town / "pois.parquet")
    assert "exists already" in ufz("add", "village", town / "pois.parquet", fails=True)
    assert "no scores" in ufz("run", "village")
    assert warehouse.read("zones", "village").function.nunique() > 1
    assert "bike" in warehouse.stamp("bikes", "village").notes["empty_because"]


def test_the_demo_overwrites_nothing(town, home, ufz):
    own = shutil.copytree(town, town.with_name("synthetic"))
    files = {file: file.read_bytes() for file in own.iterdir()}
    said = ufz("demo")
    assert "144 parcels" in said and "synthetic city" in said
    assert Path(said.split()[-1]) == home / "warehouse" / "reports" / "helsinki.html"
    assert {file: file.read_bytes() for file in own.iterdir()} == files
    reports = (home / "warehouse" / "reports").glob("*.html")
    warned = {
        file.name.split(".")[0]
        for file in reports
        if b"This city is synthetic" in file.read_bytes()
    }
    assert warned == {"town", "synthetic"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "nowhere"], "does not exist"),
        (["run", "../x"], "cannot name a city"),
        (["run", "x", "--select", "zone"], "Did you mean 'zones'"),
        (["run"], "Name a city"),
        (["sql", "SELECT 1"], "no tables yet"),
        (["export", "x", "x.csv"], "no zones table yet"),
    ],
)
def test_mistakes_are_explained(ufz, arguments, message):
    assert message in ufz(*arguments, fails=True)
