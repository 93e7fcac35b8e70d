"""Damaged files, files that change under a run, and a warehouse that 0.1.0 wrote."""

import os
import shutil
import subprocess
import tarfile
import threading
from pathlib import Path

import pandas as pd
import pytest
from towns import UFZ, add_settings, stale, with_dumps

from ufz_core.city import load_city
from ufz_core.errors import UfzError
from ufz_dagster.assets import STEPS, layers
from ufz_dagster.runner import execute
from ufz_dagster.warehouse import archive
from ufz_dagster.warehouse.fingerprints import fingerprint
from ufz_dagster.warehouse.store import Stamp, load_file

SECTOR = 512


def zero_sector(file, start=SECTOR):
    content = bytearray(file.read_bytes())
    content[start : start + SECTOR] = bytes(len(content[start : start + SECTOR]))
    file.write_bytes(content)


def test_no_zeroed_sector_goes_unnoticed(town, warehouse):
    for name in ("pois", "plot_priors"):
        whole = (file := warehouse.path(name, "town")).read_bytes()
        for start in range(0, len(whole), SECTOR):
            zero_sector(file, start)
            with pytest.raises(UfzError, match="is damaged"):
                load_file(file)
            file.write_bytes(whole)


def test_a_damaged_table_or_page_is_rebuilt(town, warehouse, ufz):
    roads = warehouse.read("roads", "town")
    zero_sector(warehouse.path("roads", "town"))
    zero_sector(warehouse.path("report", "town"), 20 * SECTOR)
    assert stale(town, warehouse) == {"roads", "report"}
    ufz("run", "town", "--select", "roads")
    assert warehouse.read("roads", "town").equals(roads)


@pytest.mark.parametrize(("harm", "word"), [(zero_sector, "damaged"), (Path.unlink, "missing")])
def test_lost_history_is_named_at_once(town, warehouse, ufz, harm, word):
    with_dumps(town)
    ufz("run", "town", "--select", "dumps")
    harm(file := warehouse.history("town") / "2026-01-01" / "pois-00001.parquet")
    for said in (ufz("status"), ufz("run", "town", fails=True)):
        assert f"{file} is {word}. Restore it" in said
    file.unlink(missing_ok=True)
    ufz("run", "town", "--select", "dumps", "--force")
    assert file.exists() and word not in ufz("status").replace(str(town.parents[1]), "")


@pytest.mark.parametrize(
    ("module", "date"), [(layers, "2026-02-01"), (archive, "2026-01-01")], ids=["newest", "older"]
)
def test_a_file_replaced_while_it_is_read_is_not_archived(
    town, warehouse, ufz, monkeypatch, module, date
):
    pois, read = with_dumps(town), module.read_pois
    pois.to_parquet(town / "pois-2026-02-01.parquet")

    def read_and_replace(source, **options):
        layer = read(source, **options)
        pois[::10].to_parquet(town / f"pois-{date}.parquet")
        return layer

    with monkeypatch.context() as patch:
        patch.setattr(module, "read_pois", read_and_replace)
        assert "changed while it was read" in ufz("run", "town", "--select", "dumps", fails=True)
    assert not warehouse.history("town").exists()
    said = ufz("run", "town", "--select", "dumps", fails=module is layers)
    assert f"{date} lacks 90%" in said


def test_a_file_replaced_between_two_steps_is_not_archived(town, warehouse, ufz):
    pois = with_dumps(town)
    ufz("run", "town", "--select", "pois")
    pois[5:].to_parquet(town / "pois-2026-01-01.parquet")
    assert "changed since they were read" in execute("town", ["dumps"])[1][0]
    assert not warehouse.history("town").exists()


@pytest.mark.parametrize(
    ("name", "companion"),
    [("a.tif", "a.tif.aux.xml"), ("a.tif", "a.tfw"), ("a.gpkg", "a.gpkg-wal")],
)
def test_a_companion_file_counts_in_the_hash(tmp_path, name, companion):
    (tmp_path / name).write_text("data")
    (tmp_path / companion).write_text("one")
    before = fingerprint(tmp_path / name)
    (tmp_path / companion).write_text("another")
    assert fingerprint(tmp_path / name) != before


def test_an_empty_table_file_blocks_no_other_view(town, warehouse, ufz):
    (file := warehouse.path("roads", "town")).write_bytes(b"")
    assert ufz("sql", "--csv", "SELECT count(*) FROM zones").split()[-1] == "144"
    assert f"{file} is damaged" in ufz("sql", "SELECT count(*) FROM roads", fails=True)
    ufz("run", "town", "--select", "roads")
    assert "primary" in ufz("sql", "SELECT DISTINCT road_class FROM roads")


