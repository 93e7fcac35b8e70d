"""The same zones from Celery, with Redis, PostgreSQL and two workers on loopback."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from towns import UFZ, free_port, listens, running, wait_for

from ufz_dagster.orchestration.instance import open_instance
from ufz_dagster.planner import targets

DEBIAN = os.pathsep.join(map(str, Path("/usr/lib/postgresql").glob("*/bin")))


@pytest.fixture
def cluster(town, home, monkeypatch):
    """Servers, and a function that starts a worker."""
    pytest.importorskip("dagster_celery", reason="the cluster extra is not installed")
    initdb, redis = (
        shutil.which("initdb") or shutil.which("initdb", path=DEBIAN),
        shutil.which("redis-server"),
    )
    if not (initdb and redis):
        pytest.skip("this test needs PostgreSQL and redis-server")
    database_port, broker_port = free_port(), free_port()
    owner = {"user": "postgres"} if os.geteuid() == 0 else {}  # PostgreSQL refuses to be root
    with tempfile.TemporaryDirectory() as data, ExitStack() as servers:
        if owner:
            shutil.chown(data, **owner)
        subprocess.run(
            [initdb, "-A", "trust", "-U", "ufz", "-E", "utf8", data], cwd=data, check=True, **owner
        )
        postgres = [Path(initdb).with_name("postgres"), "-D", data, "-k", data, "-h", "127.0.0.1"]
        servers.enter_context(running(*postgres, "-p", database_port, "-F", cwd=data, **owner))
        servers.enter_context(
            running(redis, "--bind", "127.0.0.1", "--port", broker_port, "--save", "", cwd=home)
        )
        wait_for(lambda: listens(database_port) and listens(broker_port))

        (dagster := home / "dagster").mkdir()
        url = f"postgresql+psycopg2://ufz@127.0.0.1:{database_port}/postgres"
        (dagster / "dagster.yaml").write_text(
            f"telemetry: {{enabled: false}}\nstorage: {{postgres: {{postgres_url: '{url}'}}}}\n"
        )
        monkeypatch.setenv("DAGSTER_HOME", str(dagster))
        monkeypatch.setenv("UFZ_BROKER", f"redis://127.0.0.1:{broker_port}/0")
        worker = [sys.executable, "-m", "celery", "-A", "ufz_dagster.cluster", "worker", "-c", "1"]
        yield lambda name: servers.enter_context(running(*worker, "-n", f"{name}@localhost"))


def test_celery_gives_the_same_zones(cluster, warehouse):
    cluster("one"), cluster("two")
    local = warehouse.read("zones", "town")
    shutil.rmtree(warehouse.root)
    subprocess.run([*UFZ, "run", "town", "--select", "zones"], check=True, timeout=400)
    assert warehouse.read("zones", "town").equals(local)
    with open_instance() as instance:
        (run,) = instance.get_runs()
        said = [entry.message for entry in instance.all_logs(run.run_id)]
    assert sum("in celery worker" in line for line in said) == len(targets(["zones"]))
    assert (warehouse.root / "ufz.duckdb").exists()


def test_a_killed_worker_fails_its_run_and_frees_the_city(cluster, home, warehouse, monkeypatch):
    (home / "endless.py").write_text(
        "import pathlib, time\n"
        "from ufz_dagster import city_asset\n"
        "@city_asset\n"
        "def endless():\n"
        f"    pathlib.Path({str(home / 'begun')!r}).touch()\n"
        "    time.sleep(9999)\n"
    )
    monkeypatch.setenv("UFZ_PLUGINS", "endless")
    monkeypatch.setenv("PYTHONPATH", str(home), prepend=os.pathsep)
    warehouse.path("roads", "town").unlink()  # this step may be left waiting in the queue
    worker, command = cluster("one"), ["run", "town", "--select", "endless", "--select", "roads"]
    with running(*UFZ, *command, stderr=subprocess.PIPE, text=True) as run:
        wait_for((home / "begun").exists, 300)
        os.killpg(worker.pid, signal.SIGKILL)
        said = run.communicate(timeout=120)[1]
    assert run.returncode == 1 and "worker has died" in said and "Traceback" not in said
    assert not warehouse.is_busy("town")
