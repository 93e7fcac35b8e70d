"""Changing the generated town, and running it as a process of its own."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pandas as pd

from ufz_core.city import load_city
from ufz_dagster.planner import stale_assets, targets

UFZ = [sys.executable, "-c", "from ufz_dagster.cli import main; main()"]


def stale(town, warehouse):
    return set(stale_assets(load_city(town), warehouse, targets()))


def add_settings(town, text):
    with (town / "city.toml").open("a", encoding="utf-8") as settings:
        settings.write(text)


def replace_setting(town, old, new):
    text = (town / "city.toml").read_text(encoding="utf-8")
    assert old in text
    (town / "city.toml").write_text(text.replace(old, new), encoding="utf-8")


def with_dumps(town):
    """Turn the town's POIs into the dump of January, and return them."""
    pois = pd.read_parquet(town / "pois.parquet")
    (town / "pois.parquet").rename(town / "pois-2026-01-01.parquet")
    replace_setting(town, "pois.parquet", "pois-{date}.parquet")
    return pois


def tables_of(warehouse, city):
    """Every table's bytes, having checked that each can be read to its end."""
    files = sorted(warehouse.root.glob(f"*/city={city}/data.parquet"))
    return {file.parts[-3]: pd.read_parquet(file).to_parquet() for file in files}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition, seconds=120, pause=0.05):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(pause)


@contextmanager
def running(*command, **options):
    """A process that is killed, with its children, when the block ends."""
    process = subprocess.Popen(list(map(str, command)), start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