def test_an_empty_format_version_heals(town, warehouse, ufz):
    (marker := warehouse.root / "format_version").write_text("")
    ufz("run", "town", "--select", "roads", "--force")
    assert marker.read_text() == "1\n"


def test_damaged_records_of_runs_are_named(town, warehouse, ufz):
    (file := warehouse.root / ".dagster" / "history" / "runs.db").write_bytes(b"rubbish" * 999)
    run = ["run", "town", "--select", "roads", "--force"]
    assert f"{file} is damaged" in ufz(*run, fails=True)
    assert f"{file} is damaged" in (said := ufz("status")) and "town: up to date" in said
    file.unlink()
    ufz(*run)


def test_status_reads_a_read_only_warehouse(town, warehouse):
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if as_user and (not shutil.which("setpriv") or subprocess.call([*as_user, "true"])):
        pytest.skip("nothing is read-only for root")
    subprocess.run(["chmod", "-R", "a-w", warehouse.root], check=True)
    said = subprocess.run([*as_user, *UFZ, "status"], capture_output=True, text=True)
    subprocess.run(["chmod", "-R", "u+w", warehouse.root], check=True)
    assert "cannot be shown" in said.stdout and "town: up to date" in said.stdout, said.stderr


def test_a_source_city_lends_only_tables_that_belong_together(town, warehouse):
    for name in ("lesson", "labelled_ground"):
        warehouse.write(name, "twin", warehouse.load(name, "town"))
    ground = warehouse.load("labelled_ground", "twin")
    warehouse.write("labelled_ground", "twin", ground._replace(stamp=Stamp("newer")))
    add_settings(town, 'learn_from = "twin"\n')
    step = STEPS["plot_expectations"]
    parents = {name: warehouse.load(name, "town") for name in step.parents.values()}
    with pytest.raises(UfzError, match=r"versions of labelled_ground\. Run `ufz run twin`"):
        step.run(load_city(town), parents, warehouse)

    held, ended = threading.Event(), threading.Event()

    def run_of_twin():
        with warehouse.lock("twin"):
            held.set()
            ended.wait(1)
            warehouse.write("labelled_ground", "twin", ground)

    threading.Thread(target=run_of_twin).start()
    held.wait()
    step.run(load_city(town), parents, warehouse)  # waits for that run, and then finds them in step


def test_a_warehouse_of_0_1_0_opens_whole_and_carries_on(home, warehouse, ufz):
    """It holds a generated city after two dumps, of which the first is deleted, with some of its
    tables and a file from `ufz suggest` in which six parcels are labelled industrial."""
    with tarfile.open(Path(__file__).parent / "fixtures" / "written_by_0_1_0.tar.xz") as packed:
        packed.extractall(home, filter="data")
    city = home / "cities" / "old"
    kept = {file: file.read_bytes() for file in warehouse.history("old").glob("*/*")}
    january = warehouse.read("zone_history", "old").query("dump == '2026-01-01'")
    assert "old: stale\n  dump: 2026-02-01\n" in ufz("status")
    assert "TickLogs" in (warehouse.root / ".dagster" / "dagster.yaml").read_text()
    history = archive.History(warehouse, load_city(city))
    assert history.load("pois", "2026-01-01").stamp.notes["cleaning"] == history.cleaning

    pd.read_parquet(city / "pois-2026-02-01.parquet")[5:].to_parquet(city / "pois-2026-03.parquet")
    ufz("run", "old", "--select", "zone_history", "--select", "zone_transitions")
    assert all(file.read_bytes() == content for file, content in kept.items())
    now = warehouse.read("zone_history", "old")
    assert now.groupby("dump").size().tolist() == [36] * 3
    assert now.query("dump == '2026-01-01'").function.tolist() == january.function.tolist()
    mine = pd.read_csv(city / "mine.csv").parcel_id
    assert set(warehouse.read("zones", "old").set_index("parcel_id").function[mine]) == {
        "industrial"
    }
    assert int(ufz("sql", "--csv", "SELECT count(*) FROM rule_predictions").split()[-1]) >= 36


def test_a_table_that_was_read_before_is_read_afresh_and_whole(town, warehouse):
    first = warehouse.load("zones", "town")
    first.content.loc[:, "function"] = "changed"
    assert "changed" not in set(warehouse.read("zones", "town").function)
    warehouse.write("zones", "town", first)
    assert set(warehouse.read("zones", "town").function) == {"changed"}
