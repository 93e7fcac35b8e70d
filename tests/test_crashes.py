"""Kills, a full disk, two runs at once and an open reader."""

import random
import shutil
import subprocess
import time
from subprocess import PIPE, STDOUT

import duckdb
import pytest
from towns import UFZ, running, tables_of, with_dumps

resource = pytest.importorskip("resource", reason="these tests need POSIX signals and limits")
RUN = [*UFZ, "run", "town", "--select", "zone_history"]


@pytest.fixture
def undisturbed(town, warehouse, ufz):
    """The tables of a run that nothing interrupts. The warehouse is left empty."""
    with_dumps(town)
    shutil.rmtree(warehouse.root)
    started = time.monotonic()
    subprocess.run(RUN, check=True, capture_output=True)
    found = tables_of(warehouse, "town"), time.monotonic() - started
    shutil.rmtree(warehouse.root)
    return found


def finish(warehouse, wanted):
    subprocess.run(RUN, check=True)
    assert tables_of(warehouse, "town") == wanted
    with duckdb.connect(warehouse.root / "ufz.duckdb", read_only=True) as database:
        assert len(database.sql("FROM zone_history").fetchall()) == 144


@pytest.mark.parametrize("kills", [3, pytest.param(50, marks=pytest.mark.acceptance)])
def test_kills_lose_nothing(warehouse, undisturbed, kills):
    (wanted, seconds), chance = undisturbed, random.Random(0)
    while kills:
        with running(*RUN) as run:
            time.sleep(chance.uniform(0.1, 0.6) * seconds)
            status = run.poll()
        assert status in (None, 0)
        assert tables_of(warehouse, "town").items() <= wanted.items()
        if status is None:
            kills -= 1
        else:
            finish(warehouse, wanted)
            shutil.rmtree(warehouse.root)
    finish(warehouse, wanted)


def test_a_full_disk_loses_nothing(warehouse, undisturbed):
    wanted, _ = undisturbed
    for room in (3_000, 200_000):
        full = subprocess.run(
            RUN,
            capture_output=True,
            text=True,
            preexec_fn=lambda size=room: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        )
        assert full.returncode == 1 and "Traceback" not in full.stderr, full.stderr
        assert tables_of(warehouse, "town").items() <= wanted.items()
    finish(warehouse, wanted)


def test_runs_take_turns_and_a_reader_blocks_nothing(town, warehouse):
    warehouse.path("roads", "town").unlink()
    with duckdb.connect(warehouse.root / "ufz.duckdb", read_only=True) as reader:
        held = warehouse.lock("town")
        held.acquire()
        with running(*UFZ, "run", "town", stdout=PIPE, stderr=STDOUT, text=True) as run:
            assert "waiting for another run" in run.stdout.readline()
            assert not warehouse.path("roads", "town").exists()
            held.release()
            assert "built 1 asset in" in run.communicate()[0] and run.returncode == 0
        assert reader.sql("FROM roads").fetchall()
